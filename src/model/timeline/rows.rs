//! A timeline's executions as rows of `layer_executions`.

use super::{Execution, Timeline};
use crate::error::Result;
use crate::model::tables::ExecutionRow;
use crate::table::{Likeness, Row, Tables};

impl Timeline {
    /// They come after `earlier` others, and their parents are positions among themselves.
    pub(crate) fn write_executions(&self, executions: &[Execution], earlier: u32, out: &mut Tables) -> Result<()> {
        if executions.is_empty() {
            return Ok(());
        }
        let mut items =
            Vec::from_iter(executions.iter().zip(earlier..).map(|(it, position)| (it, position, it.end - it.start)));
        for child in executions {
            if let Some((.., own)) = child.parent.map(|parent| &mut items[parent as usize]) {
                // Start and length are rounded separately, so children can seem to outlast a parent.
                *own = (*own - (child.end - child.start)).max(0);
            }
        }
        let row = |&(execution, position, own): &(&Execution, u32, i64)| {
            let layer = &self.layers[execution.layer as usize];
            let counted = self.counted.as_ref().map(|it| it.by_execution[position as usize]);
            ExecutionRow {
                timeline: &self.name,
                inference: Some(execution.inference as i32),
                layer: &layer.name,
                op_type: layer.op_type.as_deref(),
                execution_id: self.execution_id(position),
                parent_id: execution.parent.map(|parent| self.execution_id(earlier + parent)),
                thread: self.has_threads.then_some(execution.thread),
                basis: "sample",
                start_ns: Some(self.nanoseconds(execution.start - self.origin)),
                duration_ns: self.nanoseconds(execution.end - execution.start),
                self_ns: self.nanoseconds(own),
                cycles: counted.or(self.cycles(execution.end - execution.start)),
                start_cycle: self.cycles(execution.start - self.origin),
            }
        };
        let likeness = Likeness {
            kind: |(it, ..): &(&Execution, u32, i64)| (it.layer, it.thread),
            row,
            texts: &[],
            own_columns: [
                "inference",
                "execution_id",
                "parent_id",
                "start_ns",
                "duration_ns",
                "self_ns",
                "cycles",
                "start_cycle",
            ],
            numbers: |item: &_| {
                let ExecutionRow {
                    inference,
                    execution_id,
                    parent_id,
                    start_ns,
                    duration_ns,
                    self_ns,
                    cycles,
                    start_cycle,
                    ..
                } = row(item);
                [
                    inference.map(i64::from),
                    Some(execution_id),
                    parent_id,
                    start_ns,
                    Some(duration_ns),
                    Some(self_ns),
                    cycles,
                    start_cycle,
                ]
            },
        };
        out.file(ExecutionRow::TABLE)?.push_alike(&items, likeness)
    }
}
