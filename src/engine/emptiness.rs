//! What stands in place of a report's rows.

use super::{Engine, SqlFile};
use crate::model::tables::LayerRow;
use crate::readers::{Tool, tool_of};
use crate::store::tables::SourceFileRow;
use crate::store::{RunId, StoredRow};
use crate::table::Row;

impl Engine {
    /// Where the advice in `@empty` is for Vitis AI, another tool's run gets `@elsewhere`.
    pub(crate) fn why_empty(&self, file: &SqlFile, run: Option<&RunId>) -> String {
        let elsewhere = || {
            let (text, tool) = (file.directive("elsewhere")?, self.tool_of(run?)?);
            (tool != Tool::VITIS_AI).then(|| text.replace("TOOL", tool.name).replace("REPORT", tool.report))
        };
        elsewhere().unwrap_or_else(|| file.directive("empty").unwrap_or("No rows.").to_owned())
    }

    fn tool_of(&self, run: &RunId) -> Option<Tool> {
        let held = self.store().snapshot().ok()?;
        let capture = held.first_capture(run).ok()?;
        let taken = |row: &StoredRow| row.text("format").filter(|_| row.text("status").as_deref() == Some("taken"));
        let tool =
            tool_of(&Vec::from_iter(held.read(SourceFileRow::TABLE, &capture, taken).ok()?.into_iter().flatten()))?;
        let is_of_vitis_ai =
            |row: &StoredRow| row.text("provider").is_some_and(|it| it.to_lowercase().starts_with("vitisai"));
        let calls_vitis_ai =
            tool.is_a_framework && held.read(LayerRow::TABLE, &capture, is_of_vitis_ai).ok()?.contains(&true);
        Some(if calls_vitis_ai { Tool::VITIS_AI } else { tool })
    }
}
