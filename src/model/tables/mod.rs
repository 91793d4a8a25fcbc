//! The tables that any reader's rows can lie in.

mod counters;
mod graph;
mod measurements;

pub(crate) use counters::*;
pub(crate) use graph::*;
pub(crate) use measurements::*;

use crate::table::{Row, Table};

pub(crate) const COMMON_TABLES: &[&Table] = &[
    TimelineRow::TABLE,
    LayerRow::TABLE,
    InferenceRow::TABLE,
    LayerShapeRow::TABLE,
    ExecutionRow::TABLE,
    ReportedRow::TABLE,
    HostTimerRow::TABLE,
    CounterRow::TABLE,
    CounterTotalRow::TABLE,
    GraphRow::TABLE,
    NodeRow::TABLE,
    EdgeRow::TABLE,
    TensorRow::TABLE,
    LayerNodeRow::TABLE,
    LayerEdgeRow::TABLE,
    ModelRow::TABLE,
];
