//! Each table of the store, declared once. A declaration gives the row struct that ingest
//! fills, the Arrow schema, and the text of `.describe` and the reference page.

mod cell;
mod column_builder;
mod graph;
mod hardware;
mod intel;
mod ipu;
mod measurements;
mod raw;
mod runs;

use std::sync::Arc;

use arrow::datatypes::{Field, Schema, SchemaRef};

pub(crate) use cell::{Cell, Kind};
pub(crate) use column_builder::{ColumnBuilder, Texts};
pub(crate) use graph::*;
pub(crate) use hardware::*;
pub(crate) use intel::*;
pub(crate) use ipu::*;
pub(crate) use measurements::*;
pub(crate) use raw::*;
pub(crate) use runs::*;

/// Every table. `runs` comes first: it is the first to go and the last to arrive, so that an
/// outside reader never finds a run listed whose rows are absent.
pub(crate) const TABLES: &[&Table] = &[
    RunRow::TABLE,
    MemberRow::TABLE,
    MemberLayerRow::TABLE,
    PropertyRow::TABLE,
    SourceFileRow::TABLE,
    NoteRow::TABLE,
    StoredFileRow::TABLE,
    TimelineRow::TABLE,
    LayerRow::TABLE,
    InferenceRow::TABLE,
    LayerShapeRow::TABLE,
    ExecutionRow::TABLE,
    ReportedRow::TABLE,
    CounterRow::TABLE,
    CounterTotalRow::TABLE,
    AieEventRow::TABLE,
    AiePcEventRow::TABLE,
    AieSegmentRow::TABLE,
    GraphRow::TABLE,
    NodeRow::TABLE,
    EdgeRow::TABLE,
    TensorRow::TABLE,
    LayerNodeRow::TABLE,
    LayerEdgeRow::TABLE,
    BufferRow::TABLE,
    TimerRecordRow::TABLE,
    OrtEventRow::TABLE,
    HostTimerRow::TABLE,
    OpenvinoCounterRow::TABLE,
    NpuTaskRow::TABLE,
    VtuneTableRow::TABLE,
    VtuneEntryRow::TABLE,
    VtuneMetricRow::TABLE,
    VtuneMessageRow::TABLE,
    IpuTileRow::TABLE,
    IpuVariableRow::TABLE,
    IpuVertexRow::TABLE,
    IpuProgramRow::TABLE,
    IpuLiveRangeRow::TABLE,
    IpuStepRow::TABLE,
];

#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) name: &'static str,
    pub(crate) description: &'static str,
    /// The columns after `run_id`.
    pub(crate) own_columns: &'static [Column],
}

#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) description: &'static str,
}

const RUN_ID: Column = Column { name: "run_id", kind: Kind::Text, description: "The run's name." };

impl Table {
    pub(crate) fn named(name: &str) -> Option<&'static Self> {
        TABLES.iter().copied().find(|table| table.name == name)
    }

    pub(crate) fn columns(&self) -> impl Iterator<Item = &'static Column> {
        std::iter::once(&RUN_ID).chain(self.own_columns)
    }

    /// Every column is nullable, so that a later source may lack what today's sources have.
    pub(crate) fn arrow_schema(&self) -> SchemaRef {
        let fields = self.columns().map(|column| Field::new(column.name, column.kind.data_type(), true));
        Arc::new(Schema::new(fields.collect::<Vec<_>>()))
    }
}

/// A row of one table, without its `run_id`.
pub(crate) trait Row {
    const TABLE: &'static Table;

    /// Appends one value to each of the table's own columns.
    fn append_to(&self, columns: &mut [ColumnBuilder]);
}

/// Declares a table and its row struct. The doc comments become the descriptions that users see.
macro_rules! table {
    (
        $(#[doc = $description:literal])+
        $name:ident: $row:ident $(<$life:lifetime>)? {
            $($(#[doc = $meaning:literal])+ $column:ident: $kind:ty,)+
        }
    ) => {
        $(#[doc = $description])+
        pub(crate) struct $row $(<$life>)? {
            $(pub(crate) $column: $kind,)+
        }

        impl $(<$life>)? $crate::schema::Row for $row $(<$life>)? {
            const TABLE: &'static $crate::schema::Table = &$crate::schema::Table {
                name: stringify!($name),
                description: concat!($($description),+).trim_ascii(),
                own_columns: &[$($crate::schema::Column {
                    name: stringify!($column),
                    kind: <$kind as $crate::schema::Cell>::KIND,
                    description: concat!($($meaning),+).trim_ascii(),
                }),+],
            };

            #[inline]
            fn append_to(&self, columns: &mut [$crate::schema::ColumnBuilder]) {
                let [$($column),+] = columns else {
                    unreachable!("the builders are made from the same declaration");
                };
                $($crate::schema::Cell::append_to(&self.$column, $column);)+
            }
        }
    };
}
pub(crate) use table;
