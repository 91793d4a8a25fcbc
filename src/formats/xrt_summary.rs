//! XRT's `summary.csv`. It has no layer data, but says which driver took the capture.

use super::{Head, Properties};

pub(super) fn recognise(head: &Head) -> bool {
    head.text.lines().take(5).any(|line| line.starts_with("Profile Summary"))
}

pub(crate) fn parse(text: &str) -> Properties {
    let version = text.lines().find_map(|line| line.strip_prefix("XRT build version:"));
    version.map(|version| ("xrt_version".to_owned(), version.trim().to_owned())).into_iter().collect()
}
