//! What a profile's IPUs run: compute sets, the tree of programs, and the steps that were executed.

use std::collections::HashMap;

use super::{Profile, blob, fields};
use crate::parse::{Damage, json};

/// The vertices of one type in a compute set.
pub(crate) struct Vertices {
    pub(crate) compute_set: i64,
    pub(crate) name: Option<String>,
    pub(crate) vertex_type: Option<String>,
    pub(crate) count: i64,
}

/// One place in a depth-first walk of the tree. A program that is called twice has two.
pub(crate) struct Place {
    pub(crate) step: i64,
    pub(crate) parent_step: Option<i64>,
    pub(crate) depth: i32,
    pub(crate) program: i64,
    pub(crate) program_type: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) compute_set: Option<i64>,
    pub(crate) repeats: Option<i64>,
    pub(crate) sent_bytes: Option<i64>,
}

/// A row of `steps_by_ipu` with its row of `steps`, or a step alone.
pub(crate) struct Executed {
    pub(crate) step: Option<i64>,
    pub(crate) step_type: Option<String>,
    pub(crate) program: Option<i64>,
    pub(crate) ipu: Option<i64>,
    pub(crate) cycles: Option<i64>,
    /// The other columns, as JSON.
    pub(crate) rest: Option<String>,
}

impl Profile {
    /// A compute set with no vertices gets one entry, of none.
    pub(crate) fn vertices(&self) -> Result<Vec<Vertices>, Damage> {
        let types = self.lookup::<String>("id, name", "vertex_types")?;
        let sets = self.optional_rows("compute_set, name, vertex_types, vertex_counts", "compute_sets", |row| {
            let (compute_set, name) = (row.get(0)?, row.get::<_, Option<String>>(1)?.filter(|name| !name.is_empty()));
            let entry = |vertex_type, count| Vertices { compute_set, name: name.clone(), vertex_type, count };
            let (kinds, counts) = (
                row.get::<_, Option<Vec<u8>>>(2)?.unwrap_or_default(),
                row.get::<_, Option<Vec<u8>>>(3)?.unwrap_or_default(),
            );
            let own = blob::numbers(&kinds).zip(blob::numbers(&counts)).take(types.len());
            let own: Vec<Vertices> = own.map(|(kind, count)| entry(types.get(&kind).cloned(), count)).collect();
            Ok(if own.is_empty() { vec![entry(None, 0)] } else { own })
        })?;
        Ok(sets.into_iter().flatten().collect())
    }

    /// In order of step.
    pub(crate) fn program_tree(&self) -> Result<Vec<Place>, Damage> {
        let types = self.lookup::<String>("id, name", "program_types")?;
        let program = |row: &rusqlite::Row| Ok((row.get(0)?, (row.get(1)?, row.get(2)?, row.get(3)?)));
        let programs: HashMap<i64, (i64, Option<i64>, Option<String>)> =
            self.optional_rows("id, variant, variant_index, name", "programs", program)?.into_iter().collect();
        let set_names = self.lookup::<Option<String>>("compute_set, name", "compute_sets")?;
        let compute_sets = self.lookup::<i64>("id, compute_set", "program_type_on_tile_execute")?;
        let repeats = self.lookup::<i64>("id, repeat_count", "program_type_repeat")?;
        // `program_types` names a table for stream copies that does not exist.
        let exchanges = self.lookup::<Option<Vec<u8>>>("id, bytes_sent_by_tile_rle", "program_type_do_exchange")?;
        let copies = self.lookup::<Option<Vec<u8>>>("id, bytes_sent_by_tile_rle", "program_type_stream_copy_mid")?;

        let place = |row: &rusqlite::Row| Ok((row.get(0)?, row.get(1)?, row.get(2)?));
        let mut steps: Vec<(i64, i64, Option<i64>)> =
            self.optional_rows("id, program_id, parent_step_id", "depth_first_steps", place)?;
        steps.sort_unstable();
        let mut depths = HashMap::new();
        let describe = |(step, program, parent_step): (i64, i64, Option<i64>)| {
            let depth = parent_step.and_then(|parent| depths.get(&parent)).map_or(0, |depth| depth + 1);
            depths.insert(step, depth);
            let (variant, index, name) = programs.get(&program).cloned().unwrap_or((-1, None, None));
            let program_type = types.get(&variant).cloned();
            let index_if = |kind: &str| index.filter(|_| program_type.as_deref() == Some(kind));
            let compute_set = index_if("OnTileExecute").and_then(|index| compute_sets.get(&index).copied());
            let sent = index_if("DoExchange")
                .and_then(|index| exchanges.get(&index))
                .or_else(|| copies.get(&index_if("StreamCopyMid")?));
            Place {
                name: name.or_else(|| set_names.get(&compute_set?)?.clone()).filter(|name| !name.is_empty()),
                repeats: index_if("Repeat").and_then(|index| repeats.get(&index).copied()),
                sent_bytes: sent.and_then(Option::as_deref).map(blob::sum_of_runs),
                step,
                parent_step,
                depth,
                program,
                program_type,
                compute_set,
            }
        };
        Ok(steps.into_iter().map(describe).collect())
    }

    /// As they stand. No real file with any is public, so nothing is known of what they mean.
    pub(crate) fn executed_steps(&self) -> Result<Vec<Executed>, Damage> {
        let mut by_step = HashMap::<_, Vec<_>>::new();
        for mut own in self.optional_rows("*", "steps_by_ipu", fields)? {
            by_step.entry(own.remove("step_id").and_then(|id| id.as_i64())).or_default().push(own);
        }
        let mut executed = Vec::new();
        for step in self.optional_rows("*", "steps", fields)? {
            let ipus =
                by_step.remove(&step.get("id").and_then(json::integer)).unwrap_or_else(|| vec![Default::default()]);
            for mut all in ipus {
                all.extend(step.clone());
                let [step, program, ipu, cycles] =
                    ["id", "program", "ipu", "cycles"].map(|key| json::integer(&all.remove(key)?));
                let step_type = all.remove("type").as_ref().map(json::text);
                executed.push(Executed { step, step_type, program, ipu, cycles, rest: json::rest(all) });
            }
        }
        Ok(executed)
    }
}
