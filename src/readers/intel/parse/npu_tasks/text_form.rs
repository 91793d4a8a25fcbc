//! `profiling.txt`. It rounds to 10 ns and gives no layer's length, which comes from its tasks.

use std::collections::HashMap;

use super::{Span, Task, Trace, engine, op_type};
use crate::parse::time::{MICROSECOND, nanoseconds};
use crate::parse::{self, Damage, Head};

pub(crate) fn recognise(head: &Head) -> bool {
    parse::lines(&head.text).take(20).any(|line| task(line).is_some())
}

pub(crate) fn parse(text: &str) -> Result<Trace, Damage> {
    let (mut trace, mut stated_ns) = (Trace::default(), None);
    let mut ends = HashMap::<String, i64>::new();
    for (at, line) in parse::lines(text).map(str::trim).enumerate() {
        let unreadable = || Damage::new(format!("has no name, time or start on line {}", at + 1));
        if line.starts_with("Task(") {
            let task = task(line).ok_or_else(unreadable)?;
            let end = ends.entry(task.layer().to_owned()).or_default();
            *end = task.end_ns().max(*end);
            trace.tasks.push(task);
        } else if let Some(rest) = line.strip_prefix("Layer:") {
            let (name, rest) = rest.rsplit_once("Type:").ok_or_else(unreadable)?;
            let start_ns = time_after(rest, "Start:").ok_or_else(unreadable)?;
            let op_type = rest.split_once("DPU:").and_then(|(name, _)| op_type(name.trim()));
            trace.layers.push(Span { name: name.trim().to_owned(), op_type, start_ns, end_ns: start_ns });
        } else if let Some((total, real)) = time_after(line, "Total time:").zip(time_after(line, "Real:")) {
            stated_ns = Some(total);
            let stated = [("Total time (us)", total), ("total duration (us)", real)];
            trace.statistics = stated.map(|(key, ns)| (key.to_owned(), (ns as f64 / 1e3).to_string())).to_vec();
        }
    }
    if stated_ns.is_none() {
        return Err(Damage::new("is cut off before its `Total time` line"));
    }
    for layer in &mut trace.layers {
        layer.end_ns = ends.get(&layer.name).map_or(layer.end_ns, |end| layer.start_ns.max(*end));
    }
    trace.finish(stated_ns)
}

fn task(line: &str) -> Option<Task> {
    let (kind, rest) = line.trim_start().strip_prefix("Task(")?.split_once("):")?;
    let (name, numbers) = rest.split_at(rest.rfind("Time(us):")?);
    let cycles = numbers.split_once("Cycles:").and_then(|(_, rest)| rest.split_once(')')?.0.split_once('('));
    Some(Task {
        name: name.trim().to_owned(),
        engine: engine(kind)?,
        start_ns: time_after(numbers, "Start(us):")?,
        duration_ns: time_after(numbers, "Time(us):")?,
        active_cycles: cycles.and_then(|(active, _)| active.trim().parse().ok()),
        stall_cycles: cycles.and_then(|(_, stalled)| stalled.trim().parse().ok()),
    })
}

fn time_after(text: &str, label: &str) -> Option<i64> {
    let number = text.split_once(label)?.1.trim_start().split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    nanoseconds(number.parse().ok()?, MICROSECOND)
}
