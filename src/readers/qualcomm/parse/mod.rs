//! What QNN's profilers write. The two CSV files and the viewer's text hold the same events.

pub(crate) mod csv;
pub(crate) mod qhas;
pub(crate) mod text;

use crate::parse::{Damage, Properties};
use crate::readers::MOST_RUNS_IN_A_FILE;

/// More microseconds than a month has, and more cycles than a day.
const MOST: f64 = 3e14;

/// The events of one file, sorted into calls.
#[derive(Default)]
pub(crate) struct Log {
    pub(crate) calls: Vec<Call>,
    /// Compiling, loading and closing, in microseconds.
    pub(crate) setup: Vec<(String, i64)>,
    pub(crate) properties: Properties,
    /// Each call is the average of a graph's.
    pub(crate) are_averages: bool,
    /// The call that has not ended yet.
    pub(crate) open: Call,
}

/// One execution of a graph.
#[derive(Default)]
pub(crate) struct Call {
    /// How many times a graph was prepared after others had run.
    pub(crate) session: usize,
    pub(crate) graph: Option<String>,
    pub(crate) events: Vec<Event>,
    pub(crate) layers: Vec<Step>,
}

pub(crate) struct Event {
    pub(crate) name: String,
    pub(crate) value: i64,
    pub(crate) unit: String,
}

pub(crate) struct Step {
    pub(crate) name: String,
    /// As in `OpId_17`.
    pub(crate) id: Option<String>,
    pub(crate) cycles: i64,
    /// The ONNX nodes, where the provider lists them.
    pub(crate) sources: Vec<String>,
}

/// From the outermost inwards, each of these contains the next.
pub(crate) const LEVELS: [&str; 5] = [
    "QNN (execute) time",
    "RPC (execute) time",
    "QNN accelerator (execute) time",
    "Accelerator (execute) time",
    "Accelerator (execute excluding wait) time",
];

impl Call {
    pub(crate) fn value(&self, name: &str) -> Option<i64> {
        self.events.iter().find(|event| event.name.eq_ignore_ascii_case(name)).map(|event| event.value)
    }
}

impl Log {
    /// `None` if the value cannot be read. A profiler writes no number for what it does not know.
    fn add(&mut self, name: &str, value: &str, unit: &str, is_nested: bool) -> Option<()> {
        let (unit, lower) = (unit.to_lowercase(), name.to_lowercase());
        if !["us", "cycles", "count", "bytes"].contains(&unit.as_str()) || value.eq_ignore_ascii_case("unknown") {
            return Some(());
        }
        let value = crate::parse::delimited::decimal(value).filter(|it| (0.0..MOST).contains(it))?.round() as i64;
        if is_nested {
            self.open.layers.extend((unit == "cycles").then(|| step(name, value)));
        } else if ["(finalize)", "(load binary)", "(deinit)"].iter().any(|phase| lower.contains(phase)) {
            self.open.session = self.calls.last().map_or(0, |call| call.session + 1);
            self.setup.extend(lower.starts_with("qnn (").then(|| (name.to_owned(), value)));
        } else {
            self.open.events.push(Event { name: name.to_owned(), value, unit });
            if name.eq_ignore_ascii_case(LEVELS[0]) {
                let next = Call { session: self.open.session, ..Call::default() };
                self.calls.push(std::mem::replace(&mut self.open, next));
            }
        }
        Some(())
    }

    fn checked(self) -> Result<Self, Damage> {
        if self.open.session > MOST_RUNS_IN_A_FILE {
            return Err(Damage::over_limit(MOST_RUNS_IN_A_FILE, "sessions"));
        }
        Ok(self)
    }
}

/// `conv:OpId_17 (cycles)`, or `Input OpId_2 (cycles)`.
fn step(identifier: &str, cycles: i64) -> Step {
    let whole = identifier.strip_suffix("(cycles)").unwrap_or(identifier).trim_end();
    let id = whole.rfind("OpId_").filter(|&at| at > 1 && whole[..at].ends_with([':', ' ']));
    let name = id.map_or(whole, |at| &whole[..at - 1]).to_owned();
    Step { name, id: id.map(|at| whole[at..].to_owned()), cycles, sources: Vec::new() }
}
