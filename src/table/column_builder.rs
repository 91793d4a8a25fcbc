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

    #[inline(always)]
    pub(super) fn push(&mut self, word: Option<i64>) {
        match word {
            Some(word) => self.words.push(word),
            None => self.nulls.push(self.rows() as u32),
        }
    }

    /// The words from `start` on are positions in `texts`, and become places in its own.
    pub(super) fn take_texts(&mut self, start: usize, texts: &[&str]) {
        for same in self.words[start..].chunk_by_mut(|a, b| a == b) {
            same.fill(self.texts.place_of(texts[same[0] as usize]) as i64);
        }
    }

    /// By row.
    pub(super) fn take_values(&mut self) -> Vec<Option<i64>> {
        let (rows, mut words) = (self.rows() as u32, self.words.drain(..));
        let mut nulls = self.nulls.drain(..).peekable();
        (0..rows).map(|row| nulls.next_if_eq(&row).map_or_else(|| words.next(), |_| None)).collect()
    }

    /// Adds the value at each of the places.
    pub(super) fn extend_from(&mut self, values: &[Option<i64>], places: &[u32]) {
        let first = self.rows() as u32;
        match (values.iter().all(|value| *value == values[0]), values[0]) {
            (true, Some(word)) => self.words.resize(self.words.len() + places.len(), word),
            (true, None) => self.nulls.extend(first..first + places.len() as u32),
            (false, _) if !values.contains(&None) => {
                self.words.extend(places.iter().map(|&place| values[place as usize].unwrap_or_default()));
            }
            (false, _) => {
                let mut end = self.words.len();
                self.words.resize(end + places.len(), 0);
                let words = &mut self.words[..];
                for (row, &place) in (first..).zip(places) {
                    match values[place as usize] {
                        Some(word) => (words[end], end) = (word, end + 1),
                        None => self.nulls.push(row),
                    }
                }
                self.words.truncate(end);
            }
        }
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
