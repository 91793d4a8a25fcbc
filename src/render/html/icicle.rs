//! Blocks within blocks, each as wide as its share.

use std::collections::HashMap;

use maud::{Markup, html};

use super::chart::{self, Width, any_colour, css, number};
use super::{Link, cell};
use crate::render::{Page, text};

const ROW_HEIGHT: f64 = 28.0;
const CHARACTER_WIDTH: f64 = 6.7;

/// The rows are those of the panel `icicle`, the outermost first.
pub(crate) fn icicle(page: &Page, link: Link) -> Markup {
    let whole = f64::from(Width::Full as u32);
    let (mut free_from, mut boxes) = (HashMap::<String, f64>::new(), Vec::new());
    for row in &page.rows {
        let block = cell("block", page.get(row, "block"));
        let (parent, name) = block.rsplit_once('/').unwrap_or_default();
        let share = number(page, row, "share_pct").or(number(page, row, "macs_pct")).unwrap_or(0.0);
        let (free, width) = (free_from.entry(parent.to_owned()).or_default(), whole * share / 100.0);
        let left = std::mem::replace(free, *free + width);
        boxes.push((
            row,
            name.to_owned(),
            share,
            left,
            width,
            (number(page, row, "depth").unwrap_or(1.0) - 1.0) * ROW_HEIGHT,
        ));
        free_from.insert(block, left);
    }
    let height = boxes.iter().map(|(.., top)| top + ROW_HEIGHT).fold(0.0, f64::max);
    html! {
        div.wide style=(format!("--width:{whole}px")) { svg.icicle viewBox=(format!("0 0 {whole} {height}")) {
            @for (row, name, share, left, width, top) in &boxes {
                @let room = ((width - 6.0) / CHARACTER_WIDTH) as usize;
                @let label = Some(format!("{name} {share:.0}%")).filter(|it| it.chars().count() <= room).unwrap_or(name.clone());
                (chart::hit_area(page, row, link, html! {
                    rect x=(format!("{left:.1}")) y=(top) width=(format!("{width:.1}")) height=(ROW_HEIGHT)
                        style=(format!("--colour:{}", css(any_colour(name.trim_end_matches(|c: char| c.is_ascii_digit()))))) {}
                    @if room >= label.chars().count().min(5) {
                        text.inside x=(format!("{:.1}", left + width / 2.0)) y=(top + ROW_HEIGHT / 2.0) { (text::shorten(&label, room)) }
                    }
                }))
            }
        } }
    }
}
