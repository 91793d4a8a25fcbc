//! What the engine needs of a cluster.

use std::fmt::Debug;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::SchemaRef;
use datafusion::catalog::TableProvider;
use datafusion::common::Result;
use datafusion::execution::SessionState;

/// What runs a plan on other machines.
pub trait Cluster: Debug + Send + Sync {
    /// The same session, whose plans go to the cluster.
    fn connect(&self, state: SessionState) -> Result<SessionState>;

    /// A table that can be sent there.
    fn table(&self, schema: SchemaRef, source: Source) -> Result<Arc<dyn TableProvider>>;
}

/// Where a table's rows come from.
pub enum Source {
    /// Only the client has them, as those of its own files.
    Rows(Vec<RecordBatch>),
    /// An executor gives each of these to `carry_out`.
    Orders(Vec<Vec<u8>>),
}
