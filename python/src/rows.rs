//! A result: Arrow batches that are lent without a copy, and their text.

use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};
use vaisql::Report;
use vaisql::arrow::array::{RecordBatch, RecordBatchIterator};
use vaisql::arrow::ffi_stream::FFI_ArrowArrayStream;

use crate::values::to_python;

#[pyclass(frozen, module = "vaisql._native")]
pub(crate) struct Rows(pub(crate) Report);

#[pymethods]
impl Rows {
    fn columns(&self) -> Vec<String> {
        self.0.schema().fields().iter().map(|field| field.name().clone()).collect()
    }

    fn count(&self) -> usize {
        self.0.batches().iter().map(RecordBatch::num_rows).sum()
    }

    fn batch_count(&self) -> usize {
        self.0.batches().len()
    }

    fn tuples<'py>(&self, py: Python<'py>, batch: usize) -> PyResult<Vec<Bound<'py, PyTuple>>> {
        let batch = &self.0.batches()[batch];
        let columns = batch.columns().iter().map(|column| to_python(py, column)).collect::<PyResult<Vec<_>>>()?;
        (0..batch.num_rows()).map(|row| PyTuple::new(py, columns.iter().map(|column| &column[row]))).collect()
    }

    fn stream<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        let batches = Vec::from_iter(self.0.batches().iter().cloned().map(Ok));
        let stream = FFI_ArrowArrayStream::new(Box::new(RecordBatchIterator::new(batches, self.0.schema())));
        PyCapsule::new_with_value(py, stream, c"arrow_array_stream")
    }

    fn text(&self, width: u16) -> String {
        format!("{:width$}", self.0, width = usize::from(width))
    }

    fn html(&self) -> String {
        self.0.to_html()
    }
}
