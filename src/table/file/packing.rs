//! Two of the encodings that the Parquet format defines, in their simplest valid use.

const BLOCK: usize = 128;
const MINIBLOCK: usize = 32;

/// The encoding `RLE`: one run if the numbers are all the same, and else all of them packed.
/// Snappy finds the runs within.
pub(super) fn small_numbers(numbers: &[i64], width: u32, out: &mut Vec<u8>) {
    match numbers {
        [] => {}
        [first, ..] if are_equal(numbers) => run(numbers.len(), *first, width, out),
        _ => {
            let groups = numbers.len().div_ceil(8);
            unsigned(groups as u64 * 2 + 1, out);
            let end = out.len() + groups * width as usize;
            bits(numbers, width, out);
            out.resize(end, 0);
        }
    }
}

/// The same encoding for bits that are all set, but for those at some places.
pub(super) fn all_but(length: usize, clear: &[u32], out: &mut Vec<u8>) {
    unsigned(length.div_ceil(8) as u64 * 2 + 1, out);
    let start = out.len();
    out.resize(start + length / 8, u8::MAX);
    out.extend((!length.is_multiple_of(8)).then(|| (1 << (length % 8)) - 1));
    clear.iter().for_each(|&at| out[start + at as usize / 8] &= !(1 << (at % 8)));
}

/// Comparing slices takes many at a time.
pub(super) fn are_equal(numbers: &[i64]) -> bool {
    numbers.split_first().is_none_or(|(_, rest)| *rest == numbers[..rest.len()])
}

pub(super) fn run(length: usize, number: i64, width: u32, out: &mut Vec<u8>) {
    unsigned(length as u64 * 2, out);
    out.extend(&number.to_le_bytes()[..width.div_ceil(8) as usize]);
}

/// The encoding `DELTA_BINARY_PACKED`: in each block, how far each step is above the least.
/// Steps wrap around at the column's own size, to which `wrap` cuts them. Returns the most bits that a step took.
pub(super) fn deltas(numbers: &[i64], wrap: impl Fn(i64) -> i64, out: &mut Vec<u8>) -> u8 {
    let (mut widest, mut padded) = (0, [0; BLOCK]);
    [BLOCK, BLOCK / MINIBLOCK, numbers.len()].into_iter().for_each(|count| unsigned(count as u64, out));
    let (first, rest) = numbers.split_first().unwrap_or((&0, &[]));
    signed(*first, out);
    for (block, before) in rest.chunks(BLOCK).zip(numbers.chunks(BLOCK)) {
        // Most columns hold one value for long stretches.
        if block == &before[..block.len()] {
            out.extend([0; 1 + BLOCK / MINIBLOCK]);
            continue;
        }
        let mut least = i64::MAX;
        for (step, (to, from)) in padded.iter_mut().zip(block.iter().zip(before)) {
            *step = wrap(to.wrapping_sub(*from));
            least = least.min(*step);
        }
        padded[..block.len()].iter_mut().for_each(|step| *step = step.wrapping_sub(least));
        padded[block.len()..].fill(0);
        signed(least, out);
        let miniblocks = padded.as_chunks::<MINIBLOCK>().0.iter();
        let widths = miniblocks.clone().map(|steps| width(steps.iter().fold(0, |all, step| all | step)));
        let at = out.len();
        out.extend(widths.map(|width| width as u8));
        widest = out[at..].iter().copied().fold(widest, u8::max);
        miniblocks.zip(at..).for_each(|(steps, at)| bits(steps, out[at].into(), out));
    }
    widest
}

/// The bits that a number needs, taken as unsigned.
pub(super) fn width(number: i64) -> u32 {
    i64::BITS - number.leading_zeros()
}

/// Each number in `width` bits, from the lowest bit of the first byte on.
pub(super) fn bits(numbers: &[i64], width: u32, out: &mut Vec<u8>) {
    if width == 0 {
        return;
    }
    // Eight at a time fill whole bytes, with no test in between.
    let (eights, numbers) = if width <= 8 { numbers.as_chunks::<8>() } else { (&[][..], numbers) };
    for eight in eights {
        let end = out.len() + width as usize;
        out.extend(eight.iter().rfold(0, |word: u64, &number| word << width | number as u64).to_le_bytes());
        out.truncate(end);
    }
    let (mut word, mut used) = (0_u64, 0);
    for &number in numbers {
        word |= (number as u64) << used;
        used += width;
        if used >= 64 {
            out.extend(word.to_le_bytes());
            used -= 64;
            word = (number as u64).unbounded_shr(width - used);
        }
    }
    out.extend(&word.to_le_bytes()[..used.div_ceil(8) as usize]);
}

/// Seven bits to a byte, whose top bit says that more follow.
fn unsigned(mut number: u64, out: &mut Vec<u8>) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// The sign goes in the lowest bit.
fn signed(number: i64, out: &mut Vec<u8>) {
    unsigned(((number << 1) ^ (number >> 63)) as u64, out);
}
