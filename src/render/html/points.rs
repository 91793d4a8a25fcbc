//! Charts with a point per row.

use maud::{Markup, html};
use plotters::prelude::*;

use super::Link;
use super::chart::{self, GREY, Width, colour, extent, number};
use crate::engine::Value;
use crate::render::{Page, cells};

/// More points than this hide each other and make the page large.
const MOST_POINTS: usize = 400;

/// A line through the rows, from zero up.
pub(crate) struct Trend<'a> {
    /// A whole number, and what to call it.
    pub(crate) x: (&'a str, &'a str),
    pub(crate) y: &'a str,
    /// A column that colours the points which stand out. The others have NULL or `steady` there.
    pub(crate) coloured_by: &'a str,
}

impl Trend<'_> {
    pub(crate) fn draw(&self, page: &Page, width: Width, link: Link) -> Markup {
        let points = placed(page, self.x.0, self.y);
        let standing = |row: &[Value]| {
            Some(page.get(row, self.coloured_by).to_text()).filter(|it| !["", "steady"].contains(&it.as_str()))
        };
        let marked: Vec<_> = points
            .iter()
            .filter(|(row, _)| points.len() <= MOST_POINTS || standing(row).is_some())
            .take(MOST_POINTS)
            .collect();
        let (first, last) = extent(points.iter().map(|(_, (x, _))| *x));
        let (_, most) = extent(points.iter().map(|(_, (_, y))| *y).chain([0.0]));
        let drawn = chart::frame(width, 220, |area| {
            let margin = (last - first) * 0.02;
            let mut plot = ChartBuilder::on(area)
                .margin(8)
                .x_label_area_size(40)
                .y_label_area_size(64)
                .build_cartesian_2d(first - margin..last + margin, 0.0..most * 1.1)?;
            plot.configure_mesh()
                .disable_x_mesh()
                .max_light_lines(0)
                .y_labels(5)
                .x_desc(self.x.1)
                .x_label_formatter(&chart::whole_tick)
                .y_label_formatter(&|y| chart::tick(self.y, *y))
                .draw()?;
            plot.draw_series(LineSeries::new(
                points.iter().map(|(_, point)| *point),
                colour("").mix(0.7).stroke_width(2),
            ))?;
            let size = if points.len() > 60 { 2 } else { 4 };
            plot.draw_series(marked.iter().map(|(row, point)| {
                let name = standing(row);
                Circle::new(*point, if name.is_some() { 4 } else { size }, colour(&name.unwrap_or_default()).filled())
            }))?;
            Ok(html! { @for (row, point) in &marked { (target(page, row, link, plot.backend_coord(point), 8.0)) } })
        });
        html! { (chart::legend(marked.iter().filter_map(|(row, _)| standing(row)))) (drawn) }
    }
}

/// The rows of the panel `roofline_plot`, on two logarithmic axes.
pub(crate) fn roofline(page: &Page, width: Width, link: Link) -> Markup {
    let (x, y) = ("macs_per_byte", "gmacs_per_s");
    let mut points = placed(page, x, y);
    points.truncate(MOST_POINTS);
    let most = |column| page.rows.iter().filter_map(|row| number(page, row, column)).reduce(f64::max);
    let (peak, bandwidth) = (most("roof_gmacs_per_s").unwrap_or(1.0), most("roof_gb_per_s"));
    let ridge = bandwidth.map(|bandwidth| peak / bandwidth);
    let decades =
        |(least, most): (f64, f64)| 10_f64.powf((least.max(1e-6) / 1.1).log10().floor()) * 0.99..most.max(1e-6) * 1.5;
    let across = decades(extent(points.iter().map(|(_, (x, _))| *x).chain(ridge)));
    let up = decades(extent(points.iter().map(|(_, (_, y))| *y).chain([peak])));
    let start = bandwidth.map_or(across.start, |bandwidth| across.start.max(up.start / bandwidth));
    let roof = [start]
        .into_iter()
        .chain(ridge)
        .chain([across.end])
        .map(|x| (x, bandwidth.map_or(peak, |it| peak.min(x * it))));
    let roof = Vec::from_iter(roof);
    let radius = |row: &[Value]| 3.0 + 2.2 * number(page, row, "share_pct").unwrap_or(0.0).clamp(0.0, 100.0).sqrt();
    let name = |row: &[Value]| page.get(row, "estimated_bound").to_text();
    let drawn = chart::frame(width, 380, |area| {
        let mut plot = ChartBuilder::on(area)
            .margin(14)
            .x_label_area_size(40)
            .y_label_area_size(60)
            .build_cartesian_2d(across.log_scale(), up.log_scale())?;
        let tick = |at: &f64| {
            let is_round = format!("{at:.0e}").starts_with(['1', '2', '5']);
            if is_round { ((at * 1e9).round() / 1e9).to_string() } else { String::new() }
        };
        plot.configure_mesh()
            .max_light_lines(0)
            .x_labels(40)
            .y_labels(30)
            .x_desc(cells::heading(x))
            .y_desc(cells::heading(y))
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .draw()?;
        plot.draw_series(LineSeries::new(roof, GREY.stroke_width(2)))?;
        plot.draw_series(
            points.iter().map(|(row, point)| Circle::new(*point, radius(row), colour(&name(row)).mix(0.6).filled())),
        )?;
        Ok(
            html! { @for (row, point) in &points { (target(page, row, link, plot.backend_coord(point), radius(row) + 1.0)) } },
        )
    });
    html! { (chart::legend(points.iter().map(|(row, _)| name(row)).filter(|name| !name.is_empty()))) (drawn) }
}

/// The rows that have both numbers.
fn placed<'a>(page: &'a Page, x: &str, y: &str) -> Vec<(&'a [Value], (f64, f64))> {
    page.rows.iter().filter_map(|row| Some((&row[..], number(page, row, x).zip(number(page, row, y))?))).collect()
}

fn target(page: &Page, row: &[Value], link: Link, (x, y): (i32, i32), radius: f64) -> Markup {
    chart::hit_area(page, row, link, html! { circle cx=(x) cy=(y) r=(format!("{radius:.1}")) {} })
}
