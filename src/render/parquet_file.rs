//! A view as a Parquet file, in the store's portable types and with its descriptions.

use std::collections::HashMap;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch};
use arrow::compute::{CastOptions, cast_with_options};
use arrow::datatypes::{DataType, Field, Schema};
use arrow::error::ArrowError;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;

use crate::engine::{Relation, Rows};
use crate::error::{Error, Result};
use crate::table::Kind;

/// Each description is in its Arrow field, and also among the file's plain keys and values, as
/// `description` and `description.<column>`, for readers that ignore Arrow's schema.
pub(crate) fn parquet(rows: Rows, view: &Relation) -> Result<Vec<u8>> {
    let failed = |cause: &dyn std::error::Error| {
        Error::new(format!("cannot write {} as Parquet", view.name))
            .found(cause.to_string())
            .help("cast its columns to numbers or text")
    };
    let field = |field: &Arc<Field>| {
        let meaning = view.columns.iter().find(|(name, _)| name == field.name());
        let metadata: HashMap<_, _> =
            meaning.map(|(_, meaning)| ("description".to_owned(), meaning.clone())).into_iter().collect();
        Field::new(field.name(), portable(field.data_type()).data_type(), true).with_metadata(metadata)
    };
    let schema = Arc::new(Schema::new(rows.schema().fields().iter().map(field).collect::<Vec<_>>()));
    let columns =
        view.columns.iter().map(|(name, meaning)| KeyValue::new(format!("description.{name}"), meaning.clone()));
    let keys = [KeyValue::new("description".to_owned(), view.description.clone())].into_iter().chain(columns);
    let properties =
        WriterProperties::builder().set_compression(Compression::SNAPPY).set_key_value_metadata(Some(keys.collect()));

    let mut writer = ArrowWriter::try_new(Vec::new(), Arc::clone(&schema), Some(properties.build()))
        .map_err(|cause| failed(&cause))?;
    for batch in rows {
        let batch = in_portable_types(&batch?).and_then(|arrays| RecordBatch::try_new(Arc::clone(&schema), arrays));
        writer.write(&batch.map_err(|cause| failed(&cause))?).map_err(|cause| failed(&cause))?;
    }
    writer.into_inner().map_err(|cause| failed(&cause))
}

/// A value that does not fit is an error, and not a NULL.
pub(super) fn in_portable_types(batch: &RecordBatch) -> Result<Vec<ArrayRef>, ArrowError> {
    let exactly = CastOptions { safe: false, ..CastOptions::default() };
    batch
        .columns()
        .iter()
        .map(|array| cast_with_options(array, &portable(array.data_type()).data_type(), &exactly))
        .collect()
}

pub(super) fn portable(data_type: &DataType) -> Kind {
    match data_type {
        DataType::Boolean => Kind::Boolean,
        DataType::Int32 => Kind::Int32,
        DataType::Timestamp(..) | DataType::Date32 | DataType::Date64 => Kind::Timestamp,
        other if other.is_integer() => Kind::Int64,
        other if other.is_numeric() => Kind::Float64,
        _ => Kind::Text,
    }
}
