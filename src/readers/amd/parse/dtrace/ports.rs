//! Which ports a probe script makes each shim's monitors watch. Early writers chose others than their
//! list of counters says.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::readers::amd::parse::aie_events::Channel;

/// An address is a column from bit 25, a row from bit 20, and a register. This one has a byte for each of
/// the first four monitors: the port's number in bits 0 to 4, and whether it is a master in bit 5.
const PORT_SELECTION: u64 = 0x3_FF00;

static WRITE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)^\s*write_reg\(\s*0x([0-9a-fA-F]+)\s*,\s*0x([0-9a-fA-F]+)\s*\)").expect("it is a valid pattern")
});

/// By column and monitor. None where the port is no DMA channel's.
pub(super) type Ports = BTreeMap<i32, [Option<Channel>; 4]>;

pub(super) fn parse(script: &str) -> Ports {
    let selection = |write: regex::Captures| {
        let [address, value] = [&write[1], &write[2]].map(|digits| u64::from_str_radix(digits, 16).ok());
        let column = address.filter(|address| address & 0x1FF_FFFF == PORT_SELECTION)? >> 25 & 127;
        Some((column as i32, (value? as u32).to_le_bytes().map(channel_of)))
    };
    WRITE.captures_iter(script).filter_map(selection).collect()
}

fn channel_of(selection: u8) -> Option<Channel> {
    match (selection >> 5 & 1 == 1, selection & 31) {
        (true, 3) => Some(Channel::S2mm(0)),
        (true, 5) => Some(Channel::S2mm(1)),
        (false, 5) => Some(Channel::Mm2s(0)),
        (false, 9) => Some(Channel::Mm2s(1)),
        _ => None,
    }
}
