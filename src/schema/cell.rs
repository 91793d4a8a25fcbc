//! The six column types of the store, chosen because every Parquet reader we tried accepts them.

use arrow::datatypes::{DataType, TimeUnit};
use chrono::{DateTime, Utc};
use indexmap::IndexSet;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Int32,
    Int64,
    Float64,
    Boolean,
    Text,
    Timestamp,
}

impl Kind {
    pub(crate) fn data_type(self) -> DataType {
        match self {
            Self::Int32 => DataType::Int32,
            Self::Int64 => DataType::Int64,
            Self::Float64 => DataType::Float64,
            Self::Boolean => DataType::Boolean,
            Self::Text => DataType::Utf8,
            Self::Timestamp => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
        }
    }
}

/// The values of one column, as rows are added.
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
    fn place_of(&mut self, text: &str) -> usize {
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

/// A Rust type that a row struct may hold.
pub(crate) trait Cell {
    const KIND: Kind;

    fn append_to(&self, column: &mut ColumnBuilder);
}

macro_rules! cell {
    ($rust:ty, $kind:ident, ($value:ident, $texts:pat) => $word:expr) => {
        impl Cell for $rust {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn append_to(&self, column: &mut ColumnBuilder) {
                let ($value, $texts) = (*self, &mut column.texts);
                column.words.push($word);
            }
        }
    };
}

cell!(i32, Int32, (value, _) => value.into());
cell!(i64, Int64, (value, _) => value);
cell!(f64, Float64, (value, _) => value.to_bits() as i64);
cell!(bool, Boolean, (value, _) => value.into());
cell!(&str, Text, (value, texts) => texts.place_of(value) as i64);
cell!(DateTime<Utc>, Timestamp, (value, _) => value.timestamp_micros());

impl<T: Cell> Cell for Option<T> {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn append_to(&self, column: &mut ColumnBuilder) {
        match self {
            Some(value) => value.append_to(column),
            None => column.nulls.push(column.rows() as u32),
        }
    }
}
