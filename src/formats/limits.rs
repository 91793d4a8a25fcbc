//! What a file that is parsed whole may hold. Parsed, each value takes some tens of bytes, so a
//! file's size alone does not bound the memory that it needs.

use super::{Damage, Format};

/// A compiler's report on ten thousand nodes has a twentieth of this.
const MOST_VALUES: usize = 4_000_000;
/// These parse into a few bytes a value. The largest real timer file has a twentieth of this.
const MOST_READINGS: usize = 20_000_000;

impl Format {
    pub(crate) fn check_size(self, text: &str) -> Result<(), Damage> {
        let is_compact = matches!(self, Self::Timers | Self::DtracePython | Self::DtraceJson);
        let most = if is_compact { MOST_READINGS } else { MOST_VALUES };
        let exceeds = |[a, b, c]: [u8; 3]| memchr::memchr3_iter(a, b, c, text.as_bytes()).nth(most).is_some();
        if text.len() > most && [*b",{[", *b"\n;|", *b"\t^<"].into_iter().any(exceeds) {
            return Err(Damage::over_limit(most, "values or lines"));
        }
        Ok(())
    }
}
