//! The start of a file, by which its format is recognised.

use std::borrow::Cow;

/// How much of a file is looked at to recognise it.
pub(crate) const HEAD_BYTES: u64 = 32 << 10;

/// The start of a file.
pub(crate) struct Head<'a> {
    pub(crate) bytes: &'a [u8],
    pub(crate) text: Cow<'a, str>,
}

impl<'a> Head<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, text: String::from_utf8_lossy(bytes) }
    }

    pub(crate) fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    pub(crate) fn is_lfs_pointer(&self) -> bool {
        self.text.starts_with("version https://git-lfs.github.com/spec/")
    }

    pub(crate) fn is_zip(&self) -> bool {
        self.text.starts_with("PK\x03\x04")
    }

    /// The kind of archive that this is, if it is one that is not read.
    pub(crate) fn packing(&self) -> Option<&'static str> {
        let marks: [(usize, &[u8], _); 6] = [
            (257, b"ustar", "tar"),
            (0, b"7z\xbc\xaf\x27\x1c", "7z"),
            (0, b"\xfd7zXZ\0", "xz"),
            (4, b"1AY&SY", "bzip2"),
            (0, b"\x28\xb5\x2f\xfd", "zstd"),
            (0, b"Rar!\x1a\x07", "RAR"),
        ];
        let has = |(at, mark, _): &(usize, &[u8], _)| self.bytes.get(*at..).is_some_and(|rest| rest.starts_with(mark));
        marks.into_iter().find(has).map(|(.., kind)| kind)
    }

    /// Whether this is JSON in which an object has the key. Scripts that mention it do not count.
    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.values_of(key).next().is_some()
    }

    /// Whether this is JSON in which the key has the text value.
    pub(crate) fn has_pair(&self, key: &str, value: &str) -> bool {
        let quoted = format!("\"{value}\"");
        self.values_of(key).any(|rest| rest.starts_with(&quoted))
    }

    /// The text from each value of the key onwards.
    pub(crate) fn values_of(&self, key: &str) -> impl Iterator<Item = &str> {
        let is_json = self.text.trim_start().starts_with(['{', '[']);
        let text = if is_json { self.text.as_ref() } else { "" };
        let quoted = format!("\"{key}\"");
        let ends: Vec<usize> = text.match_indices(&quoted).map(|(at, _)| at + quoted.len()).collect();
        ends.into_iter().filter_map(move |end| Some(text[end..].trim_start().strip_prefix(':')?.trim_start()))
    }
}
