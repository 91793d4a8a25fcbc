//! Some scripts save only the words that are not zero. That strips the unused buffer, and also any zero
//! inside a packet, which then takes the next packet's header for its last word.

use std::collections::VecDeque;

use super::{frames, unit_of};

const PACKET: usize = 8;
const MOST_LOST: usize = 3;

/// Puts such words back, where the next two headers show that a packet is short.
#[derive(Default)]
pub(super) struct Restorer {
    ahead: VecDeque<u32>,
    pub(super) restored: usize,
}

impl Restorer {
    pub(super) fn take(&mut self, word: u32, pass_on: &mut impl FnMut(u32)) {
        self.ahead.push_back(word);
        if self.ahead.len() > 2 * PACKET {
            self.pass_one(pass_on);
        }
    }

    pub(super) fn finish(&mut self, pass_on: &mut impl FnMut(u32)) {
        while !self.ahead.is_empty() {
            self.pass_one(pass_on);
        }
    }

    /// A packet, or a word that starts none.
    fn pass_one(&mut self, pass_on: &mut impl FnMut(u32)) {
        let is_header = |at: usize| self.ahead.get(at).is_some_and(|&word| unit_of(word).is_some());
        let is_bound = |at: usize| is_header(at) || at == self.ahead.len();
        let is_short_by = |lost: &usize| is_header(PACKET - lost) && is_bound(2 * PACKET - lost);
        let length = if is_header(0) { PACKET } else { 1 };
        if let Some(lost) = (1..=MOST_LOST).find(is_short_by).filter(|_| is_header(0) && !is_bound(PACKET)) {
            // A timer that starts from zero is the likeliest. Else the zeros were a few cycles of slot 0.
            let start = (1..PACKET - lost).find(|&at| frames::is_start(self.ahead[at]));
            (0..lost).for_each(|_| self.ahead.insert(start.map_or(PACKET - lost, |at| at + 1), 0));
            self.restored += lost;
        }
        self.ahead.drain(..length.min(self.ahead.len())).for_each(pass_on);
    }
}
