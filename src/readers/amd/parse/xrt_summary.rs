//! XRT's `summary.csv`. It has no layer data, but says which driver took the capture.

use crate::parse::{self, Head, Properties, delimited};

pub(crate) fn recognise(head: &Head) -> bool {
    let has =
        |title, lines| parse::lines(&head.text).take(lines).any(|line| delimited::heading(line).starts_with(title));
    // vaitrace's summary opens with the same lines.
    has("profilesummary", 5) && !has("dpusummary", 40)
}

pub(crate) fn parse(text: &str) -> Properties {
    let stated = |cell: &str| {
        let (_, version) = cell.split_once(':').filter(|(key, _)| delimited::heading(key) == "xrtbuildversion")?;
        Some(("xrt_version".to_owned(), version.trim_matches(|c: char| c == '"' || c.is_whitespace()).to_owned()))
    };
    text.split([',', ';', '\t', '\n', '\r']).find_map(stated).into_iter().collect()
}
