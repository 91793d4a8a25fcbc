//! A percentage per tile of the array.

use maud::{Markup, html};
use plotters::prelude::*;

use super::NO_LINK;
use super::chart::{self, GREY, RED, Width, number};
use crate::render::Page;

/// A trace's header has seven bits for the column. A tile beyond that is damage.
const MOST_TILES: f64 = 128.0;

const MOST_LABELS: usize = 512;

/// The rows have `tile_col`, `tile_row` and the column `share`.
pub(crate) fn heat_map(page: &Page, share: &str, width: Width) -> Markup {
    let place = |row, column| number(page, row, column).filter(|at| (0.0..MOST_TILES).contains(at));
    let tile = |row| Some((row, place(row, "tile_col")?, place(row, "tile_row")?, number(page, row, share)?));
    let tiles: Vec<_> = page.rows.iter().map(Vec::as_slice).filter_map(tile).collect();
    let (columns, rows) = tiles
        .iter()
        .fold((1, 1), |(columns, rows), &(_, col, row, _)| (columns.max(col as u32 + 1), rows.max(row as u32 + 1)));
    let side = ((width as u32 - 50) / columns).min(52);
    let margin = (width as u32 - 50 - columns * side) / 2;
    chart::frame(width, rows * side + 42, |area| {
        let mut plot = ChartBuilder::on(area)
            .margin_left(margin)
            .margin_right(margin)
            .x_label_area_size(40)
            .y_label_area_size(50)
            .build_cartesian_2d(-0.5..f64::from(columns) - 0.5, -0.5..f64::from(rows) - 0.5)?;
        plot.configure_mesh()
            .disable_mesh()
            .x_labels(columns.min(40) as usize + 1)
            .y_labels(rows as usize + 1)
            .x_desc("column")
            .y_desc("row")
            .x_label_formatter(&chart::whole_tick)
            .y_label_formatter(&chart::whole_tick)
            .draw()?;
        let square = |col: f64, row: f64| [(col - 0.46, row + 0.46), (col + 0.46, row - 0.46)];
        let every = (0..columns).flat_map(|col| (0..rows).map(move |row| square(col.into(), row.into())));
        plot.draw_series(every.map(|square| Rectangle::new(square, GREY.mix(0.12).filled())))?;
        let heat = |share: f64| RED.mix(0.08 + 0.92 * (share / 100.0).clamp(0.0, 1.0)).filled();
        plot.draw_series(tiles.iter().map(|&(_, col, row, share)| Rectangle::new(square(col, row), heat(share))))?;
        Ok(html! {
            @for &(values, col, row, share) in &tiles {
                @let (x, y) = plot.backend_coord(&(col, row));
                (chart::hit_area(page, values, NO_LINK, html! {
                    rect x=(x - side as i32 / 2) y=(y - side as i32 / 2) width=(side) height=(side) {}
                    @if side >= 20 && tiles.len() <= MOST_LABELS { text.inside x=(x) y=(y) data-value=(share) { (format!("{share:.0}")) } }
                }))
            }
        })
    })
}
