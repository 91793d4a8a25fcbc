//! Where a profile's memory goes: by tile, by variable, and by step of the program.

use std::collections::HashMap;

use super::Profile;
use crate::parse::Damage;

const ALLOCATED: i64 = 1;
const ALWAYS_LIVE: i64 = 1 << 2;
/// A model that fills sixteen IPUs has some hundred thousand.
const MOST_RANGES: usize = 10_000_000;

pub(crate) struct Tile {
    pub(crate) tile: i32,
    pub(crate) ipu: i32,
    pub(crate) capacity: i64,
    pub(crate) total: i64,
    pub(crate) with_gaps: i64,
    pub(crate) always_live: Option<i64>,
    pub(crate) peak_temporary: Option<i64>,
}

/// The part of a tensor, or of the code, that lies on one tile.
pub(crate) struct Variable<'a> {
    pub(crate) name: &'a str,
    pub(crate) tensor: Option<&'a str>,
    pub(crate) category: Option<&'a str>,
    pub(crate) bytes: i64,
    /// None if it was not allocated, and then the rest means nothing.
    pub(crate) tile: Option<i32>,
    pub(crate) is_always_live: bool,
}

/// A tensor's bytes on all tiles, from one step up to but not including another.
pub(crate) struct LiveRange {
    pub(crate) tensor: String,
    pub(crate) bytes: i64,
    pub(crate) steps: (i64, i64),
}

impl Profile {
    pub(crate) fn tiles(&self) -> Result<Vec<Tile>, Damage> {
        let target =
            self.rows("bytes_per_tile, tiles_per_ipu", "target_info", |row| Ok((row.get(0)?, row.get::<_, i32>(1)?)))?;
        let &(capacity, tiles_per_ipu) = target.first().ok_or_else(|| Damage::new("has no row in target_info"))?;
        // The total with gaps is not the sum of the regions with gaps, so it is read as it is.
        self.optional_rows(
            "tile, total, total_including_gaps, always_live_bytes, not_always_live_max_bytes",
            "memory_by_tile",
            |row| {
                let tile: i32 = row.get(0)?;
                let (total, with_gaps) = (row.get(1)?, row.get(2)?);
                Ok(Tile {
                    tile,
                    ipu: tile / tiles_per_ipu.max(1),
                    capacity,
                    total,
                    with_gaps,
                    always_live: row.get(3)?,
                    peak_temporary: row.get(4)?,
                })
            },
        )
    }

    /// There can be millions, so they are not kept. `take` says whether to go on.
    pub(crate) fn for_each_variable(&self, mut take: impl FnMut(&Variable) -> bool) -> Result<(), Damage> {
        let bases = self.lookup::<String>("id, string", "vars_string_table")?;
        let categories = self.lookup::<String>("id, name", "var_categories")?;
        let tensors = self.lookup::<String>("id, name", "unlowered_vars")?;
        let columns = "name_base_id, name_prefix__vertex_field_, name_suffix, unlowered_var_id, category, size_bytes, tile, bitset";
        let mut is_wanted = true;
        let each = self.optional_rows(columns, "vars_info", |row| {
            let prefix =
                row.get::<_, Option<i64>>(1)?.map(|field| format!("__vertexField_{field}")).unwrap_or_default();
            let base = bases.get(&row.get(0)?).map(String::as_str).unwrap_or_default();
            let flags: i64 = row.get(7)?;
            is_wanted = is_wanted
                && take(&Variable {
                    name: &format!("{prefix}{base}{}", row.get::<_, String>(2)?),
                    tensor: row.get::<_, Option<i64>>(3)?.and_then(|id| tensors.get(&id)).map(String::as_str),
                    category: categories.get(&row.get(4)?).map(String::as_str),
                    bytes: row.get(5)?,
                    tile: if flags & ALLOCATED == 0 { None } else { Some(row.get(6)?) },
                    is_always_live: flags & ALWAYS_LIVE != 0,
                });
            Ok(())
        });
        each.map(drop)
    }

    /// By step, the change in the bytes that are not always live, on all IPUs together.
    pub(crate) fn liveness_changes(&self) -> Result<HashMap<i64, i64>, Damage> {
        let change = |row: &rusqlite::Row| Ok((row.get::<_, Option<i64>>(0)?, row.get(1)?, row.get(2)?));
        let mut changes = HashMap::<i64, i64>::new();
        // Rows with no IPU repeat the others as their total.
        for (_, step, bytes) in self
            .optional_rows("ipu, step_id, delta_bytes", "memory_not_always_live_by_step_and_ipu", change)?
            .into_iter()
            .filter(|row| row.0.is_some())
        {
            let sum = changes.entry(step).or_default();
            *sum = sum.saturating_add(bytes);
        }
        Ok(changes)
    }

    /// Those of the tensors that are not always live.
    pub(crate) fn live_ranges(&self) -> Result<Vec<LiveRange>, Damage> {
        let is_always_live = self.lookup::<bool>("id, is_always_live", "eq_classes")?;
        let tensors = self.lookup::<String>("id, name", "unlowered_vars")?;
        let mut steps = HashMap::<i64, Vec<(i64, i64)>>::new();
        self.optional_rows("eq_class_id, step_id_from, step_id_to", "eq_class_step", |row| {
            steps.entry(row.get(0)?).or_default().push((row.get(1)?, row.get(2)?));
            Ok(())
        })?;
        steps.retain(|class, _| is_always_live.get(class) != Some(&true));
        let mut ranges = Vec::new();
        self.optional_rows("unlowered_var_id, eq_class_id, bytes, tile", "var_bytes_by_eq_class", |row| {
            // Rows with no tile are the totals.
            if row.get::<_, Option<i64>>(3)?.is_none() && ranges.len() <= MOST_RANGES {
                let (tensor, bytes) = (tensors.get(&row.get(0)?).map(String::as_str).unwrap_or_default(), row.get(2)?);
                let own = steps.get(&row.get(1)?).into_iter().flatten();
                ranges.extend(own.map(|&steps| LiveRange { tensor: tensor.to_owned(), bytes, steps }));
            }
            Ok(())
        })?;
        if ranges.len() > MOST_RANGES { Err(Damage::over_limit(MOST_RANGES, "live ranges")) } else { Ok(ranges) }
    }
}
