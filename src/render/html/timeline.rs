//! Slices on tracks, packed for `timeline.js` to draw.

use indexmap::IndexSet;
use maud::{Markup, html};
use serde_json::json;

use super::chart::number;
use crate::engine::Value;
use crate::render::{Page, names, printable};

/// The rows are those of the panel `timeline`, each track's in order of start.
pub(crate) fn timeline(page: &Page) -> Markup {
    let mut texts = IndexSet::new();
    let text = |row: &[Value], column| printable(&page.get(row, column).to_text()).into_owned();
    let is_one_track =
        |a: &Vec<Value>, b: &Vec<Value>| ["process", "track"].iter().all(|it| page.get(a, it) == page.get(b, it));
    let track = |rows: &[Vec<Value>]| {
        // Four numbers a slice: its start and length in nanoseconds, and its name and detail among the texts.
        let slice = |row: &Vec<Value>| {
            let [start, length] = ["start_us", "duration_us"].map(|column| number(page, row, column).unwrap_or(0.0));
            let [name, detail] = ["name", "detail"].map(|column| texts.insert_full(text(row, column)).0);
            [(start * 1e4).round() / 10.0, (length * 1e4).round() / 10.0, name as f64, detail as f64]
        };
        let slices: Vec<String> = rows.iter().flat_map(slice).map(|number| number.to_string()).collect();
        json!({"process": text(&rows[0], "process"), "name": text(&rows[0], "track"), "kind": text(&rows[0], "kind"), "slices": slices.join(" ")})
    };
    let tracks: Vec<_> = page.rows.chunk_by(is_one_track).map(track).collect();
    let texts = Vec::from_iter(texts);
    let labels = Vec::from_iter(
        names::unwrapped(&texts).into_iter().zip(&texts).map(|(label, text)| (label != *text).then_some(label)),
    );
    html! {
        div.timeline data-slices=(json!({"tracks": tracks, "texts": texts, "labels": labels})) {
            div.tools {
                button type="button" data-zoom="0.5" aria-label="Zoom in" { "+" }
                button type="button" data-zoom="2" aria-label="Zoom out" { "−" }
                button type="button" data-zoom="Infinity" { "Fit" }
                output {}
            }
            canvas tabindex="0" aria-label="The timeline. Arrow keys pan, and plus and minus zoom." {}
            ul.legend {}
        }
    }
}
