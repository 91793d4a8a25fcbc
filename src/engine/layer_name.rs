//! Which layer a user means.

use indexmap::IndexSet;

use super::{Engine, quote};
use crate::error::{Error, Result};
use crate::store::RunId;
use crate::wording::{count, nearest, some_of};

impl Engine {
    /// By its name, or else by a part that no other has. With neither it is the slowest, and empty if there is none.
    pub(crate) fn find_layer(&self, run: &RunId, typed: Option<&str>) -> Result<String> {
        let sql = format!(
            "SELECT layer FROM layer_stats WHERE run_id = {} ORDER BY timeline, mean_us DESC, ordinal",
            quote(run.as_str())
        );
        let rows = self.query(&sql, &[run])?.values().collect::<Result<Vec<_>>>()?;
        let names = IndexSet::<_>::from_iter(rows.iter().map(|row| row[0].to_text()));
        let Some(typed) = typed.filter(|typed| !names.contains(*typed)) else {
            return Ok(typed.or(names.first().map(String::as_str)).unwrap_or_default().to_owned());
        };
        let lower = typed.to_lowercase();
        match Vec::from_iter(names.iter().filter(|name| name.to_lowercase().contains(&lower)))[..] {
            [only] => Ok(only.clone()),
            [] => Err(Error::new(format!("run {run} has no timed layer named {typed}")).help(
                nearest(typed, names.iter().map(String::as_str))
                    .map_or("`vaisql report layers` lists them".to_owned(), |near| format!("did you mean {near}?")),
            )),
            ref several => Err(Error::new(format!("{} have {typed} in their names", count(several.len(), "layer")))
                .found(some_of(several))
                .help("give more of the name; `vaisql report layers --match TEXT` lists them")),
        }
    }
}
