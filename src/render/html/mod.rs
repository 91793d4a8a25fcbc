//! Result rows as HTML and SVG. All text goes through `maud`, which escapes it. The chart and layout
//! libraries are given numbers only.

mod bars;
mod chart;
mod fragment;
mod graph;
mod heat_map;
mod icicle;
mod points;
mod table;
mod timeline;

use maud::{Markup, html};

pub(crate) use bars::Bars;
pub(crate) use chart::Width;
pub(crate) use fragment::fragment;
pub(crate) use graph::{Colours, graph};
pub(crate) use heat_map::heat_map;
pub(crate) use icicle::icicle;
pub(crate) use points::{Trend, roofline};
pub(crate) use table::{facts, notes, table, tiles};
pub(crate) use timeline::timeline;

pub(crate) use super::cells::unpadded as cell;
use super::{Page, printable};
use crate::engine::Value;
use crate::error::Error;

/// Where a row leads, if anywhere.
pub(crate) type Link<'a> = &'a dyn Fn(&Page, &[Value]) -> Option<String>;

pub(crate) const NO_LINK: Link = &|_, _| None;

/// Draws the rows once per value of a column, so that two clocks never share an axis.
pub(crate) fn per_group(page: &Page, columns: &[&str], draw: impl Fn(&Page) -> Markup) -> Markup {
    let name = |group: &Page| {
        let values = columns.iter().map(|column| (column, group.get(&group.rows[0], column)));
        Vec::from_iter(values.filter(|(_, value)| **value != Value::Null).map(|(column, value)| cell(column, value)))
    };
    let groups = page.groups(columns);
    html! {
        @for group in &groups {
            div.group {
                @if groups.len() > 1 || columns == ["series"] { h3 { (name(group).join(" · ")) } }
                (draw(group))
            }
        }
    }
}

pub(crate) fn error(error: &Error) -> Markup {
    html! {
        div.problem role="alert" {
            strong { (printable(&error.summary)) }
            @if let Some(place) = &error.place {
                pre { "line " (place.line) ": " (place.parts[0]) mark { (place.parts[1]) } (place.parts[2]) }
            }
            @for line in &error.found { p { (printable(line)) } }
            @if let Some(help) = &error.help { p.help { (prose(help)) } }
        }
    }
}

/// A sentence in which backticks mark code.
pub(crate) fn prose(text: &str) -> Markup {
    html! {
        @for (at, part) in printable(text).split('`').enumerate() {
            @if at % 2 == 1 { code { (part) } } @else { (part) }
        }
    }
}
