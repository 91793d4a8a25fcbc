//! Rows that repeat each other but for a few columns, such as the executions of one layer.
//!
//! Only one row of each kind is made. The columns are filled from those, one after the other, which
//! takes a third of the time of making every row.

use std::hash::Hash;

use foldhash::HashMap;

use super::{PAGE_ROWS, TableFile};
use crate::error::Result;
use crate::table::{ColumnBuilder, Kind, Row};

/// How items become rows.
pub(crate) struct Likeness<'a, KindOf, MakeRow, Numbers, const N: usize> {
    /// Items of one kind have rows that differ only in `own_columns`.
    pub(crate) kind: KindOf,
    pub(crate) row: MakeRow,
    pub(crate) own_columns: [&'static str; N],
    /// What an item has in those. In a column of text, that is a position in `texts`.
    pub(crate) numbers: Numbers,
    pub(crate) texts: &'a [&'a str],
}

impl TableFile {
    pub(crate) fn push_alike<T, K: Hash + Eq, R: Row, const N: usize>(
        &mut self,
        mut items: &[T],
        likeness: Likeness<impl Fn(&T) -> K, impl Fn(&T) -> R, impl Fn(&T) -> [Option<i64>; N], N>,
    ) -> Result<()> {
        let own = likeness.own_columns.map(|name| self.table.own_columns.iter().position(|it| it.name == name));
        let own = own.map(|place| place.expect("the table has a column of that name"));
        let (mut kinds, mut picks) = (HashMap::<K, u32>::default(), Vec::new());
        let mut examples = Vec::from_iter(self.page[1..].iter().map(|_| ColumnBuilder::default()));
        while let Some(page) = items.split_off(..items.len().min(PAGE_ROWS - self.rows % PAGE_ROWS))
            && !page.is_empty()
        {
            let columns = &mut self.page[1..];
            swap_texts(&mut examples, columns);
            picks.extend(page.iter().map(|item| {
                let kind = (likeness.kind)(item);
                kinds.get(&kind).copied().unwrap_or_else(|| {
                    (likeness.row)(item).append_to(&mut examples);
                    kinds.insert(kind, kinds.len() as u32);
                    kinds.len() as u32 - 1
                })
            }));
            swap_texts(&mut examples, columns);

            for (at, (column, examples)) in columns.iter_mut().zip(&mut examples).enumerate() {
                let values = examples.take_values();
                if !own.contains(&at) {
                    column.extend_from(&values, &picks);
                }
            }
            let starts = own.map(|at| columns[at].words.len());
            for item in page {
                own.iter().zip((likeness.numbers)(item)).for_each(|(&at, number)| columns[at].push(number));
            }
            for (at, start) in
                own.into_iter().zip(starts).filter(|(at, _)| self.table.own_columns[*at].kind == Kind::Text)
            {
                columns[at].take_texts(start, likeness.texts);
            }
            kinds.clear();
            picks.clear();
            self.rows += page.len();
            self.write_what_is_full()?;
        }
        Ok(())
    }
}

/// The examples number their texts as the page does.
fn swap_texts(some: &mut [ColumnBuilder], others: &mut [ColumnBuilder]) {
    some.iter_mut().zip(others).for_each(|(one, other)| std::mem::swap(&mut one.texts, &mut other.texts));
}
