//! The six column types of the store, chosen because every Parquet reader we tried accepts them.

use std::sync::Arc;

use arrow::array::{
    ArrayBuilder, ArrayRef, BooleanBuilder, Float64Builder, Int32Builder, Int64Builder, StringBuilder,
    TimestampMicrosecondBuilder,
};
use arrow::datatypes::{DataType, TimeUnit};
use chrono::{DateTime, Utc};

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

pub(crate) enum ColumnBuilder {
    Int32(Int32Builder),
    Int64(Int64Builder),
    Float64(Float64Builder),
    Boolean(BooleanBuilder),
    Text(StringBuilder),
    Timestamp(TimestampMicrosecondBuilder),
}

/// Runs the same code on whichever builder a column has.
macro_rules! with_builder {
    ($column:expr, $builder:ident => $action:expr) => {
        match $column {
            ColumnBuilder::Int32($builder) => $action,
            ColumnBuilder::Int64($builder) => $action,
            ColumnBuilder::Float64($builder) => $action,
            ColumnBuilder::Boolean($builder) => $action,
            ColumnBuilder::Text($builder) => $action,
            ColumnBuilder::Timestamp($builder) => $action,
        }
    };
}

impl ColumnBuilder {
    pub(crate) fn new(kind: Kind) -> Self {
        match kind {
            Kind::Int32 => Self::Int32(Int32Builder::new()),
            Kind::Int64 => Self::Int64(Int64Builder::new()),
            Kind::Float64 => Self::Float64(Float64Builder::new()),
            Kind::Boolean => Self::Boolean(BooleanBuilder::new()),
            Kind::Text => Self::Text(StringBuilder::new()),
            Kind::Timestamp => Self::Timestamp(TimestampMicrosecondBuilder::new().with_data_type(kind.data_type())),
        }
    }

    /// Bytes of text held so far. Numbers count as nothing, since the row count bounds them.
    pub(crate) fn text_bytes(&self) -> usize {
        if let Self::Text(builder) = self { builder.values_slice().len() } else { 0 }
    }

    /// Takes the values appended so far, and leaves the builder empty, with room for as many.
    pub(crate) fn finish(&mut self) -> ArrayRef {
        let next = match self {
            Self::Int32(builder) => Self::Int32(Int32Builder::with_capacity(builder.len())),
            Self::Int64(builder) => Self::Int64(Int64Builder::with_capacity(builder.len())),
            Self::Text(builder) => {
                Self::Text(StringBuilder::with_capacity(builder.len(), builder.values_slice().len()))
            }
            _ => return with_builder!(self, builder => Arc::new(builder.finish())),
        };
        with_builder!(&mut std::mem::replace(self, next), builder => Arc::new(builder.finish()))
    }
}

/// A Rust type that a row struct may hold.
pub(crate) trait Cell {
    const KIND: Kind;

    fn append_to(&self, column: &mut ColumnBuilder);
}

macro_rules! cell {
    ($rust:ty, $kind:ident, $value:ident => $stored:expr) => {
        impl Cell for $rust {
            const KIND: Kind = Kind::$kind;

            #[inline(always)]
            fn append_to(&self, column: &mut ColumnBuilder) {
                let ($value, ColumnBuilder::$kind(builder)) = (*self, column) else {
                    unreachable!("a column's builder is made from its cell's kind");
                };
                builder.append_value($stored);
            }
        }
    };
}

cell!(i32, Int32, value => value);
cell!(i64, Int64, value => value);
cell!(f64, Float64, value => value);
cell!(bool, Boolean, value => value);
cell!(&str, Text, value => value);
cell!(DateTime<Utc>, Timestamp, value => value.timestamp_micros());

impl<T: Cell> Cell for Option<T> {
    const KIND: Kind = T::KIND;

    #[inline(always)]
    fn append_to(&self, column: &mut ColumnBuilder) {
        match self {
            Some(value) => value.append_to(column),
            None => with_builder!(column, builder => builder.append_null()),
        }
    }
}
