//! One unit's frames. No frame crosses a word, and bytes run from a word's most significant.
//!
//! | First byte | Bytes | Frame    | Bits after the tag (slot `s`, mask `m`, gap `g`, count `r`) |
//! |------------|-------|----------|---|
//! | `00..7F`   | 1     | Single   | `s`×3 `g`×4 |
//! | `80..9F`   | 2     | Single   | `s`×3 `g`×10 |
//! | `A0..BF`   | 3     | Single   | `s`×3 `g`×18 |
//! | `C0..CF`   | 2     | Multiple | `m`×8 `g`×4 |
//! | `D0..D3`   | 3     | Multiple | `m`×8 `g`×10 |
//! | `D4..D7`   | 4     | Multiple | `m`×8 `g`×18 |
//! | `C4..C7`   | 4     | EventPC, in event-PC mode only | `m`×8, 4 unused, program counter ×14 |
//! | `D8..DB`   | 2     | Repeat   | `r`×10 |
//! | `E0..EF`   | 1     | Repeat   | `r`×4 |
//! | `DC..DF`   | 4     | Stop     | 8 unused, `g`×18 |
//! | `F0..F7`   | 8     | Start    | overrun ×1, mode ×2, timer ×56 |
//! | `FE`, `FF` | 1     | Filler, Sync | |
//!
//! In an event frame, `g` cycles pass with every slot low, and then the slots are high for exactly
//! one cycle. A Repeat does the last frame again, gap included. A Sync is 2^18 cycles of nothing,
//! and a Stop is `g` more.

use std::collections::BTreeSet;

const SYNC_CYCLES: i64 = 1 << 18;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Frame {
    Start(Start),
    Pulses(Pulses),
    /// Cycles in which these slots were high at this program counter. It has no time.
    Pc {
        mask: u8,
        pc: u16,
        cycles: i64,
    },
    /// The segment ends, `length` cycles after its start. With no Stop frame it was cut short.
    End {
        length: i64,
        is_stopped: bool,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Start {
    /// The unit's own timer.
    pub(crate) timer: i64,
    pub(crate) mode: Mode,
    /// Events were lost just before.
    pub(crate) is_overrun: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    EventTime,
    EventPc,
}

/// The slots are high for one cycle, `count` times, `period` apart. Cycles count from the start.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pulses {
    pub(crate) mask: u8,
    pub(crate) first: i64,
    pub(crate) count: i64,
    pub(crate) period: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fault {
    ExecutionMode,
    NoStart,
    StartAssumed,
    BadFrame,
    RepeatedSync,
}

#[derive(Default)]
pub(super) struct Decoder {
    state: State,
    /// The last cycle accounted for.
    time: i64,
    last: Last,
    pub(super) faults: BTreeSet<Fault>,
}

#[derive(Default, Clone, Copy)]
enum State {
    #[default]
    Idle,
    /// No Start will come, so the first frame is taken to follow one.
    Unannounced,
    Stopped,
    /// Between the two words of a Start.
    Starting(Start),
    Running(Mode),
    /// In a grammar that we cannot follow, where any byte could pass for a Start.
    Lost,
    Deaf,
}

/// What a Repeat repeats.
#[derive(Default, Clone, Copy)]
enum Last {
    #[default]
    Nothing,
    Sync,
    Event {
        mask: u8,
        period: i64,
    },
    /// Held back until its Repeats are counted.
    Pc {
        mask: u8,
        pc: u16,
        cycles: i64,
    },
}

pub(super) fn is_start(word: u32) -> bool {
    word >> 27 == 0b11110
}

impl Decoder {
    pub(super) fn new(assumes_start: bool) -> Self {
        Self { state: if assumes_start { State::Unannounced } else { State::Idle }, ..Self::default() }
    }

    /// One that takes words and gives nothing.
    pub(super) fn deaf() -> Self {
        Self { state: State::Deaf, ..Self::default() }
    }

    /// A new file may open with a Start, whatever went before.
    pub(super) fn begin_file(&mut self) {
        if matches!(self.state, State::Lost) {
            self.state = State::Stopped;
        }
    }

    pub(super) fn end(&mut self, sink: &mut impl FnMut(Frame)) {
        self.close(false, State::Idle, sink);
    }

    pub(super) fn take(&mut self, word: u32, sink: &mut impl FnMut(Frame)) {
        match self.state {
            State::Lost | State::Deaf => {}
            State::Starting(start) => {
                (self.state, self.time, self.last) = (State::Running(start.mode), 0, Last::Nothing);
                sink(Frame::Start(Start { timer: start.timer << 32 | i64::from(word), ..start }));
            }
            _ if is_start(word) => {
                let start = |mode| {
                    State::Starting(Start { timer: i64::from(word & 0xFF_FFFF), mode, is_overrun: word >> 26 & 1 == 1 })
                };
                match word >> 24 & 3 {
                    0 => self.close(false, start(Mode::EventTime), sink),
                    1 => self.close(false, start(Mode::EventPc), sink),
                    2 => self.give_up(Fault::ExecutionMode, sink),
                    _ => self.give_up(Fault::BadFrame, sink),
                }
            }
            State::Running(mode) => self.take_frames(word, mode, sink),
            State::Unannounced if word != 0xFEFE_FEFE => {
                self.faults.insert(Fault::StartAssumed);
                self.state = State::Running(Mode::EventTime);
                sink(Frame::Start(Start { timer: 0, mode: Mode::EventTime, is_overrun: false }));
                self.take_frames(word, Mode::EventTime, sink);
            }
            State::Idle | State::Unannounced | State::Stopped => {
                let is_padding = word == 0xFEFE_FEFE || (word == 0 && matches!(self.state, State::Stopped));
                self.faults.extend((!is_padding).then_some(Fault::NoStart));
            }
        }
    }

    fn take_frames(&mut self, mut word: u32, mode: Mode, sink: &mut impl FnMut(Frame)) {
        let mut bytes_left = 4;
        while bytes_left > 0 {
            let tag = (word >> 24) as u8;
            // Nearly every frame of a dense trace is one of these two, which need no other test.
            if mode == Mode::EventTime && (tag < 0x80 || tag >> 4 == 0xE) {
                let (is_single, low) = (tag < 0x80, i64::from(tag & 15));
                if is_single {
                    self.last = Last::Event { mask: 1 << (tag >> 4), period: low + 1 };
                }
                self.repeat(if is_single { 1 } else { low }, sink);
                (word, bytes_left) = (word << 8, bytes_left - 1);
                continue;
            }
            let length = match (tag, mode) {
                (0xE0..=0xEF | 0xFE | 0xFF, _) | (0x00..=0x7F, Mode::EventTime) => 1,
                (0xD8..=0xDB, _) | (0x80..=0x9F | 0xC0..=0xCF, Mode::EventTime) => 2,
                (0xA0..=0xBF | 0xD0..=0xD3, Mode::EventTime) => 3,
                (0xDC..=0xDF, _) | (0xD4..=0xD7, Mode::EventTime) | (0xC4..=0xC7, Mode::EventPc) => 4,
                _ => u32::MAX,
            };
            if length > bytes_left {
                return self.give_up(Fault::BadFrame, sink);
            }
            let frame = word >> (32 - 8 * length);
            let low = |bits: u32| i64::from(frame & ((1 << bits) - 1));
            match (tag, mode) {
                (0xFE, _) | (0xFF, Mode::EventPc) => {}
                (0xFF, _) => (self.time, self.last) = (self.time + SYNC_CYCLES, Last::Sync),
                (0xE0..=0xEF, _) => self.repeat(low(4), sink),
                (0xD8..=0xDB, _) => self.repeat(low(10), sink),
                (0xDC..=0xDF, _) => {
                    self.time += low(18);
                    return self.close(true, State::Stopped, sink);
                }
                (_, Mode::EventPc) => {
                    self.replace_last(Last::Pc { mask: (frame >> 18) as u8, pc: low(14) as u16, cycles: 1 }, sink)
                }
                (_, Mode::EventTime) => {
                    let is_single = tag < 0xC0;
                    let gap_bits = [4, 10, 18][length as usize - if is_single { 1 } else { 2 }];
                    let mask = if is_single { 1 << (frame >> gap_bits & 7) } else { (frame >> gap_bits) as u8 };
                    self.last = Last::Event { mask, period: low(gap_bits) + 1 };
                    self.repeat(1, sink);
                }
            }
            (word, bytes_left) = (word.unbounded_shl(8 * length), bytes_left - length);
        }
    }

    #[inline(always)]
    fn repeat(&mut self, count: i64, sink: &mut impl FnMut(Frame)) {
        match &mut self.last {
            Last::Event { mask, period } if count > 0 => {
                sink(Frame::Pulses(Pulses { mask: *mask, first: self.time + *period, count, period: *period }));
                self.time += count * *period;
            }
            Last::Sync => {
                self.time += count * SYNC_CYCLES;
                self.faults.insert(Fault::RepeatedSync);
            }
            Last::Pc { cycles, .. } => *cycles += count,
            Last::Event { .. } | Last::Nothing => {}
        }
    }

    fn replace_last(&mut self, next: Last, sink: &mut impl FnMut(Frame)) {
        if let Last::Pc { mask, pc, cycles } = std::mem::replace(&mut self.last, next) {
            sink(Frame::Pc { mask, pc, cycles });
        }
    }

    fn give_up(&mut self, fault: Fault, sink: &mut impl FnMut(Frame)) {
        self.faults.insert(fault);
        self.close(false, State::Lost, sink);
    }

    fn close(&mut self, is_stopped: bool, next: State, sink: &mut impl FnMut(Frame)) {
        if let State::Running(_) = std::mem::replace(&mut self.state, next) {
            self.replace_last(Last::Nothing, sink);
            sink(Frame::End { length: self.time, is_stopped });
        }
    }
}
