//! `vaisql runs`, which is the report of that name.

use super::{Context, Status, report};
use crate::error::Result;

pub(super) fn run(context: &Context, rows: report::Choice) -> Result<Status> {
    report::run(context, report::Arguments { name: Some("runs".to_owned()), rows, ..report::Arguments::default() })
}
