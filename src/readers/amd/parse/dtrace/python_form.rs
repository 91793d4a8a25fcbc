//! The Python form, read line by line as text: `ts_N = time` opens a sample, and each `_ = value`
//! or `_K = value` after it is its next reading.

use super::{Dump, Sample, group_of};
use crate::readers::amd::parse::file_ids::FileIds;

pub(crate) fn parse(text: &str, file_name: &str) -> Dump {
    let mut dump = Dump { ids: FileIds::of(file_name), ..Dump::default() };
    let mut open = None;
    // A last line with no end may be cut in the middle of its number.
    let (whole, last) = text.split_at(text.rfind('\n').map_or(0, |end| end + 1));
    let lines = memchr::memchr_iter(b'\n', whole.as_bytes())
        .scan(0, |start, end| Some(&whole[std::mem::replace(start, end + 1)..end]));
    let lines = lines.chain(assignment(last).is_none().then_some(last));
    for line in lines.map(str::trim_ascii).filter(|line| line.starts_with('_') || !is_scaffolding(line)) {
        let Some((name, value)) = assignment(line) else {
            dump.ignored += 1;
            continue;
        };
        let is_reading =
            name.strip_prefix('_').is_some_and(|number| number.bytes().all(|digit| digit.is_ascii_digit()));
        if let Some(group) = group_of(name) {
            dump.groups.entry(group).or_default().push(Sample { time: value, readings: Vec::with_capacity(16) });
            open = Some(group);
        } else if let Some(sample) =
            open.filter(|_| is_reading).and_then(|group| dump.groups.get_mut(&group)?.last_mut())
        {
            sample.readings.push(value);
            dump.is_numbered |= name.len() > 1;
        } else if matches!(name, "ts_start" | "ts_end") {
            open = None;
        } else {
            dump.ignored += 1;
        }
    }
    dump
}

pub(super) fn assignment(line: &str) -> Option<(&str, u32)> {
    let (name, value) = line.split_at(line.bytes().position(|byte| byte == b'=')?);
    Some((name.trim_ascii(), value[1..].trim_ascii().parse().ok()?))
}

/// The lines that every dump has around its samples.
fn is_scaffolding(line: &str) -> bool {
    line.is_empty() || ["#", "import sys", "if __name__", "sys.exit("].iter().any(|start| line.starts_with(start))
}
