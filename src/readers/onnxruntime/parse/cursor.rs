//! The pieces of a record that is exactly as the runtime writes it. Each gives `None` for anything else.

use memchr::memchr;

use crate::parse::json::leading_digits;

/// What is left of the text.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub(super) fn after(&mut self, expected: impl AsRef<[u8]>) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(expected.as_ref())?;
        Some(self)
    }

    #[inline(always)]
    pub(super) fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.0.split_off(..length)
    }

    /// What has been passed since it was `earlier`.
    #[inline(always)]
    pub(super) fn since(&self, earlier: Self) -> &'a [u8] {
        &earlier.0[..earlier.0.len() - self.0.len()]
    }

    /// The rest of a string with no escape, and past its closing quote.
    #[inline(always)]
    pub(super) fn text(&mut self) -> Option<&'a str> {
        let text = self.take(memchr(b'"', self.0)?)?;
        // With no early exit, the compiler checks a whole vector of bytes at a time.
        let is_plain = text.iter().fold(true, |is_plain, &byte| is_plain & (byte >= b' ') & (byte != b'\\'));
        self.after("\"").and_then(|_| str::from_utf8(text).ok()).filter(|_| is_plain)
    }

    /// A whole number of up to 18 digits, which cannot overflow, with no leading zero.
    #[inline(always)]
    pub(super) fn number(&mut self) -> Option<i64> {
        let is_negative = self.after("-").is_some();
        let (mut length, mut number) = self.0.first_chunk().map_or((0, 0), leading_digits);
        while let Some(digit @ b'0'..=b'9') = self.0.get(length).filter(|_| length < 18) {
            (length, number) = (length + 1, number * 10 + i64::from(digit - b'0'));
        }
        let has_needless_zero = (*self.take(length)?.first()? == b'0') & ((length > 1) | is_negative);
        (!has_needless_zero).then_some(if is_negative { -number } else { number })
    }

    /// A string of digits, and past its closing quote.
    #[inline(always)]
    pub(super) fn id(&mut self) -> Option<&'a [u8]> {
        let id = self.take(self.0.iter().position(|byte| !byte.is_ascii_digit())?)?;
        self.after("\"").map(|_| id)
    }

    /// A number as it is written.
    #[inline(always)]
    pub(super) fn digits(&mut self) -> Option<&'a [u8]> {
        let start = *self;
        self.number().map(|_| self.since(start))
    }

    #[inline(always)]
    pub(super) fn quoted_number(&mut self) -> Option<i64> {
        let number = self.after("\"")?.number()?;
        self.after("\"").map(|_| number)
    }

    /// `[]`, or a list up to the first `}]`.
    pub(super) fn shapes(&mut self) -> Option<&'a str> {
        let bytes = self.0.starts_with(b"[").then_some(self.0)?;
        let closing = || memchr::memchr_iter(b'}', bytes).find(|&at| bytes.get(at + 1) == Some(&b']'));
        str::from_utf8(self.take(if bytes.starts_with(b"[]") { 2 } else { closing()? + 2 })?).ok()
    }
}
