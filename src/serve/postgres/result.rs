//! The rows of a query that have yet to be sent.

use std::collections::VecDeque;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, RecordBatchOptions, StringArray};
use arrow::compute::cast;
use arrow::datatypes::{DataType, Field, FieldRef, Schema, SchemaRef};
use datafusion::execution::memory_pool::MemoryReservation;
use datafusion_postgres::arrow_pg::datatypes::arrow_schema_to_pg_fields;
use datafusion_postgres::pgwire::api::Type;
use datafusion_postgres::pgwire::api::portal::Format;
use datafusion_postgres::pgwire::api::results::FieldInfo;
use datafusion_postgres::pgwire::error::PgWireResult;

use super::{failure, unsupported};
use crate::error::Error;
use crate::serve::confined::{Answer, OID_ARRAY_KEY};

pub(super) struct Pending {
    pub(super) schema: SchemaRef,
    batches: VecDeque<RecordBatch>,
    /// Shared with the parts that are taken from it.
    memory: Option<Arc<MemoryReservation>>,
}

pub(super) fn fields(schema: &Schema, format: &Format) -> PgWireResult<Vec<FieldInfo>> {
    if matches!(format, Format::Individual(codes) if codes.len() != schema.fields().len()) {
        return Err(failure(Error::new("there is not one format for each column of the result")));
    }
    let mended = |(info, field): (FieldInfo, &FieldRef)| match field.metadata().contains_key(OID_ARRAY_KEY) {
        true => FieldInfo::new(field.name().clone(), None, None, Type::OID_ARRAY, info.format()),
        false => info,
    };
    Ok(arrow_schema_to_pg_fields(schema, format, None)?.into_iter().zip(schema.fields()).map(mended).collect())
}

impl From<Answer> for Pending {
    fn from(Answer { schema, batches, memory }: Answer) -> Self {
        Self { schema, batches: batches.into(), memory: Some(Arc::new(memory)) }
    }
}

impl Pending {
    pub(super) fn of_text(column: &str, text: &str) -> Self {
        let schema = Arc::new(Schema::new(vec![Field::new(column, DataType::Utf8, false)]));
        let batch = RecordBatch::try_new(Arc::clone(&schema), vec![Arc::new(StringArray::from(vec![text]))]);
        Self { schema, batches: batch.into_iter().collect(), memory: None }
    }

    pub(super) fn rows(&self) -> usize {
        self.batches.iter().map(RecordBatch::num_rows).sum()
    }

    /// Splits off the first rows.
    pub(super) fn take(&mut self, mut most: usize) -> Self {
        let mut taken = VecDeque::new();
        while most > 0
            && let Some(batch) = self.batches.pop_front()
        {
            let length = batch.num_rows().min(most);
            if length < batch.num_rows() {
                self.batches.push_front(batch.slice(length, batch.num_rows() - length));
            }
            taken.push_back(batch.slice(0, length));
            most -= length;
        }
        let memory = if self.batches.is_empty() { self.memory.take() } else { self.memory.clone() };
        Self { schema: Arc::clone(&self.schema), batches: taken, memory }
    }

    pub(super) fn next_batch(&mut self) -> Option<RecordBatch> {
        self.batches.pop_front()
    }

    /// In the types that the client was told before it gave the parameters. No value may change by it.
    pub(super) fn into_described(self, described: &SchemaRef) -> PgWireResult<Self> {
        let exactly = |(column, field): (&ArrayRef, &FieldRef)| {
            let converted = cast(column, field.data_type()).ok()?;
            let is_untyped = column.data_type().is_null();
            (is_untyped || *cast(&converted, column.data_type()).ok()? == **column).then_some(converted)
        };
        let nullable = described.fields().iter().map(|field| field.as_ref().clone().with_nullable(true));
        let schema = Arc::new(Schema::new(Vec::from_iter(nullable)));
        let convert = |batch: &RecordBatch| {
            let columns = batch.columns().iter().zip(schema.fields()).map(exactly).collect::<Option<_>>()?;
            let options = RecordBatchOptions::new().with_row_count(Some(batch.num_rows()));
            RecordBatch::try_new_with_options(Arc::clone(&schema), columns, &options).ok()
        };
        let batches = self.batches.iter().map(convert).collect::<Option<_>>().ok_or_else(|| {
            unsupported(
                "the result does not fit the types that were described",
                "cast each parameter, as in $1::float8",
            )
        })?;
        Ok(Self { schema, batches, ..self })
    }
}
