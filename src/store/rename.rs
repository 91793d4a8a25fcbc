//! Renaming a run. Its name is in every row, so each of its files is written again.

use std::cell::RefCell;

use super::journal::Journal;
use super::tables::{MemberRow, StoredFileRow};
use super::{RunId, RunWriter, StoredRow, TABLES, Update};
use crate::error::{Error, Result};
use crate::table::{Cell, ColumnBuilder, Kind, Row, Table};

impl Update {
    pub(crate) fn rename(self, from: &RunId, to: RunId) -> Result<()> {
        if let Some(taken) = self.in_full()?.runs_with_files()?.iter().find(|run| run.collides_with(&to)) {
            let help = if taken == from {
                "to change only the case, go by way of a third name"
            } else {
                "choose another name"
            };
            return Err(Error::new(format!("there is already a run named {taken}")).help(help));
        }
        if let Some(holder) = self.holders()?.get(from).and_then(|all| all.first()) {
            return Err(Error::new(format!("run {from} is a member of the merged run {holder}"))
                .help(format!("rename {holder}; or remove it, rename this run, and merge again")));
        }
        self.check_known(from)?;
        let out = RefCell::new(RunWriter::new(&self, to.clone())?);
        for &table in TABLES.iter().filter(|table| table.name != StoredFileRow::TABLE.name) {
            let copy = |row: &StoredRow| {
                if row.width() > table.columns().count() {
                    return Err(Error::new(format!("run {from} was written by a newer vaisql"))
                        .help("upgrade vaisql to rename it"));
                }
                out.borrow_mut().tables.file(table)?.push_with(|columns| append(row, table, [from, &to], columns))
            };
            self.read(table, from, |row| copy(row).map_err(Box::new))?
                .into_iter()
                .try_for_each(|it| it.map_err(|error| *error))?;
        }
        let copy = out.into_inner().finish()?;
        match self.view() {
            Some(_) => self.change_remotely(&[copy], std::slice::from_ref(from)),
            None => Journal::renaming(from, &copy).commit(&self, Some(copy)),
        }
    }
}

fn append(row: &StoredRow, table: &Table, [from, to]: [&RunId; 2], builders: &mut [ColumnBuilder]) {
    for (column, out) in table.own_columns.iter().zip(builders) {
        match (column.kind, column.name) {
            // A capture is its own member.
            (_, "member_id")
                if table.name == MemberRow::TABLE.name && row.text("member_id").as_deref() == Some(from.as_str()) =>
            {
                to.as_str().append_to(out);
            }
            (Kind::Text, name) => row.text(name).as_deref().append_to(out),
            (Kind::Int32, name) => row.small_integer(name).append_to(out),
            (Kind::Int64, name) => row.integer(name).append_to(out),
            (Kind::Float64, name) => row.float(name).append_to(out),
            (Kind::Boolean, name) => row.truth(name).append_to(out),
            (Kind::Timestamp, name) => row.time(name).append_to(out),
        }
    }
}
