//! What qnn-profile-viewer prints.

use super::Log;
use crate::parse::{Damage, Head, lines};

pub(crate) fn recognise(head: &Head) -> bool {
    lines(&head.text).any(|line| line.trim_start().starts_with("Input Log File Location:"))
}

pub(crate) fn parse(text: &str) -> Result<Log, Damage> {
    let mut log = Log::default();
    for (at, line) in lines(text).enumerate() {
        if let Some((name, rest)) = line.rsplit_once(" : ") {
            let Some((value, unit)) = rest.trim().split_once(' ') else { continue };
            let is_a_layer = name.contains("OpId_") || name.starts_with([' ', '\t']) && !name.contains(") time");
            let is_nested = is_a_layer && unit.trim().eq_ignore_ascii_case("cycles");
            log.add(name.trim(), value, unit.trim(), is_nested).ok_or_else(|| Damage::in_line(at, line))?;
        } else if let Some((tool, version)) = line.trim().split_once(": v").filter(|_| log.calls.is_empty()) {
            log.properties.push((format!("{tool} version"), format!("v{version}")));
        }
    }
    log.checked()
}
