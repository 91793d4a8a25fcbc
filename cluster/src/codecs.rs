//! Our table and our step of a plan as bytes. All else is left to Ballista.

use std::sync::Arc;

use ballista_core::serde::{BallistaLogicalExtensionCodec, BallistaPhysicalExtensionCodec};
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::arrow::ipc::reader::StreamReader;
use datafusion::arrow::ipc::writer::StreamWriter;
use datafusion::catalog::TableProvider;
use datafusion::common::{TableReference, internal_datafusion_err};
use datafusion::error::Result;
use datafusion::execution::TaskContext;
use datafusion::logical_expr::{Extension, LogicalPlan};
use datafusion::physical_plan::ExecutionPlan;
use datafusion_proto::logical_plan::LogicalExtensionCodec;
use datafusion_proto::physical_plan::{PhysicalExtensionCodec, PhysicalProtoConverterExtension};

use crate::orders::CarryOut;
use crate::table::Sent;

/// No message of Ballista's starts with a zero.
const MARK: &[u8] = b"\0vaisql";

#[derive(Debug, Default)]
pub(crate) struct Tables(BallistaLogicalExtensionCodec);

#[derive(Debug, Default)]
pub(crate) struct Steps(BallistaPhysicalExtensionCodec);

impl LogicalExtensionCodec for Tables {
    fn try_decode(&self, bytes: &[u8], inputs: &[LogicalPlan], context: &TaskContext) -> Result<Extension> {
        self.0.try_decode(bytes, inputs, context)
    }

    fn try_encode(&self, node: &Extension, out: &mut Vec<u8>) -> Result<()> {
        self.0.try_encode(node, out)
    }

    fn try_decode_table_provider(
        &self,
        bytes: &[u8],
        _: &TableReference,
        schema: SchemaRef,
        _: &TaskContext,
    ) -> Result<Arc<dyn TableProvider>> {
        Ok(Arc::new(Sent::decode(bytes, schema)?))
    }

    fn try_encode_table_provider(
        &self,
        name: &TableReference,
        table: Arc<dyn TableProvider>,
        out: &mut Vec<u8>,
    ) -> Result<()> {
        table.downcast_ref::<Sent>().ok_or_else(|| internal_datafusion_err!("{name} cannot be sent"))?.encode(out)
    }
}

/// A step is its number of columns, their places, and its schema.
impl PhysicalExtensionCodec for Steps {
    fn try_decode(
        &self,
        bytes: &[u8],
        inputs: &[Arc<dyn ExecutionPlan>],
        context: &TaskContext,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let (Some(mut rest), [orders]) = (bytes.strip_prefix(MARK), inputs) else {
            return self.0.try_decode(bytes, inputs, context, converter);
        };
        let mut number = || {
            let (number, after) =
                rest.split_first_chunk().ok_or_else(|| internal_datafusion_err!("a step is cut short"))?;
            rest = after;
            Ok(u32::from_le_bytes(*number) as usize)
        };
        let columns = (0..number()?).map(|_| number()).collect::<Result<_>>()?;
        Ok(Arc::new(CarryOut::new(Arc::clone(orders), StreamReader::try_new(rest, None)?.schema(), columns)))
    }

    fn try_encode(
        &self,
        node: Arc<dyn ExecutionPlan>,
        out: &mut Vec<u8>,
        converter: &dyn PhysicalProtoConverterExtension,
    ) -> Result<()> {
        let Some(step) = node.downcast_ref::<CarryOut>() else { return self.0.try_encode(node, out, converter) };
        out.extend(MARK);
        out.extend([step.columns.len()].iter().chain(&step.columns).flat_map(|number| (*number as u32).to_le_bytes()));
        Ok(StreamWriter::try_new(out, &step.schema())?.finish()?)
    }
}
