//! A query's result, and its cells as plain values.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, RecordBatch, StringArray};
use arrow::compute::{cast, concat_batches};
use arrow::datatypes::{DataType, Field, Float64Type, Schema, SchemaRef};
use arrow::error::ArrowError;
use arrow::util::display::{ArrayFormatter, FormatOptions};
use datafusion::execution::SendableRecordBatchStream;
use futures::TryStreamExt;

use super::Engine;
use crate::error::{Error, Result};
use crate::store::Snapshot;

/// Batches of rows, computed as they are asked for. Nothing is published until it is dropped.
pub(crate) struct Rows<'a> {
    schema: SchemaRef,
    batches: Box<dyn Iterator<Item = Result<RecordBatch>> + 'a>,
}

/// Rows in memory, which can be read again and again.
#[derive(Debug, Clone)]
pub(crate) struct Kept {
    pub(crate) schema: SchemaRef,
    pub(crate) batches: Vec<RecordBatch>,
}

impl Kept {
    pub(crate) fn rows(&self) -> Rows<'static> {
        Rows::from_batches(self.schema.clone(), self.batches.clone())
    }

    /// The rows of like queries, whatever each knows about NULLs.
    pub(crate) fn joined(parts: &[Self]) -> Result<Self> {
        let schema = parts.first().map_or_else(|| Schema::empty().into(), |first| nullable(&first.schema));
        let batches = parts
            .iter()
            .flat_map(|part| &part.batches)
            .filter(|it| it.num_columns() > 0)
            .map(|it| RecordBatch::try_new(schema.clone(), it.columns().to_vec()));
        Ok(Self { batches: batches.collect::<Result<_, _>>().map_err(unprintable)?, schema })
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value {
    Null,
    Integer(i128),
    Float(f64),
    /// Text that may come from a capture.
    Text(String),
    /// A truth value, a time or a decimal, as Arrow writes it.
    Other(String),
}

impl<'a> Rows<'a> {
    pub(super) fn new(engine: &'a Engine, mut stream: SendableRecordBatchStream, snapshot: Snapshot) -> Self {
        let schema = stream.schema();
        let next = move || {
            let _held = &snapshot;
            engine.wait_for(stream.try_next(), "").transpose()
        };
        Self { schema, batches: Box::new(std::iter::from_fn(next)) }
    }

    pub(crate) fn from_batches(schema: SchemaRef, batches: Vec<RecordBatch>) -> Self {
        Self { schema, batches: Box::new(batches.into_iter().map(Ok)) }
    }

    pub(crate) fn of_texts<const N: usize>(columns: [&str; N], rows: &[[String; N]]) -> Result<Self> {
        let column = |at: usize| Arc::new(StringArray::from_iter_values(rows.iter().map(|row| &row[at]))) as ArrayRef;
        let batch = RecordBatch::try_from_iter(columns.into_iter().zip((0..N).map(column))).map_err(unprintable)?;
        Ok(Self::from_batches(batch.schema(), vec![batch]))
    }

    pub(crate) fn schema(&self) -> SchemaRef {
        self.schema.clone()
    }

    pub(crate) fn column_names(&self) -> Vec<String> {
        self.schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    /// Runs the query to its end, and holds the rows in memory.
    pub(crate) fn keep(self) -> Result<Kept> {
        Ok(Kept { schema: self.schema(), batches: self.collect::<Result<_>>()? })
    }

    /// The same as one batch.
    pub(crate) fn into_batch(self) -> Result<RecordBatch> {
        let (schema, batches) = (nullable(&self.schema), self.collect::<Result<Vec<_>>>()?);
        concat_batches(&schema, &batches).map_err(|cause| {
            Error::new("the result is too large for one batch").found(cause.to_string()).help("ask for fewer rows")
        })
    }

    /// Only the first `limit` rows.
    pub(crate) fn first(self, limit: usize) -> Self {
        let batches = self.batches.scan(limit, |left, batch| {
            (*left > 0).then(|| {
                batch
                    .map(|batch| batch.slice(0, batch.num_rows().min(*left)))
                    .inspect(|batch| *left -= batch.num_rows())
            })
        });
        Self { schema: self.schema, batches: Box::new(batches) }
    }

    /// One list of values per row.
    pub(crate) fn values(self) -> impl Iterator<Item = Result<Vec<Value>>> + 'a {
        self.flat_map(|batch| match batch.and_then(|batch| transpose(&batch).map_err(unprintable)) {
            Ok(rows) => rows.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        })
    }
}

impl Iterator for Rows<'_> {
    type Item = Result<RecordBatch>;

    fn next(&mut self) -> Option<Self::Item> {
        self.batches.next()
    }
}

impl Value {
    pub(crate) fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Integer(n) => Some(*n as f64),
            Self::Float(n) => Some(*n),
            _ => None,
        }
    }

    /// The exact text. NULL is empty.
    pub(crate) fn to_text(&self) -> String {
        match self {
            Self::Null => String::new(),
            Self::Integer(n) => n.to_string(),
            Self::Float(n) => format!("{n:?}"),
            Self::Text(text) | Self::Other(text) => text.clone(),
        }
    }
}

pub(super) fn nullable(schema: &Schema) -> SchemaRef {
    Arc::new(Schema::new(
        schema
            .fields()
            .iter()
            .map(|field| Field::new(field.name(), field.data_type().clone(), true))
            .collect::<Vec<_>>(),
    ))
}

fn unprintable(cause: ArrowError) -> Error {
    Error::new("the result cannot be shown").found(cause.to_string()).help("cast the column to text or a number")
}

fn transpose(batch: &RecordBatch) -> Result<Vec<Vec<Value>>, ArrowError> {
    let mut rows = vec![Vec::with_capacity(batch.num_columns()); batch.num_rows()];
    for column in batch.columns() {
        let (kind, nulls) = (column.data_type(), column.logical_nulls());
        let floats = kind.is_floating().then(|| cast(column, &DataType::Float64)).transpose()?;
        let formatter = ArrayFormatter::try_new(column, &FormatOptions::new().with_null("NULL"))?;
        for (at, row) in rows.iter_mut().enumerate() {
            row.push(if nulls.as_ref().is_some_and(|nulls| nulls.is_null(at)) {
                Value::Null
            } else if let Some(floats) = &floats {
                Value::Float(floats.as_primitive::<Float64Type>().value(at))
            } else {
                let text = formatter.value(at).try_to_string()?;
                match text.parse() {
                    Ok(n) if kind.is_integer() => Value::Integer(n),
                    _ if kind.is_numeric() || kind.is_temporal() || *kind == DataType::Boolean => Value::Other(text),
                    _ => Value::Text(text),
                }
            });
        }
    }
    Ok(rows)
}
