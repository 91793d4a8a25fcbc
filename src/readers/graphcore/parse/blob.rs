//! Lists of numbers in blobs. Neither encoding is documented; both were worked out from the data.

/// Seven bits a byte, the most significant first, with the top bit set in a number's last byte.
/// This is not LEB128.
pub(super) fn numbers(blob: &[u8]) -> impl Iterator<Item = i64> {
    let number =
        |bytes: &[u8]| bytes.iter().fold(0_i64, |number, byte| number.saturating_mul(128) | i64::from(byte & 0x7f));
    blob.split_inclusive(|byte| byte & 0x80 != 0).map(number)
}

/// The sum of a run-length coded list. A header holds a count and, in its lowest bit, whether that
/// many values follow, or one value to repeat.
pub(super) fn sum_of_runs(blob: &[u8]) -> i64 {
    let (mut numbers, mut sum) = (numbers(blob), 0_i64);
    while let Some(header) = numbers.next() {
        let count = header >> 1;
        sum = sum.saturating_add(if header & 1 == 1 {
            numbers.by_ref().take(count as usize).fold(0, i64::saturating_add)
        } else {
            numbers.next().unwrap_or(0).saturating_mul(count)
        });
    }
    sum
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_encodings_decode() {
        assert_eq!(super::numbers(&[0x85, 0x02, 0xac, 0x80]).collect::<Vec<_>>(), [5, 300, 0]);
        // One 7, and then four of 2.
        assert_eq!(super::sum_of_runs(&[0x83, 0x87, 0x88, 0x82]), 15);
    }
}
