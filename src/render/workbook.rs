//! Results as an Excel workbook. Numbers are numbers, and text is never a formula.

use rust_xlsxwriter::{Chart, ChartLegendPosition, ChartType, Color, Format, Workbook, Worksheet, XlsxError};

use super::{Page, cells, text};
use crate::engine::Value;
use crate::error::{Error, Result};

/// Excel refuses a longer cell.
const CELL_CHARS: usize = 32_000;
/// Below its headings.
pub(super) const MOST_ROWS: usize = 1_048_575;
/// Dark enough to print, and told apart with any colour vision.
const SERIES_COLOURS: [u32; 2] = [0x2A6F97, 0xE08E45];

pub(crate) struct Sheet {
    pub(crate) title: &'static str,
    pub(crate) page: Page,
    pub(crate) chart: Option<Bars>,
}

/// A chart of stacked bars, one per row.
#[derive(Clone, Copy)]
pub(crate) struct Bars {
    pub(crate) title: &'static str,
    pub(crate) labels: &'static str,
    pub(crate) stacked: &'static [&'static str],
}

pub(crate) fn workbook(sheets: &[Sheet]) -> Result<Vec<u8>> {
    let build = || {
        let mut workbook = Workbook::new();
        sheets.iter().try_for_each(|sheet| fill(workbook.add_worksheet(), sheet))?;
        workbook.save_to_buffer()
    };
    build().map_err(|cause| {
        Error::new("cannot make the workbook")
            .found(cause.to_string())
            .help("`vaisql query --format csv` has no limit on size")
    })
}

fn fill(worksheet: &mut Worksheet, sheet: &Sheet) -> Result<(), XlsxError> {
    let Page { columns, rows, .. } = &sheet.page;
    let heading = Format::new().set_bold().set_background_color(Color::RGB(0xE8EEF4));
    worksheet.set_name(sheet.title)?.set_freeze_panes(1, 0)?.set_landscape().set_print_fit_to_pages(1, 0);
    for (column, name) in (0..).zip(columns) {
        worksheet.write_string_with_format(0, column, name, &heading)?;
        let is_whole = rows.iter().filter_map(|row| row[usize::from(column)].as_f64()).all(|n| n.fract() == 0.0);
        let number = Format::new().set_num_format(number_format(name, is_whole));
        let mut widest = name.len() + 3;
        for (row, values) in (1..).zip(rows) {
            match &values[usize::from(column)] {
                Value::Null => {}
                value => match value.as_f64() {
                    Some(n) => drop(worksheet.write_number_with_format(row, column, n, &number)?),
                    None => {
                        let text: String = text::printable(&value.to_text()).chars().take(CELL_CHARS).collect();
                        widest = widest.max(text.chars().count() + 1);
                        worksheet.write_string(row, column, text)?;
                    }
                },
            }
        }
        worksheet.set_column_width(column, widest.clamp(11, if name == "reason" { 120 } else { 48 }) as f64)?;
    }
    worksheet.autofilter(0, 0, rows.len() as u32, columns.len().saturating_sub(1) as u16)?;
    if let Some(chart) = chart(sheet) {
        worksheet.insert_chart(rows.len() as u32 + 2, 0, &chart)?;
    }
    Ok(())
}

fn number_format(column: &str, is_whole: bool) -> &'static str {
    match column.rsplit('_').next() {
        Some("pct") => "0.0",
        Some("us" | "s") => "#,##0.00",
        _ if is_whole => "#,##0",
        _ => "General",
    }
}

fn chart(sheet: &Sheet) -> Option<Chart> {
    let (Bars { title, labels, stacked }, rows) = (sheet.chart?, sheet.page.rows.len() as u32);
    let cells_of = |name: &str| {
        let column = sheet.page.columns.iter().position(|own| own == name).filter(|_| rows > 0)? as u16;
        Some((sheet.title, 1, column, rows, column))
    };
    let mut chart = Chart::new(ChartType::BarStacked);
    for (name, colour) in stacked.iter().zip(SERIES_COLOURS) {
        let series = chart
            .add_series()
            .set_name(&cells::heading(name))
            .set_categories(cells_of(labels)?)
            .set_values(cells_of(name)?);
        series.set_gap(40).set_format(rust_xlsxwriter::ChartSolidFill::new().set_color(Color::RGB(colour)));
    }
    chart.title().set_name(title);
    chart.y_axis().set_reverse();
    if stacked.len() > 1 {
        chart.legend().set_position(ChartLegendPosition::Bottom)
    } else {
        chart.legend().set_hidden()
    };
    chart.set_width(760).set_height((140 + 22 * rows).min(4000));
    Some(chart)
}
