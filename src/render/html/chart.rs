//! What the charts share. `plotters` draws axes and marks; labels, tooltips and links lie on top.

use maud::{Markup, PreEscaped, html};
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{Link, cell};
use crate::engine::Value;
use crate::render::{Page, cells};

/// These stand out on both a light and a dark page.
const BLUE: RGBColor = RGBColor(0x3b, 0x82, 0xd6);
const ORANGE: RGBColor = RGBColor(0xe8, 0x86, 0x2e);
const GREEN: RGBColor = RGBColor(0x2f, 0xa3, 0x7a);
pub(super) const RED: RGBColor = RGBColor(0xdc, 0x54, 0x55);
const PURPLE: RGBColor = RGBColor(0x8e, 0x6a, 0xd8);
const TEAL: RGBColor = RGBColor(0x27, 0xa9, 0xbf);
const YELLOW: RGBColor = RGBColor(0xd2, 0xa9, 0x2a);
const PINK: RGBColor = RGBColor(0xd9, 0x66, 0x9f);
pub(super) const GREY: RGBColor = RGBColor(0x98, 0xa1, 0xae);

/// How much of the page a chart is drawn for. Its text has the right size only there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Width {
    Half = 560,
    Full = 1160,
}

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn<T> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// A thing has one colour on every page. The first word of its name decides.
pub(super) fn colour(name: &str) -> RGBColor {
    match name.split([' ', '_']).next().unwrap_or_default().to_lowercase().as_str() {
        "cpu" | "input" | "ifm" | "write0" | "warmup" => ORANGE,
        "slower" | "added" | "weights" | "outlier" | "stalled" | "peak" => RED,
        "faster" | "removed" | "compute" | "active" => GREEN,
        "overhead" => ORANGE,
        "gpu" | "memory" | "l1" | "host" => PURPLE,
        "stream" | "read1" => TEAL,
        "write1" | "ofm" | "data" => YELLOW,
        "cascade" => PINK,
        "other" if name.contains("lock") => YELLOW,
        "other" | "same" | "too" | "unknown" | "unsplit" | "unattributed" | "incomplete" | "idle" => GREY,
        _ => BLUE,
    }
}

/// One of the colours, and always the same for the same text.
pub(super) fn any_colour(text: &str) -> RGBColor {
    const ALL: [RGBColor; 7] = [BLUE, ORANGE, GREEN, PURPLE, TEAL, YELLOW, PINK];
    ALL[xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as usize % ALL.len()]
}

pub(super) fn css(RGBColor(red, green, blue): RGBColor) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// `draw` fills the area, and returns what lies on top of it.
pub(super) fn frame(width: Width, height: u32, draw: impl FnOnce(&Area) -> Drawn<Markup>) -> Markup {
    let (mut marks, width) = (String::new(), width as u32);
    let drawn = {
        let area = SVGBackend::with_string(&mut marks, (width, height)).into_drawing_area();
        draw(&area).and_then(|overlay| area.present().map(|()| overlay))
    };
    html! {
        @match drawn {
            Ok(overlay) => div.wide style=(format!("--width:{width}px")) { svg.chart viewBox=(format!("0 0 {width} {height}")) { (PreEscaped(marks)) (overlay) } },
            Err(cause) => p.empty { "The chart cannot be drawn: " (cause) },
        }
    }
}

/// The part of a chart that stands for a row: it has the whole row as its tooltip.
pub(super) fn hit_area(page: &Page, row: &[Value], link: Link, shape: Markup) -> Markup {
    let known = page.columns.iter().zip(row).filter(|(column, value)| **value != Value::Null && !is_plumbing(column));
    let lines: Vec<String> =
        known.map(|(column, value)| format!("{}: {}", cells::heading(column), cell(column, value))).collect();
    let address = link(page, row);
    let label = address.as_ref().map(|_| lines[..lines.len().min(4)].join(", "));
    html! { a.hit href=[address] aria-label=[label] data-tip=(lines.join("\n")) { (shape) } }
}

fn is_plumbing(column: &str) -> bool {
    ["timeline", "place", "box", "feeds", "is_folded"].contains(&column)
}

pub(super) fn legend(names: impl IntoIterator<Item = String>) -> Markup {
    let names: indexmap::IndexSet<String> = names.into_iter().collect();
    html! {
        ul.legend { @for name in &names { li style=(format!("--colour:{}", css(colour(name)))) { (name.replace('_', " ")) } } }
    }
}

/// A tick's label: as the column's cells read, with no needless zeros.
pub(super) fn tick(column: &str, at: f64) -> String {
    if at == 0.0 {
        return "0".to_owned();
    }
    let text = cell(if column.ends_with("cycles") { "macs" } else { column }, &Value::Float(at));
    let (number, unit) = text.split_at(text.find([' ', '%']).unwrap_or(text.len()));
    let number = if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number };
    format!("{number}{unit}")
}

/// The label of a tick on an axis that counts. One between two whole numbers has none.
pub(super) fn whole_tick(at: &f64) -> String {
    if at.fract().abs() < 1e-9 { (at.round() as i64).to_string() } else { String::new() }
}

pub(super) fn number(page: &Page, row: &[Value], column: &str) -> Option<f64> {
    page.get(row, column).as_f64().filter(|number| number.is_finite())
}

/// The least and the most of the numbers, which are never equal, since an axis needs a length.
pub(super) fn extent(numbers: impl Iterator<Item = f64>) -> (f64, f64) {
    let (least, most) = numbers.fold((f64::MAX, f64::MIN), |(least, most), n| (least.min(n), most.max(n)));
    match most - least {
        1e-9.. => (least, most),
        0.0.. => (least, least + least.abs().max(1.0)),
        _ => (0.0, 1.0),
    }
}
