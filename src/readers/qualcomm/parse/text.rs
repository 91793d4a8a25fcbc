//! What qnn-profile-viewer prints.

use super::Log;
use crate::parse::{Damage, Head, as_printed, lines};

const AVERAGES: &str = "Execute Stats (Average):";

pub(crate) fn recognise(head: &Head) -> bool {
    lines(&head.text).any(|line| line.trim_start().starts_with("Input Log File Location:") || line.trim() == AVERAGES)
}

pub(crate) fn parse(text: &str) -> Result<Log, Damage> {
    let (mut log, text) = (Log::default(), &as_printed(text));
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
    if log.calls.is_empty() {
        add_averages(text, &mut log)?;
    }
    log.checked()
}

/// Rows such as `Backend (RPC (execute) time): 2920 us`, with any layers among them.
fn add_averages(text: &str, log: &mut Log) -> Result<(), Damage> {
    let section = lines(text).enumerate().skip_while(|(_, line)| line.trim() != AVERAGES).skip(1);
    for (at, line) in section.take_while(|(_, line)| !line.contains(" Stats")) {
        log.are_averages = true;
        let Some((name, (value, unit))) =
            line.rsplit_once(": ").and_then(|(name, it)| Some((name.trim(), it.trim().split_once(' ')?)))
        else {
            continue;
        };
        let whole = name.strip_prefix("Backend (").and_then(|it| it.strip_suffix(')'));
        if whole.is_some() || name.contains("OpId_") {
            log.add(whole.unwrap_or(name), value, unit.trim(), whole.is_none())
                .ok_or_else(|| Damage::in_line(at, line))?;
        }
    }
    // Several graphs cannot be told to run in turn, so each stands alone.
    log.calls.iter_mut().enumerate().for_each(|(at, call)| call.session = at);
    log.open.session = log.calls.len();
    Ok(())
}
