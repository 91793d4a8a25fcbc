//! Slices as a Chrome trace, which Perfetto opens.

use std::io::Write;

use serde_json::json;

use crate::engine::{Rows, Value};
use crate::error::{Error, Result};

/// The rows are process, track, name, kind, start, duration, inference and detail, sorted by the
/// first two. Returns how many there were.
pub(crate) fn chrome_trace(rows: Rows, out: &mut dyn Write) -> Result<usize> {
    write!(out, r#"{{"otherData":{{"generator":"vaisql"}},"displayTimeUnit":"ns","traceEvents":["#)
        .map_err(Error::output)?;
    let mut separator = "";
    let mut emit = |event: serde_json::Value| {
        write!(out, "{}\n{event}", std::mem::replace(&mut separator, ",")).map_err(Error::output)
    };
    let (mut pid, mut tid, mut slices, mut last) = (0, 0, 0, (Value::Null, Value::Null));
    for row in rows.values() {
        let row = row?;
        let [process, track, name, kind, start_us, duration_us, inference, detail] = row.as_slice() else { continue };
        if *process != last.0 {
            pid += 1;
            emit(json!({"ph": "M", "name": "process_name", "pid": pid, "args": {"name": process.to_text()}}))?;
        }
        if (process, track) != (&last.0, &last.1) {
            (tid, last) = (tid + 1, (process.clone(), track.clone()));
            emit(json!({"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": track.to_text()}}))?;
        }
        let args = json!({"inference": inference.as_f64().map(|number| number as i64), "detail": (*detail != Value::Null).then(|| detail.to_text())});
        emit(
            json!({"ph": "X", "name": name.to_text(), "cat": kind.to_text(), "pid": pid, "tid": tid, "ts": start_us.as_f64(), "dur": duration_us.as_f64(), "args": args}),
        )?;
        slices += 1;
    }
    writeln!(out, "\n]}}").map(|()| slices).map_err(Error::output)
}
