//! XRT's `summary.csv`. It has no layer data, but says which driver took the capture.

use super::{Head, Properties, delimited};

pub(super) fn recognise(head: &Head) -> bool {
    head.text.lines().take(5).any(|line| delimited::heading(line).starts_with("profilesummary"))
}

pub(crate) fn parse(text: &str) -> Properties {
    let stated = |cell: &str| {
        let (_, version) = cell.split_once(':').filter(|(key, _)| delimited::heading(key) == "xrtbuildversion")?;
        Some(("xrt_version".to_owned(), version.trim_matches(|c: char| c == '"' || c.is_whitespace()).to_owned()))
    };
    text.split([',', ';', '\t', '\n']).find_map(stated).into_iter().collect()
}
