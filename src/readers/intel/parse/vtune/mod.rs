//! What Intel VTune exports, and the small XML files of its result folder.
//!
//! The columns vary with hardware, analysis and version, so every cell is kept under its own name,
//! and only a few well-known names are given a meaning.

pub(crate) mod result_folder;
pub(crate) mod summary_csv;
pub(crate) mod summary_text;
pub(crate) mod tabular;

use chrono::{DateTime, NaiveDateTime, Utc};

use crate::model::TimelineKind;
use crate::note::Note;
use crate::parse::time::{SECOND, nanoseconds};
use crate::parse::{Damage, Properties};
use crate::wording::{count, some_of};

/// A report of 110 events for each of 40,000 functions stays under it.
const MOST_CELLS: usize = 5_000_000;

/// The names of a table's first column, and what its rows then ran on. Other groupings divide the
/// same time in another way.
const GROUPINGS: [(&str, Option<TimelineKind>); 14] = [
    ("Function", Some(TimelineKind::Cpu)),
    ("Function Stack", Some(TimelineKind::Cpu)),
    ("Source Function", Some(TimelineKind::Cpu)),
    ("Computing Task", Some(TimelineKind::Gpu)),
    ("Source Computing Task", Some(TimelineKind::Gpu)),
    ("Computing Task (NPU)", Some(TimelineKind::Npu)),
    ("Task Type", Some(TimelineKind::Api)),
    ("Host Task", Some(TimelineKind::Api)),
    ("Package", None),
    ("Module", None),
    ("Thread", None),
    ("Process", None),
    ("Source File", None),
    ("Source Line", None),
];

/// In order of preference. A parent comes before the parts that it is the sum of.
const TIME_COLUMNS: [&str; 9] = [
    "Computing Task:Total Time",
    "Total Time",
    "Computing Task Time",
    "Task Time",
    "CPU Time:Self",
    "CPU Time",
    "GPU Time",
    WAITS[0],
    WAITS[1],
];
/// A table that has only these is about a part of the time.
const WAITS: [&str; 2] = ["Spin and Overhead Time", "Wait Time"];
const COUNT_COLUMNS: [&str; 4] =
    ["Computing Task:Instance Count", "Instance Count", "Computing Task Count", "Task Count"];

/// Whatever one file holds.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Export {
    pub(crate) tables: Vec<Table>,
    pub(crate) scalars: Vec<Scalar>,
    pub(crate) messages: Vec<Message>,
    pub(crate) properties: Properties,
    pub(crate) started_at: Option<DateTime<Utc>>,
    pub(crate) notes: Vec<Note>,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Table {
    /// Only a summary's tables have one.
    pub(crate) title: Option<String>,
    /// The first is the grouping. Names can repeat.
    pub(crate) columns: Vec<String>,
    pub(crate) rows: Vec<Row>,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Row {
    /// In a call tree, from 0.
    pub(crate) depth: usize,
    /// One per column.
    pub(crate) cells: Vec<Cell>,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Cell {
    /// Empty where the metric does not apply.
    pub(crate) text: String,
    /// In seconds, bytes, hertz or percent.
    pub(crate) number: Option<f64>,
}

/// A summary's `Name: value`.
#[derive(Debug, PartialEq)]
pub(crate) struct Scalar {
    /// The lines that it is nested under, joined by ` > `.
    pub(crate) parents: String,
    pub(crate) name: String,
    pub(crate) value: Cell,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Message {
    /// The step of the collection that it belongs to.
    pub(crate) stage: Option<String>,
    /// 1 is information, 2 a warning and 16 a timing.
    pub(crate) severity: Option<i32>,
    pub(crate) text: String,
}

impl Export {
    /// A summary's `Elapsed Time`.
    pub(crate) fn elapsed_ns(&self) -> Option<i64> {
        nanoseconds(self.scalar("Elapsed Time")?.number?, SECOND)
    }

    fn scalar(&self, name: &str) -> Option<&Cell> {
        self.scalars.iter().find(|scalar| scalar.name == name).map(|scalar| &scalar.value)
    }

    /// `path` holds the lines that are still open, each with its level.
    fn add_scalar(&mut self, path: &mut Vec<(usize, String)>, level: usize, name: &str, value: Cell) {
        const DEEPEST: usize = 16;
        path.retain(|(own, _)| *own < level);
        let parents = path.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(" > ");
        self.scalars.push(Scalar { parents, name: name.to_owned(), value });
        path.extend((path.len() < DEEPEST && name.len() < 200).then(|| (level, name.to_owned())));
    }

    /// Takes the facts about the whole run out of a summary's scalars.
    fn finish_summary(mut self) -> Self {
        let time = self
            .scalar("Collection start time")
            .map(|time| NaiveDateTime::parse_from_str(&time.text, "%T %d/%m/%Y UTC"));
        self.started_at = time.and_then(Result::ok).map(|time| time.and_utc());
        let facts = [
            ("application", "Application Command Line"),
            ("collector", "Collector Type"),
            ("elapsed_time", "Elapsed Time"),
        ];
        self.properties = facts
            .iter()
            .filter_map(|(key, name)| Some((format!("vtune.{key}"), self.scalar(name)?.text.clone())))
            .collect();
        self
    }

    /// Keeps a line that VTune printed around a report, and says whether it was one.
    fn keep_message(&mut self, line: &str) -> bool {
        let said = said_by_vtune(line);
        let is_progress = |text: &&str| text.contains("Executing actions");
        let message = |text: &str| Message { stage: None, severity: None, text: text.to_owned() };
        self.messages.extend(said.filter(|text| !is_progress(text)).map(message));
        said.is_some() || line.starts_with("```")
    }
}

impl Table {
    /// `cpu`, `gpu`, `npu` or `api`, if the rows divide the whole of some time between them. A
    /// summary's tables of flagged kernels do not.
    pub(crate) fn unit(&self) -> Option<TimelineKind> {
        let is_flagged = self.title.as_ref().is_some_and(|title| title.starts_with("Hottest GPU Computing Tasks "));
        let is_of_waits = self.position(&TIME_COLUMNS).is_some_and(|at| WAITS.contains(&self.columns[at].as_str()));
        unit_of(&self.columns[0]).filter(|_| !is_flagged && !is_of_waits)
    }

    /// Drops a row that someone added to sum up the others, and says which rows have a time that is no number.
    pub(crate) fn settle_times(&mut self) -> Option<Note> {
        let total = crate::parse::time::total(self.rows.iter().filter_map(|row| self.time_ns(row)));
        let is_a_sum = |row: &Row| {
            let excess = self.time_ns(row).map(|own| (own as f64 - (total - own) as f64) / own.max(1) as f64);
            match crate::parse::delimited::heading(&row.cells[0].text).as_str() {
                // It may also count rows that were cut from the table.
                "total" | "grandtotal" => excess.is_none_or(|excess| excess >= -0.01),
                "sum" => excess.is_none_or(|excess| excess.abs() <= 0.01),
                _ => row.cells[0].text.is_empty() && excess.is_some_and(|excess| excess.abs() <= 0.01),
            }
        };
        if let Some(at) = self.rows.iter().rposition(is_a_sum).filter(|_| self.columns[0] != "Function Stack") {
            self.rows.remove(at);
        }
        let is_unreadable = |row: &&Row| {
            self.cell(row, &TIME_COLUMNS).is_some_and(|it| !it.text.is_empty()) && self.time_ns(row).is_none()
        };
        let names = Vec::from_iter(self.rows.iter().filter(is_unreadable).map(|row| &row.cells[0].text));
        (!names.is_empty()).then(|| {
            let message = format!(
                "the time of {} is no number, so shares leave it out: {}",
                count(names.len(), "row"),
                some_of(&names)
            );
            Note::error("records_unreadable", message, "export the report again, with -report-output")
        })
    }

    pub(crate) fn time_ns(&self, row: &Row) -> Option<i64> {
        nanoseconds(self.cell(row, &TIME_COLUMNS)?.number?, SECOND)
    }

    pub(crate) fn calls(&self, row: &Row) -> Option<i64> {
        self.cell(row, &COUNT_COLUMNS)?.number.filter(|count| (0.0..1e15).contains(count)).map(|count| count as i64)
    }

    pub(crate) fn module<'a>(&self, row: &'a Row) -> Option<&'a str> {
        Some(self.cell(row, &["Module"])?.text.as_str()).filter(|module| !module.is_empty())
    }

    fn cell<'a>(&self, row: &'a Row, names: &[&str]) -> Option<&'a Cell> {
        row.cells.get(self.position(names)?)
    }

    fn position(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| self.columns.iter().position(|column| column == name))
    }

    fn check_size(&self) -> Result<(), Damage> {
        if self.rows.len() * self.columns.len() > MOST_CELLS {
            Err(Damage::over_limit(MOST_CELLS, "cells"))
        } else {
            Ok(())
        }
    }
}

impl Cell {
    /// As the text reports write it: `1.250s`, `12,345`, `1.5 TB` or `83.3% of Elapsed time`.
    fn with_unit(text: &str) -> Self {
        let text = text.trim();
        let (digits, rest) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && !".,-".contains(c)).unwrap_or(text.len()));
        let unit = rest.split(" of ").next().and_then(|unit| unit.split(" (").next()).unwrap_or_default();
        let scale = match unit.trim() {
            "" | "s" | "%" | "B" | "Hz" => Some(1.0),
            "ms" => Some(1e-3),
            "KB" => Some(1e3),
            "MB" | "MHz" => Some(1e6),
            "GB" | "GHz" => Some(1e9),
            "TB" => Some(1e12),
            _ => None,
        };
        let number = digits.replace(',', "").parse::<f64>().ok().zip(scale).map(|(number, scale)| number * scale);
        Self { text: text.to_owned(), number: number.filter(|number| number.is_finite()) }
    }

    /// As the CSV reports write it, with no grouping.
    fn plain(text: &str) -> Self {
        // Adding zero turns VTune's `-0.0` into 0.
        let number =
            crate::parse::delimited::decimal(text).or_else(|| Self::with_unit(text).number).map(|number| number + 0.0);
        Self { text: text.to_owned(), number }
    }
}

fn said_by_vtune(line: &str) -> Option<&str> {
    ["war:", "err:", "vtune: ", "amplxe: "]
        .iter()
        .find_map(|prefix| line.trim_start().strip_prefix(prefix))
        .map(str::trim)
}

/// VTune's own spelling, if the text names a grouping.
fn grouping(text: &str) -> Option<&'static str> {
    GROUPINGS.iter().map(|(name, _)| *name).find(|name| name.eq_ignore_ascii_case(text.trim()))
}

fn unit_of(grouping: &str) -> Option<TimelineKind> {
    GROUPINGS.iter().find(|(name, _)| *name == grouping)?.1
}

/// The character after a header's first cell. Counting would not do: column names hold commas.
fn delimiter_of(header: &str) -> Option<u8> {
    let after_quote = header.strip_prefix('"').and_then(|rest| Some(rest.split_once('"')?.1));
    let is_in_a_name = |byte: &u8| byte.is_ascii_alphanumeric() || b" ()/:_-.%".contains(byte);
    after_quote
        .unwrap_or(header)
        .bytes()
        .find(|byte| !is_in_a_name(byte))
        .filter(|byte| byte.is_ascii() && *byte != b'"')
}
