//! The names under which traces and dtrace dumps alike fill `layer_counters`.

use super::parse::aie_events::Channel;

pub(super) const TOTAL: &str = "total";
pub(super) const STALL: &str = "stall";
pub(super) const STALL_KINDS: [&str; 4] = ["memory_stall", "stream_stall", "cascade_stall", "lock_stall"];
pub(super) const RUNNING: &str = "running";

/// On a core tile, S2MM 0 brings the input feature map and S2MM 1 the weights; MM2S 0 takes the
/// output away.
pub(super) fn operand_wait(channel: Channel) -> Option<&'static str> {
    match channel {
        Channel::S2mm(0) => Some("ifm_wait"),
        Channel::S2mm(1) => Some("weights_wait"),
        Channel::Mm2s(0) => Some("ofm_wait"),
        _ => None,
    }
}

/// Starvation blames the sender and backpressure the receiver. A shim's memory side is DDR, and
/// its stream side leads to L2. A port that is merely stalled is held up by its receiver.
pub(super) fn of_shim(event: &str, channel: Channel) -> Option<&'static str> {
    match (event, channel) {
        (_, Channel::Mm2s(2..) | Channel::S2mm(2..)) => None,
        ("r", _) => Some(RUNNING),
        ("lock", _) => Some("lock_wait"),
        ("memory_starvation" | "memory_backpressure", _) | ("s", Channel::S2mm(_)) => Some("ddr_wait"),
        ("stream_starvation" | "stream_backpressure", _) | ("s", Channel::Mm2s(_)) => Some("l2_wait"),
        _ => None,
    }
}
