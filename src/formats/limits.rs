//! What a file that is parsed whole may hold. Parsed, each value takes some tens of bytes, so a
//! file's size alone does not bound the memory that it needs.

use super::{Damage, Format};

/// A compiler's report on ten thousand nodes has a twentieth of this.
const MOST_VALUES: usize = 4_000_000;
/// These parse into a few bytes a value. The largest real timer file has a twentieth of this.
const MOST_READINGS: usize = 20_000_000;

impl Format {
    pub(crate) fn check_size(self, text: &str) -> Result<(), Damage> {
        let is_compact = matches!(self, Self::Timers | Self::DtracePython);
        let most = if is_compact { MOST_READINGS } else { MOST_VALUES };
        // Counting each mark by itself is vectorised, and stepping through the matches of three is not.
        let count = |mark: u8| memchr::memchr_iter(mark, text.as_bytes()).count();
        let exceeds = |marks: [u8; 3]| marks.into_iter().map(count).sum::<usize>() > most;
        if text.len() > most && [*b",{[", *b"\n;|", *b"\t^<"].into_iter().any(exceeds) {
            return Err(Damage::over_limit(most, "values or lines"));
        }
        Ok(())
    }
}
