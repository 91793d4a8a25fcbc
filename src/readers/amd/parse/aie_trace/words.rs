//! The 32-bit words of a trace file: one per line in hexadecimal, with `0x` (XRT) or as eight
//! digits (mlir-aie), or raw and little-endian.

use std::io::{self, BufRead, BufReader, Read};

/// Stands in for a line that is no word. It is neither a header nor a frame, so the packets keep
/// their places and the unit that owns it stops there.
const LOST: u32 = 0xF8F8_F8F8;
const LINE_LIMIT: u64 = 64;

#[derive(Default)]
pub(super) struct Reading {
    pub(super) bad_lines: usize,
    /// The file is cut in the middle of a word.
    pub(super) ends_in_a_word: bool,
}

pub(super) fn read(file: &mut dyn Read, take: impl FnMut(u32)) -> io::Result<Reading> {
    let mut first = Vec::new();
    file.take(8).read_to_end(&mut first)?;
    // A header's reserved bits, and a word of zeros, always make a byte that is not text.
    let is_text = first.iter().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace());
    let mut file = BufReader::with_capacity(1 << 16, first.as_slice().chain(file));
    if is_text { read_text(&mut file, take) } else { read_binary(&mut file, take) }
}

fn read_binary(file: &mut impl BufRead, mut take: impl FnMut(u32)) -> io::Result<Reading> {
    let mut block = Vec::new();
    loop {
        block.clear();
        file.take(1 << 16).read_to_end(&mut block)?;
        let (words, rest) = block.as_chunks();
        words.iter().for_each(|word| take(u32::from_le_bytes(*word)));
        if block.len() < 1 << 16 {
            return Ok(Reading { bad_lines: 0, ends_in_a_word: !rest.is_empty() });
        }
    }
}

fn read_text(file: &mut impl BufRead, mut take: impl FnMut(u32)) -> io::Result<Reading> {
    let (mut reading, mut line) = (Reading::default(), Vec::new());
    loop {
        let taken = take_plain_lines(file.fill_buf()?, &mut take);
        file.consume(taken);
        line.clear();
        if file.take(LINE_LIMIT).read_until(b'\n', &mut line)? == 0 {
            return Ok(reading);
        }
        let is_last = !line.ends_with(b"\n") && file.skip_until(b'\n')? == 0;
        let text = line.trim_ascii();
        let digits = text.strip_prefix(b"0x").or_else(|| text.strip_prefix(b"0X"));
        // A final newline may be absent, but then a word that should be padded must be whole.
        if is_last && !text.is_empty() && digits.map_or(text.len() < 8, <[u8]>::is_empty) {
            reading.ends_in_a_word = true;
        } else if !text.is_empty() {
            let word = hexadecimal(digits.unwrap_or(text));
            reading.bad_lines += usize::from(word.is_none());
            take(word.unwrap_or(LOST));
        }
    }
}

/// Takes lines for as long as each is a whole word and nothing else. Returns their length.
fn take_plain_lines(bytes: &[u8], take: &mut impl FnMut(u32)) -> usize {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', bytes) {
        let line = &bytes[start..end];
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        let Some(word) = hexadecimal(line.strip_prefix(b"0x").unwrap_or(line)) else { break };
        take(word);
        start = end + 1;
    }
    start
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    (1..=8).contains(&digits.len()).then_some(())?;
    // Digits and letters come in no order, so a table beats a branch.
    const VALUES: [u8; 256] = {
        let (mut values, mut byte) = ([u8::MAX; 256], 0);
        while byte < 256 {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value as u8;
            }
            byte += 1;
        }
        values
    };
    let values = digits.iter().map(|&digit| u32::from(VALUES[usize::from(digit)]));
    let (word, all_bits) = values.fold((0, 0), |(word, all_bits), value| (word << 4 | value, all_bits | value));
    (all_bits < 16).then_some(word)
}
