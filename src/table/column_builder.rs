//! The values of one column, as rows are added and before they are written.

use indexmap::IndexSet;

#[derive(Default)]
pub(crate) struct ColumnBuilder {
    /// A word per value: a whole number, the bits of a fraction, or a text's place in `texts`.
    pub(crate) words: Vec<i64>,
    /// The rows that have no value.
    pub(crate) nulls: Vec<u32>,
    pub(crate) texts: Texts,
}

impl ColumnBuilder {
    pub(crate) fn rows(&self) -> usize {
        self.words.len() + self.nulls.len()
    }
}

/// Each text of a column once, in order of first use.
#[derive(Default)]
pub(crate) struct Texts {
    known: IndexSet<Box<str>, foldhash::fast::RandomState>,
    /// For each text, the one that came after it last time. Inferences repeat their layers in
    /// order, so that is nearly always the one that comes now, and it saves a hash.
    followers: Vec<usize>,
    last: usize,
    bytes: usize,
}

impl Texts {
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.known.iter().map(AsRef::as_ref)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline(always)]
    pub(super) fn place_of(&mut self, text: &str) -> usize {
        self.last = match self.followers.get(self.last) {
            Some(&likely) if *self.known[likely] == *text => likely,
            _ => self.look_up(text),
        };
        self.last
    }

    fn look_up(&mut self, text: &str) -> usize {
        let place = self.known.get_index_of(text).unwrap_or_else(|| {
            self.bytes += text.len();
            self.followers.push(self.known.len());
            self.known.insert_full(text.into()).0
        });
        self.followers[self.last] = place;
        place
    }
}
