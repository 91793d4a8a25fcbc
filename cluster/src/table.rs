//! A table that travels with the plan: its rows, or the orders that give them.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::arrow::array::{BinaryArray, RecordBatch};
use datafusion::arrow::datatypes::{DataType, Field, Schema, SchemaRef};
use datafusion::arrow::ipc::reader::StreamReader;
use datafusion::arrow::ipc::writer::StreamWriter;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::{internal_datafusion_err, project_schema};
use datafusion::datasource::TableType;
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::Result;
use datafusion::logical_expr::Expr;
use datafusion::physical_plan::ExecutionPlan;
use vaisql::cluster::Source;

use crate::orders::{CarryOut, conformed};

#[derive(Debug)]
pub(crate) struct Sent {
    schema: SchemaRef,
    /// Then each batch is one order.
    has_orders: bool,
    batches: Vec<RecordBatch>,
}

fn schema_of_orders() -> SchemaRef {
    Arc::new(Schema::new(vec![Field::new("order", DataType::Binary, false)]))
}

impl Sent {
    pub(crate) fn new(schema: SchemaRef, source: Source) -> Result<Self> {
        let order = |bytes: &Vec<u8>| {
            Ok(RecordBatch::try_new(schema_of_orders(), vec![Arc::new(BinaryArray::from_vec(vec![bytes]))])?)
        };
        let batches = match &source {
            Source::Rows(batches) => batches
                .iter()
                .map(|batch| conformed(batch, &schema, &Vec::from_iter(0..schema.fields().len())))
                .collect::<Result<_>>()?,
            Source::Orders(orders) => orders.iter().map(order).collect::<Result<_>>()?,
        };
        Ok(Self { schema, has_orders: matches!(source, Source::Orders(_)), batches })
    }

    pub(crate) fn encode(&self, out: &mut Vec<u8>) -> Result<()> {
        out.push(self.has_orders.into());
        let schema = if self.has_orders { schema_of_orders() } else { self.schema() };
        let mut writer = StreamWriter::try_new(out, &schema)?;
        self.batches.iter().try_for_each(|batch| writer.write(batch))?;
        Ok(writer.finish()?)
    }

    pub(crate) fn decode(bytes: &[u8], schema: SchemaRef) -> Result<Self> {
        let (has_orders, rest) =
            bytes.split_first().ok_or_else(|| internal_datafusion_err!("a table has no content"))?;
        Ok(Self {
            schema,
            has_orders: *has_orders == 1,
            batches: StreamReader::try_new(rest, None)?.collect::<Result<_, _>>()?,
        })
    }
}

#[async_trait]
impl TableProvider for Sent {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::Base
    }

    /// Ballista gives each task its own partitions of DataFusion's sources, and all of any other's. So the orders are rows in memory.
    async fn scan(
        &self,
        _: &dyn Session,
        projection: Option<&Vec<usize>>,
        _: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        if !self.has_orders || self.batches.is_empty() {
            return Ok(MemorySourceConfig::try_new_exec(
                std::slice::from_ref(&self.batches),
                self.schema(),
                projection.cloned(),
            )?);
        }
        let orders = MemorySourceConfig::try_new_exec(
            &Vec::from_iter(self.batches.iter().map(|it| vec![it.clone()])),
            schema_of_orders(),
            None,
        )?;
        let columns = projection.cloned().unwrap_or_else(|| (0..self.schema.fields().len()).collect());
        Ok(Arc::new(CarryOut::new(orders, project_schema(&self.schema, projection)?, columns)))
    }
}
