//! AI Engine event traces.
//!
//! A file is 32-bit `words`, in text or binary. They form packets of a header and seven payload
//! words, and the packets of many units interleave. Each unit's payload is a run of `frames`, which
//! say when its eight slots were high; `intervals` joins those cycles up.
//!
//! Two bytes can stand for thousands of intervals, so nothing here collects its output.

mod frames;
mod intervals;
#[cfg(test)]
mod tests;
mod words;
mod zeros;

use std::collections::BTreeMap;
use std::io::{self, Read};

pub(crate) use frames::{Frame, Mode, Pulses, Start};
pub(crate) use intervals::{Ended, Intervals, slots};

use super::aie_events::{Module, Unit};
use crate::note::{COPY_AGAIN, Note};
use crate::parse::Head;
use crate::wording::{count, some_of};
use frames::{Decoder, Fault};

const PAYLOAD_WORDS: u8 = 7;

/// Other files are lists of hexadecimal words too, so the first packet must look the part: it
/// opens a segment, or another header follows it.
pub(crate) fn recognise(head: &Head) -> bool {
    let mut first = Vec::new();
    let Ok(reading) = words::read(&mut &head.bytes[..head.bytes.len().min(4096)], |word| first.push(word)) else {
        return false;
    };
    if is_all_zeros(head.bytes) && head.text.starts_with(['0']) && head.text.lines().all(|line| line.trim().len() != 1)
    {
        return true;
    }
    let first: Vec<u32> = first.into_iter().skip_while(|word| *word == 0).collect();
    let is_header = |at: usize| first.get(at).is_some_and(|&word| unit_of(word).is_some());
    reading.bad_lines <= 1
        && is_header(0)
        && (first.get(1).is_some_and(|&word| frames::is_start(word)) || (is_header(8) && is_header(16)))
}

/// Whether a file starts with a few packets' worth of words, and has nothing but zeros there.
pub(crate) fn is_all_zeros(mut head: &[u8]) -> bool {
    let (mut words, mut bits) = (0, 0);
    words::read(&mut head, |word| (words, bits) = (words + 1, bits | word)).is_ok() && words >= 32 && bits == 0
}

/// The unit that a word names, if the word can be a header. The type has three bits, and bit 19
/// is part of the row.
fn unit_of(word: u32) -> Option<Unit> {
    if word.count_ones().is_multiple_of(2) || word & 0x7000_8FE0 != 0 {
        return None;
    }
    let module = match (word >> 12) & 7 {
        0 => Module::Core,
        1 => Module::Memory,
        3 => Module::Memtile,
        // mlir-aie labels a shim 2, and XRT labels it 4.
        2 | 4 => Module::Shim,
        _ => return None,
    };
    Some(Unit { col: ((word >> 21) & 127) as i32, row: ((word >> 16) & 31) as i32, module })
}

/// One route out of the array. Its files are read in turn, since a unit's frames may go on from
/// one inference's file to the next.
#[derive(Default)]
pub(crate) struct Stream {
    decoders: Vec<(Unit, Decoder)>,
    positions: foldhash::HashMap<Unit, usize>,
    pub(crate) damage: Damage,
    /// The frames of any other unit are passed over.
    pub(crate) only: Option<Vec<Unit>>,
    assumes_start: bool,
    restores_zeros: bool,
}

/// What could not be decoded.
#[derive(Default)]
pub(crate) struct Damage {
    bad_lines: usize,
    stray_words: usize,
    restored_zeros: usize,
    short_packets: usize,
    units: BTreeMap<Fault, Vec<Unit>>,
}

#[derive(Clone, Copy)]
enum Expect {
    Header,
    /// A word was skipped, so the next header could be a payload word that passes by chance.
    KnownHeader,
    /// The header of an unknown unit is believed if a segment starts in its packet.
    Start(Unit),
    Payload {
        decoder: usize,
        left: u8,
    },
}

impl Stream {
    /// With the repairs that the start of its first file calls for. If that file is not the first that
    /// was written, its Start frames lie in a missing one.
    pub(crate) fn suited_to(head: &[u8], is_the_first: bool) -> Self {
        let (mut trial, mut has_start, mut has_zero) = (Self::default(), false, false);
        drop(trial.read(&mut &head[..], &mut |_, frame| has_start |= matches!(frame, Frame::Start(_))));
        drop(words::read(&mut &head[..], |word| has_zero |= word == 0));
        let restores_zeros = trial.damage.stray_words > 0 && !has_zero;
        Self { assumes_start: is_the_first && !has_start, restores_zeros, ..Self::default() }
    }

    pub(crate) fn read(&mut self, file: &mut dyn Read, sink: &mut impl FnMut(Unit, Frame)) -> io::Result<()> {
        self.decoders.iter_mut().for_each(|(_, decoder)| decoder.begin_file());
        let mut expect = Expect::Header;
        let (mut restorer, restores_zeros) = (zeros::Restorer::default(), self.restores_zeros);
        let mut take = |word| expect = self.take(word, expect, sink);
        let reading = match restores_zeros {
            true => words::read(file, |word| restorer.take(word, &mut take))?,
            false => words::read(file, &mut take)?,
        };
        restorer.finish(&mut take);
        self.damage.restored_zeros += restorer.restored;
        self.damage.bad_lines += reading.bad_lines;
        self.damage.short_packets += usize::from(reading.ends_in_a_word || matches!(expect, Expect::Payload { .. }));
        Ok(())
    }

    /// Whether anything read so far could not be decoded.
    pub(crate) fn is_damaged(&self) -> bool {
        let Damage { bad_lines, stray_words, restored_zeros, short_packets, units } = &self.damage;
        bad_lines + restored_zeros + stray_words + short_packets + units.len() > 0
            || self.decoders.iter().any(|(_, decoder)| !decoder.faults.is_empty())
    }

    /// Ends every open segment. What is read after this does not go on from what came before.
    pub(crate) fn end(&mut self, sink: &mut impl FnMut(Unit, Frame)) {
        self.positions.clear();
        self.assumes_start &= self.decoders.is_empty();
        for (unit, mut decoder) in self.decoders.drain(..) {
            decoder.end(&mut |frame| sink(unit, frame));
            decoder.faults.into_iter().for_each(|fault| self.damage.units.entry(fault).or_default().push(unit));
        }
    }

    fn take(&mut self, word: u32, expect: Expect, sink: &mut impl FnMut(Unit, Frame)) -> Expect {
        match expect {
            Expect::Payload { decoder, left } => {
                let (unit, frames) = &mut self.decoders[decoder];
                frames.take(word, &mut |frame| sink(*unit, frame));
                if left == 1 { Expect::Header } else { Expect::Payload { decoder, left: left - 1 } }
            }
            Expect::Start(unit) if frames::is_start(word) => {
                let packet = self.packet_of(unit);
                self.take(word, packet, sink)
            }
            Expect::Start(_) => {
                self.damage.stray_words += 1;
                self.take(word, Expect::KnownHeader, sink)
            }
            // Unused buffer, which more packets may follow.
            _ if word == 0 => expect,
            Expect::Header | Expect::KnownHeader => match unit_of(word) {
                Some(unit) if matches!(expect, Expect::Header) || self.positions.contains_key(&unit) => {
                    self.packet_of(unit)
                }
                Some(unit) => Expect::Start(unit),
                None => {
                    self.damage.stray_words += 1;
                    Expect::KnownHeader
                }
            },
        }
    }

    fn packet_of(&mut self, unit: Unit) -> Expect {
        let decoder = *self.positions.entry(unit).or_insert_with(|| {
            let is_wanted = self.only.as_ref().is_none_or(|units| units.contains(&unit));
            self.decoders.push((unit, if is_wanted { Decoder::new(self.assumes_start) } else { Decoder::deaf() }));
            self.decoders.len() - 1
        });
        Expect::Payload { decoder, left: PAYLOAD_WORDS }
    }
}

impl Damage {
    pub(crate) fn notes(&self) -> Vec<Note> {
        let mut notes = Vec::new();
        if self.bad_lines > 0 {
            notes.push(Note::error(
                "file_damaged",
                format!("{} held no hexadecimal word", count(self.bad_lines, "line")),
                COPY_AGAIN,
            ));
        }
        if self.stray_words > 0 {
            notes.push(Note::warning(
                "trace_words_skipped",
                format!("skipped {} where a packet header was due", count(self.stray_words, "word")),
                format!("if the script that saved it leaves out words of zero, save them all; else {COPY_AGAIN}"),
            ));
        }
        if self.restored_zeros > 0 {
            let restored = count(self.restored_zeros, "word");
            let message =
                format!("it was saved without its words of zero; vaisql put back {restored} that packets lacked");
            notes.push(Note::warning("trace_zeros_restored", message, "save the whole buffer, or strip only its end"));
        }
        if self.short_packets > 0 {
            let message = format!("decoded {} as far as the file goes", count(self.short_packets, "short last packet"));
            notes.push(Note::warning(
                "trace_short_packet",
                message,
                "aie_segments says how much of each unit's time is covered",
            ));
        }
        for (fault, units) in &self.units {
            let units = some_of(units);
            notes.push(match fault {
                Fault::ExecutionMode => Note::warning("trace_mode_skipped", format!("execution mode is not decoded, so this skips {units}"), "trace with any metric set but `execution`"),
                Fault::NoStart => Note::warning("trace_no_start", format!("frames that follow no Start frame have no time, and were skipped in {units}"), "include the files of the earlier inferences"),
                Fault::StartAssumed => Note::warning("trace_start_assumed", format!("there is no Start frame, so times count from the first event in {units}"), "lengths are exact; to line up units and layers, start the trace after its route is set up"),
                Fault::BadFrame => Note::warning("trace_bad_frame", format!("an unknown frame ends what can be decoded of {units}"), COPY_AGAIN),
                Fault::RepeatedSync => Note::warning("trace_sync_repeated", format!("a Repeat follows a Sync in {units}, which no real trace has shown; it was taken to repeat the Sync"), "check a long idle stretch against a time that you know"),
            });
        }
        notes
    }
}
