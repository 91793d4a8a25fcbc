//! `benchmark_*_counters_report.csv` and the sorted report.
//!
//! The semicolon form quotes nothing, and a layer's name may hold semicolons. So the other cells are
//! counted off from the ends of a line, and the name is what remains.

use super::{Counter, Counters, clock_time, status};
use crate::note::Note;
use crate::parse::time::{MICROSECOND, MILLISECOND, SECOND, nanoseconds};
use crate::parse::{self, Damage, Head, delimited};

const COLUMNS: [&str; 6] = ["layername", "execstatus", "layertype", "exectype", "realtimems", "cputimems"];

pub(crate) fn recognise(head: &Head) -> bool {
    parse::lines(&head.text).take(20).any(|line| Layout::of(line).is_some())
}

pub(crate) fn parse(text: &str) -> Result<Counters, Damage> {
    let (first, layout) = (parse::lines(text).enumerate())
        .find_map(|(at, line)| Some((at, Layout::of(line)?)))
        .ok_or_else(|| Damage::new("has no header row that begins `layerName;execStatus`"))?;
    let mut counters = Counters { is_sorted: layout.is_sorted, ..Counters::default() };
    let unit =
        if parse::lines(text).any(|line| line.starts_with("Total time cost:")) { MICROSECOND } else { MILLISECOND };
    let (mut block, mut has_clock_times) = (Vec::new(), false);
    for (at, line) in parse::lines(text).enumerate().skip(first + 1) {
        // The sorted report's last heading goes on to a line of its own.
        if line.trim_matches([layout.delimiter as char, '"', ' ', '\r']).is_empty() {
            continue;
        }
        if Layout::of(line).is_some() {
            counters.end_cut_block(std::mem::take(&mut block));
            continue;
        }
        let cells = layout.cells(line);
        let time = |cell: &str| match clock_time(cell) {
            Some(seconds) => nanoseconds(seconds * 1000.0, SECOND),
            None => nanoseconds(delimited::decimal(cell)?, unit),
        };
        match cells.as_ref().and_then(|cells| Some((cells, time(&cells[4])?))) {
            Some(([name, none, _, _, real, _], total)) if name == "Total" && none.is_empty() => {
                counters.end_block(std::mem::take(&mut block), Some(total).filter(|_| !real.contains(':')));
            }
            Some(([name, state, layer_type, exec_type, real, cpu], real_ns)) if let Some(status) = status(state) => {
                has_clock_times |= real.contains(':');
                let [name, layer_type, exec_type] = [name, layer_type, exec_type].map(String::clone);
                block.push(Counter { name, status, layer_type, exec_type, real_ns, cpu_ns: time(cpu) });
            }
            _ if line.trim_start_matches('"').starts_with("Total ") => {
                counters.end_block(std::mem::take(&mut block), None)
            }
            _ if line.starts_with('#') || (block.is_empty() && cells.is_none()) => {}
            _ if text.trim_end().ends_with(line.trim_end()) && parse::lines(text).count() <= at + 2 => {}
            _ => return Err(Damage::new(format!("has no layer's status and time on line {}", at + 1))),
        }
    }
    counters.end_cut_block(block);
    if counters.blocks.is_empty() {
        return Err(Damage::new("has a header but no layers"));
    }
    let remedy = "measure again with OpenVINO 2023 or later";
    if has_clock_times {
        let message = "OpenVINO 2022.1 wrote its times in whole milliseconds, so a shorter layer reads as 0";
        counters.notes.push(Note::warning("times_coarse", message, remedy));
    }
    if unit == MICROSECOND {
        let message = "the times in OpenVINO 2022.3's sorted report were taken for microseconds, despite its header";
        counters.notes.push(Note::info("unit_assumed", message, remedy));
    }
    Ok(counters)
}

struct Layout {
    delimiter: u8,
    is_quoted: bool,
    is_sorted: bool,
    /// With the empty cell that the C++ app ends every line with.
    width: usize,
    /// Where each of `COLUMNS` lies.
    places: [usize; 6],
}

impl Layout {
    fn of(line: &str) -> Option<Self> {
        (line.len() < 300 && delimited::heading(line).contains("execstatus")).then_some(())?;
        b";,\t|".iter().find_map(|&delimiter| {
            let headings: Vec<String> = line.split(delimiter as char).map(delimited::heading).collect();
            let places = COLUMNS.map(|column| headings.iter().position(|heading| heading == column));
            places.iter().all(Option::is_some).then(|| Self {
                delimiter,
                is_quoted: delimiter != b';' || line.starts_with('"'),
                is_sorted: line.contains('%'),
                width: headings.len(),
                places: places.map(Option::unwrap_or_default),
            })
        })
    }

    /// In the order of `COLUMNS`.
    fn cells(&self, line: &str) -> Option<[String; 6]> {
        let mut cells = if self.is_quoted && line.contains('"') {
            delimited::cells(line, self.delimiter)
        } else {
            line.split(self.delimiter as char).map(str::to_owned).collect()
        };
        let (name, surplus) = (self.places[0], cells.len().checked_sub(self.width)?);
        let pieces: Vec<String> = cells.drain(name..=name + surplus).collect();
        cells.insert(name, pieces.join(&(self.delimiter as char).to_string()));
        Some(self.places.map(|place| cells[place].trim().to_owned()))
    }
}
