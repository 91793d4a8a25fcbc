//! How a table is declared, and how its rows are written. A declaration gives the row struct that
//! readers fill, the Arrow schema, and the text of `.describe` and the reference page.

mod cell;
mod column_builder;
mod file;
mod files;
mod sum;

use std::sync::Arc;

use arrow::datatypes::{Field, Schema, SchemaRef};

pub(crate) use cell::{Cell, Kind};
pub(crate) use column_builder::{ColumnBuilder, Texts};
pub(crate) use file::{Likeness, TableFile};
pub(crate) use files::{Tables, staged_file};
pub(crate) use sum::{Sum, Summed};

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

        impl $(<$life>)? $crate::table::Row for $row $(<$life>)? {
            const TABLE: &'static $crate::table::Table = &$crate::table::Table {
                name: stringify!($name),
                description: concat!($($description),+).trim_ascii(),
                own_columns: &[$($crate::table::Column {
                    name: stringify!($column),
                    kind: <$kind as $crate::table::Cell>::KIND,
                    description: concat!($($meaning),+).trim_ascii(),
                }),+],
            };

            #[inline]
            fn append_to(&self, columns: &mut [$crate::table::ColumnBuilder]) {
                let [$($column),+] = columns else {
                    unreachable!("the builders are made from the same declaration");
                };
                $($crate::table::Cell::append_to(&self.$column, $column);)+
            }
        }
    };
}
pub(crate) use table;
