//! ONNX Runtime Web prints its profile to the console, and a browser saves each line with the name of
//! the script before it or after it.

use memchr::memmem;

/// The profile of each session, as a file would hold it. There is none unless this is such a log.
pub(crate) fn profiles_in(log: &[u8]) -> Vec<Vec<u8>> {
    let start_of = |line: &[u8]| memmem::find(line, br#"{"cat" : ""#);
    let before = log[..start_of(log).unwrap_or(0)].trim_ascii();
    let is_json = before.is_empty() || before == b"[" || before.starts_with(b"{");
    if is_json || memmem::find(log, br#"","pid" :"#).is_none() || log.starts_with(b"PK") {
        return Vec::new();
    }
    let (mut profiles, mut open) = (Vec::new(), None::<Vec<u8>>);
    for line in log.split(|byte| *byte == b'\n').filter_map(|line| Some(&line[start_of(line)?..])) {
        profiles.extend(open.take_if(|_| memmem::find(line, b"\"model_loading_").is_some()));
        let (record, after) = line.split_at(memmem::rfind(line, b"}}").map_or(line.len(), |end| end + 2));
        // The last record has no comma.
        let is_last = record.ends_with(b"}}") && !after.starts_with(b",");
        let end: &[u8] = if is_last { b"\n]\n" } else { b",\n" };
        open.get_or_insert_with(|| b"[\n".to_vec()).extend([record, end].concat());
        profiles.extend(open.take_if(|_| is_last));
    }
    profiles.extend(open);
    profiles
}
