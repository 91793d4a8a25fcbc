//! The usual keys of an event's arguments. They come in no order, so a search would mislead the
//! processor at every step.

use super::table::NUMBER_KEYS;

pub(super) const THREAD_STATS: &str = "thread_scheduling_stats";
pub(super) const COUNT: usize = NUMBER_KEYS.len() + OTHERS.len();

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Key {
    /// Its place in `Detail::numbers`.
    Number(u8),
    Index,
    Operator,
    Provider,
    Inputs,
    Outputs,
    ThreadStats,
}

const OTHERS: [(&str, Key); 7] = [
    ("node_index", Key::Index),
    ("graph_index", Key::Index),
    ("op_name", Key::Operator),
    ("provider", Key::Provider),
    ("input_type_shape", Key::Inputs),
    ("output_type_shape", Key::Outputs),
    (THREAD_STATS, Key::ThreadStats),
];

pub(super) static ALL: [(&str, Key); COUNT] = {
    let (mut all, mut at) = ([("", Key::Index); COUNT], 0);
    while at < COUNT {
        all[at] = if at < NUMBER_KEYS.len() {
            (NUMBER_KEYS[at], Key::Number(at as u8))
        } else {
            OTHERS[at - NUMBER_KEYS.len()]
        };
        at += 1;
    }
    all
};

/// A factor that gives each key a slot of its own, and the place in `ALL` by slot.
const SLOTS: (u64, [u8; 256]) = {
    let mut factor = 0x9E37_79B9_7F4A_7C15_u64;
    'next: loop {
        factor = factor.wrapping_mul(factor | 1).wrapping_add(2);
        let (mut places, mut at) = ([COUNT as u8; 256], 0);
        while at < 2 * COUNT {
            let (place, mut written) = (at / 2, [b'"'; 40]);
            let (name, after_it) = written.split_at_mut(1).1.split_at_mut(ALL[place].0.len());
            name.copy_from_slice(ALL[place].0.as_bytes());
            after_it.split_at_mut(4).0.copy_from_slice(b"\" : ");
            // After a short key, this byte is part of the value.
            if name.len() < 11 {
                written[15] = at as u8;
            }
            let slot = slot_of(&written, factor);
            if places[slot] != COUNT as u8 && places[slot] != place as u8 {
                continue 'next;
            }
            (places[slot], at) = (place as u8, at + 1);
        }
        break (factor, places);
    }
};

/// The place in `ALL` of the only key that the text may start with, at its opening quote. `COUNT` if there is none.
#[inline(always)]
pub(super) fn place_of(text: &[u8]) -> usize {
    static PLACES: [u8; 256] = SLOTS.1;
    PLACES[slot_of(text, SLOTS.0)].into()
}

/// Tells keys apart by bytes at fixed places, so that their end need not be found first. Only
/// `mem_arena_held_delta` needs the last of them.
#[inline(always)]
const fn slot_of(text: &[u8], factor: u64) -> usize {
    let Some(&[_, _, _, _, _, ref middle @ .., _, _, last]) = text.first_chunk::<16>() else { return 0 };
    (u64::from_le_bytes(*middle).wrapping_mul(factor) >> 57) as usize * 2 + (last & 1) as usize
}
