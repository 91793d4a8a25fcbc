//! A horizontal bar per row.

use maud::{Markup, html};
use plotters::prelude::*;

use super::chart::{self, Width, colour, extent, number};
use super::{Link, cell};
use crate::engine::Value;
use crate::render::{Page, cells, names};

const ROW_HEIGHT: u32 = 24;
const AXIS_HEIGHT: u32 = 26;
/// A generous average for the labels' type.
const CHARACTER_WIDTH: f64 = 6.7;

#[derive(Clone, Copy)]
pub(crate) struct Bars<'a> {
    pub(crate) label: &'a str,
    /// The bar's length, which is written at its end.
    pub(crate) total: &'a str,
    /// Columns that make up the bar, each in its colour. With none it is all of a piece.
    pub(crate) parts: &'a [&'a str],
    /// The column that colours a bar of one piece.
    pub(crate) coloured_by: Option<&'a str>,
    /// A column of a few words to write after the total.
    pub(crate) remark: Option<&'a str>,
    pub(crate) most_rows: usize,
}

impl<'a> Bars<'a> {
    pub(crate) const fn of(label: &'a str, total: &'a str) -> Self {
        Self { label, total, parts: &[], coloured_by: None, remark: None, most_rows: 14 }
    }

    pub(crate) fn draw(&self, page: &Page, width: Width, link: Link) -> Markup {
        let rows = &page.rows[..page.rows.len().min(self.most_rows)];
        let longest = (f64::from(width as u32) * 0.36 / CHARACTER_WIDTH) as usize;
        let labels = names::fit(&self.names(page, rows), longest);
        let label_width =
            labels.iter().map(|label| label.chars().count()).max().unwrap_or(0) as f64 * CHARACTER_WIDTH + 16.0;
        let pieces: Vec<_> = rows.iter().map(|row| self.pieces(page, row)).collect();
        let reach = |at: usize| {
            pieces[at].last().map_or(0.0, |piece| piece.2).max(number(page, &rows[at], self.total).unwrap_or(0.0))
        };
        let (least, most) =
            extent(pieces.iter().flatten().map(|piece| piece.2).chain((0..rows.len()).map(reach)).chain([0.0]));

        let drawn = chart::frame(width, ROW_HEIGHT * rows.len() as u32 + AXIS_HEIGHT, |area| {
            let mut plot = ChartBuilder::on(area)
                .margin_left(label_width)
                .margin_right(if self.remark.is_some() { 210 } else { 84 })
                .x_label_area_size(AXIS_HEIGHT)
                .build_cartesian_2d(least..most, -(rows.len() as f64)..0.0)?;
            let tick = |at: &f64| chart::tick(self.total, *at);
            let ticks = if width == Width::Full { 8 } else { 4 };
            plot.configure_mesh()
                .disable_y_mesh()
                .max_light_lines(0)
                .x_labels(ticks)
                .x_label_formatter(&tick)
                .draw()?;
            for (at, pieces) in (0..).map(f64::from).zip(&pieces) {
                let bar = |(name, from, to): &(String, f64, f64)| {
                    Rectangle::new([(*from, -at - 0.18), (*to, -at - 0.82)], colour(name).filled())
                };
                plot.draw_series(pieces.iter().map(bar))?;
            }
            Ok(html! {
                @for (at, row) in rows.iter().enumerate() {
                    @let (end, middle) = plot.backend_coord(&(reach(at).max(0.0), -(at as f64) - 0.5));
                    (chart::hit_area(page, row, link, html! {
                        rect y=(middle - ROW_HEIGHT as i32 / 2) width="100%" height=(ROW_HEIGHT) {}
                        text.label x=(label_width - 10.0) y=(middle) { (labels[at]) }
                        text.value x=(end + 7) y=(middle) data-value=[number(page, row, self.total)] {
                            (cell(self.total, page.get(row, self.total)))
                            @if let Some(remark) = self.remark { " · " (cell(remark, page.get(row, remark))) }
                        }
                    }))
                }
            })
        });
        let has_legend = !self.parts.is_empty()
            || (self.remark.is_none() && self.coloured_by.is_some_and(|column| column != self.label));
        let mut names: Vec<String> =
            pieces.into_iter().flatten().map(|piece| piece.0).filter(|name| !name.is_empty()).collect();
        names.sort_by_key(|name| self.parts.iter().position(|part| self.name_of(part) == *name));
        html! {
            @if has_legend { (chart::legend(names)) }
            (drawn)
            @if rows.len() < page.rows.len() { p.footnote { "The first " (rows.len()) " of " (page.rows.len()) "." } }
        }
    }

    /// Rows of one name are told apart by what colours them, or else by number.
    fn names(&self, page: &Page, rows: &[Vec<Value>]) -> Vec<String> {
        let text = |row: &[Value], column| cell(column, page.get(row, column));
        let name = |row: &Vec<Value>| {
            let is_shared =
                rows.iter().filter(|other| page.get(other, self.label) == page.get(row, self.label)).count() > 1;
            let kind = self.coloured_by.filter(|_| is_shared).map(|column| format!(", {}", text(row, column)));
            text(row, self.label) + &kind.unwrap_or_default()
        };
        let names = Vec::from_iter(rows.iter().map(name));
        let numbered = |(at, name): (usize, &String)| match names[..at].iter().filter(|it| *it == name).count() {
            0 => name.clone(),
            before => format!("{name} #{}", before + 1),
        };
        names.iter().enumerate().map(numbered).collect()
    }

    /// Each piece of a row's bar: its name, its start and its end.
    fn pieces(&self, page: &Page, row: &[Value]) -> Vec<(String, f64, f64)> {
        if self.parts.is_empty() {
            let name = self.coloured_by.map(|column| page.get(row, column).to_text()).unwrap_or_default();
            return number(page, row, self.total).map(|total| (name, 0.0, total)).into_iter().collect();
        }
        let mut end = 0.0;
        let piece = |part: &&str| {
            let start = end;
            end += number(page, row, part).filter(|length| *length > 0.0)?;
            Some((self.name_of(part), start, end))
        };
        self.parts.iter().filter_map(piece).collect()
    }

    /// `npu_macs` is the part `NPU` of the total `macs`.
    fn name_of(&self, part: &str) -> String {
        let name = part.strip_suffix(self.total).unwrap_or(part).trim_end_matches('_');
        if name.ends_with("_stall") { name.replace('_', " ") } else { cells::heading(name) }
    }
}
