//! Charts with a point per row.

use std::collections::HashSet;

use maud::{Markup, html};
use plotters::prelude::*;

use super::Link;
use super::chart::{self, GREY, Width, colour, extent, number};
use crate::engine::Value;
use crate::render::{Page, cells};

/// More points than this hide each other and make the page large.
const MOST_POINTS: usize = 400;
/// Of those that stand out, the highest are marked up to this many.
const MOST_MARKS: usize = 5000;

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
        let highest = points.iter().map(|(_, (_, y))| *y).fold(f64::MIN, f64::max);
        let top = points.iter().position(|(_, (_, y))| *y == highest);
        let is_marked =
            |&at: &usize| points.len() <= MOST_POINTS || standing(points[at].0).is_some() || Some(at) == top;
        let mut marked = Vec::from_iter((0..points.len()).filter(is_marked));
        marked.sort_by(|&a, &b| points[b].1.1.total_cmp(&points[a].1.1));
        marked.truncate(MOST_MARKS);
        marked.sort_unstable();
        let marked = Vec::from_iter(marked.into_iter().map(|at| points[at]));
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
            Ok(targets(
                page,
                link,
                &Vec::from_iter(marked.iter().map(|(row, point)| (*row, plot.backend_coord(point), 9.0))),
            ))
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
        Ok(targets(
            page,
            link,
            &Vec::from_iter(points.iter().map(|(row, point)| (*row, plot.backend_coord(point), radius(row) + 2.0))),
        ))
    });
    html! { (chart::legend(points.iter().map(|(row, _)| name(row)).filter(|name| !name.is_empty()))) (drawn) }
}

/// The rows that have both numbers.
fn placed<'a>(page: &'a Page, x: &str, y: &str) -> Vec<(&'a [Value], (f64, f64))> {
    page.rows.iter().filter_map(|row| Some((&row[..], number(page, row, x).zip(number(page, row, y))?))).collect()
}

type Dot<'a> = (&'a [Value], (i32, i32), f64);

/// Each dot answers within its radius, but only where no other is nearer. Of dots in one place, the first is on top.
fn targets(page: &Page, link: Link, dots: &[Dot]) -> Markup {
    let outline = |&(_, (x, y), radius): &Dot| {
        let corner = |at: i32| (f64::from(at) * std::f64::consts::TAU / 12.0).sin_cos();
        let round = Vec::from_iter((0..12).map(corner).map(|(sin, cos)| (radius * cos, radius * sin)));
        let others = dots.iter().map(|(_, other, _)| (f64::from(other.0 - x), f64::from(other.1 - y)));
        let near = others.filter(|(dx, dy)| (0.5..2.0 * radius).contains(&dx.hypot(*dy)));
        let corners = near.fold(round, |shape, other| nearer_than(&shape, other));
        Vec::from_iter(corners.iter().map(|(dx, dy)| format!("{:.1},{:.1}", f64::from(x) + dx, f64::from(y) + dy)))
            .join(" ")
    };
    let mut taken = HashSet::new();
    html! {
        @for dot in dots {
            @let is_first = taken.insert(dot.1);
            (chart::hit_area(page, dot.0, link, html! { polygon.covered[!is_first] data-at=(format!("{} {}", dot.1.0, dot.1.1)) points=(outline(dot)) {} }))
        }
    }
}

/// The part of a convex shape that is nearer to the origin than to another point.
fn nearer_than(shape: &[(f64, f64)], (x, y): (f64, f64)) -> Vec<(f64, f64)> {
    let excess = |(own_x, own_y): (f64, f64)| own_x * x + own_y * y - (x * x + y * y) / 2.0;
    let mut kept = Vec::new();
    for (&from, &to) in shape.iter().zip(shape.iter().cycle().skip(1)) {
        let (here, there) = (excess(from), excess(to));
        kept.extend((here <= 0.0).then_some(from));
        let part = here / (here - there);
        kept.extend((here * there < 0.0).then_some((from.0 + part * (to.0 - from.0), from.1 + part * (to.1 - from.1))));
    }
    kept
}
