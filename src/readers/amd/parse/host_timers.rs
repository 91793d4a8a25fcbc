//! The runtime's host-side timers. No real file is public: the layouts are those that AMD's own
//! scripts read, and whatever else a file holds is kept as JSON or passed over.

use serde_json::{Map, Value};

use crate::note::Note;
use crate::parse::json::{self, items};
use crate::parse::{Damage, Head};

const RUNNER: &str = "ExecuteRunner";
const CPU_OPS: &str = "CPU Op Execution";

/// One occurrence of a phase, or of a section within it.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct HostTimer {
    pub(crate) phase: String,
    pub(crate) section: Option<String>,
    pub(crate) subgraph: Option<String>,
    pub(crate) occurrence: i32,
    pub(crate) start_ns: Option<i64>,
    pub(crate) duration_ns: Option<i64>,
    pub(crate) self_ns: Option<i64>,
    pub(crate) args: Option<String>,
}

#[derive(Default)]
pub(crate) struct HostTimers {
    pub(crate) timers: Vec<HostTimer>,
    pub(crate) notes: Vec<Note>,
}

pub(crate) fn recognise_inference(head: &Head) -> bool {
    let is_list = head.text.trim_start().starts_with('[');
    is_list
        && head.has_key("duration")
        && [RUNNER, CPU_OPS, "CPU Tensor Map Setup"].iter().any(|phase| head.text.contains(phase))
}

pub(crate) fn recognise_subgraph(head: &Head) -> bool {
    head.has_key("context_init")
}

/// Many lists have durations. This one names a partition, or its items hold a few numbers and nothing else.
pub(crate) fn recognise_partition(head: &Head) -> bool {
    let Some(items) = head.text.trim_start().strip_prefix('[').filter(|_| head.has_key("duration")) else {
        return false;
    };
    let first = serde_json::Deserializer::from_str(items).into_iter::<Map<String, Value>>().next();
    let is_time = |value: &Value| json::text(value).trim_end_matches(['n', 'u', 'm', 's', ' ']).parse::<f64>().is_ok();
    let is_plain = |call: &Map<String, Value>| call.len() <= 4 && call.values().all(is_time);
    first.and_then(Result::ok).is_some_and(|call| head.text.contains("vaiml_par") || is_plain(&call))
}

/// `record_timer_inference*.json`: objects that map a phase's name to its occurrences.
pub(crate) fn parse_inference(text: &str) -> Result<HostTimers, Damage> {
    let content: Value = serde_json::from_str(text)?;
    let mut reader = Reader::new(("nanoseconds", 1.0));
    for (phase, occurrences) in items(&content).iter().filter_map(Value::as_object).flatten() {
        for occurrence in occurrences.as_array().into_iter().flatten().filter_map(Value::as_object) {
            reader.occurrence(phase, occurrence.clone(), None)?;
        }
    }
    let file = &mut reader.file;
    let is_cpu_op = |timer: &HostTimer| timer.phase == CPU_OPS;
    if !file.timers.iter().any(|timer| timer.phase.starts_with(RUNNER)) && file.timers.iter().any(is_cpu_op) {
        file.timers.iter_mut().filter(|timer| is_cpu_op(timer)).for_each(|timer| timer.self_ns = None);
        file.notes.push(Note::info(
            "host_time_repeated",
            format!("its `{CPU_OPS}` includes waiting for the NPU, which another file times, so it is not counted"),
            "to see it, read `duration_ns` in host_timers",
        ));
    }
    Ok(reader.finish())
}

/// `record_timer_subgraph_cpu_ts.json`: one object, or a list that holds one recording twice.
pub(crate) fn parse_subgraph(text: &str) -> Result<HostTimers, Damage> {
    let content: Value = serde_json::from_str(text)?;
    let has_executions = |copy: &Value| copy["execution"].as_array().is_some_and(|list| !list.is_empty());
    let schema_rank =
        |copy: &Value| ["2.0", "3.0"].iter().position(|schema| json::text(&copy["schema"]) == *schema).unwrap_or(2);
    let copy =
        items(&content).iter().min_by_key(|copy| (!has_executions(copy), schema_rank(copy))).unwrap_or(&Value::Null);

    let mut reader = Reader::new(("nanoseconds", 1.0));
    for init in items(&copy["context_init"]).iter().filter_map(Value::as_object) {
        let mut init = init.clone();
        let path = init.remove("subgraph_path").map(|path| json::text(&path));
        let subgraph = path.as_deref().and_then(|path| path.rsplit(['/', '\\']).find(|part| !part.is_empty()));
        reader.occurrence("context_init", init, subgraph)?;
    }
    // Nothing is known about the fields of an execution, so none is taken for a time.
    for (occurrence, execution) in (0..).zip(copy["execution"].as_array().into_iter().flatten()) {
        let args = Some(json::sorted(execution.clone()));
        reader.file.timers.push(HostTimer { phase: "execution".into(), occurrence, args, ..HostTimer::default() });
    }
    Ok(reader.finish())
}

/// `record_timer_vaip_vaiml_par_<n>.json`: one duration per call of the partition.
pub(crate) fn parse_partition(text: &str, file_name: &str) -> Result<HostTimers, Damage> {
    let content: Value = serde_json::from_str(text)?;
    let subgraph = file_name.find("vaiml_par_").map(|at| file_name[at..].trim_end_matches(".json"));
    let mut reader = Reader::new(("milliseconds", 1e6));
    for call in items(&content).iter().filter_map(Value::as_object) {
        reader.occurrence("partition call", call.clone(), subgraph)?;
    }
    Ok(reader.finish())
}

struct Reader {
    file: HostTimers,
    /// What AMD's reader of this kind of file takes a bare number for, and its nanoseconds.
    bare_unit: (&'static str, f64),
    saw_bare_number: bool,
}

impl Reader {
    fn new(bare_unit: (&'static str, f64)) -> Self {
        Self { file: HostTimers::default(), bare_unit, saw_bare_number: false }
    }

    fn occurrence(
        &mut self,
        phase: &str,
        mut fields: Map<String, Value>,
        subgraph: Option<&str>,
    ) -> Result<(), Damage> {
        let Some(duration) = fields.remove("duration") else { return Ok(()) };
        let duration = self.nanoseconds(&duration)?;
        let start_ns = fields.remove("start").map(|start| self.nanoseconds(&start)).transpose()?;
        fields.remove("end");
        let earlier = self.file.timers.iter().rev().find(|timer| timer.phase == phase);
        let timer = HostTimer {
            phase: phase.to_owned(),
            subgraph: subgraph.map(str::to_owned),
            occurrence: earlier.map_or(0, |timer| timer.occurrence + 1),
            ..HostTimer::default()
        };

        let sections = fields.remove("sections").unwrap_or_default();
        let mut parts = Vec::new();
        for (section, times) in sections.as_object().into_iter().flatten() {
            for time in
                items(times).iter().filter_map(|time| if time.is_object() { time.get("duration") } else { Some(time) })
            {
                let time = Some(self.nanoseconds(time)?);
                parts.push(HostTimer {
                    section: Some(section.clone()),
                    duration_ns: time,
                    self_ns: time,
                    ..timer.clone()
                });
            }
        }
        let own = parts.iter().filter_map(|part| part.self_ns).fold(duration, i64::saturating_sub).max(0);
        let args = json::rest(fields);
        self.file.timers.push(HostTimer { start_ns, duration_ns: Some(duration), self_ns: Some(own), args, ..timer });
        self.file.timers.append(&mut parts);
        Ok(())
    }

    fn nanoseconds(&mut self, value: &Value) -> Result<i64, Damage> {
        let text = json::text(value);
        let units = [("ns", 1.0), ("us", 1e3), ("µs", 1e3), ("ms", 1e6), ("s", 1e9)];
        let with_unit = units.iter().find_map(|(unit, scale)| Some((text.trim().strip_suffix(unit)?, *scale)));
        self.saw_bare_number |= with_unit.is_none();
        let (number, scale) = with_unit.unwrap_or((&text, self.bare_unit.1));
        // A start can count from 1970, which is more digits than a float keeps.
        let exact = number.trim().parse::<i64>().ok().and_then(|whole| whole.checked_mul(scale as i64));
        let rounded =
            || number.trim().parse::<f64>().ok().filter(|n| n.is_finite()).map(|n| (n * scale).round() as i64);
        exact
            .or_else(rounded)
            .ok_or_else(|| Damage::new(format!("has the time `{text}`, which is no number of ns, us, ms or s")))
    }

    fn finish(mut self) -> HostTimers {
        if self.saw_bare_number {
            self.file.notes.push(Note::info(
                "unit_assumed",
                format!("times with no unit were taken as {}, as AMD's scripts take them", self.bare_unit.0),
                "check one against a latency that you know",
            ));
        }
        self.file
    }
}
