//! The six column types of the store, chosen because DuckDB, pandas, Spark and Hyper all accept them.

use arrow::datatypes::{DataType, TimeUnit};
use chrono::{DateTime, Utc};

use super::ColumnBuilder;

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
            None => column.push(None),
        }
    }
}
