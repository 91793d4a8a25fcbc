//! Names for timer ids from outside the id maps: the user's table, and the VAIML design folder.

use std::collections::BTreeSet;

use super::Reading;
use crate::note::Note;
use crate::readers::amd::parse::layer_names::{self, NameTable};
use crate::readers::amd::parse::vaiml_names;
use crate::readers::amd::{LAYER_NAMES, VAIML_NAMES, VAIML_TIMERS};
use crate::readers::{Input, Source};
use crate::wording::count;

const WRITE_A_TABLE: &str = "list id,name,op_type in a CSV file and give it with --names";

pub(super) struct Names<'a> {
    tables: Vec<(&'a Source, NameTable)>,
    /// Every way to read the design folder's files, with the path of the name map.
    readings: Vec<(&'a str, vaiml_names::Reading)>,
    has_design_files: bool,
}

impl<'a> Names<'a> {
    pub(super) fn load(input: &mut Input<'a>) -> Self {
        let timers = input.parse_all(VAIML_TIMERS, vaiml_names::parse);
        let names = input.parse_all(VAIML_NAMES, vaiml_names::parse);
        let mut readings = Vec::new();
        for (name_map, name_entries) in &names {
            // Each partition has a pair of its own. One file may also hold all three keys.
            let is_partner =
                |timer_file: &Source| (timers.len(), names.len()) == (1, 1) || !name_map.distance_to(timer_file).2;
            let partners: Vec<_> =
                timers.iter().filter(|(file, _)| is_partner(file)).map(|(_, entries)| entries).collect();
            for timer_entries in if partners.is_empty() { vec![name_entries] } else { partners } {
                readings.extend(
                    vaiml_names::readings(timer_entries, name_entries)
                        .into_iter()
                        .map(|reading| (name_map.path.as_str(), reading)),
                );
            }
        }
        let has_design_files = !timers.is_empty() || !names.is_empty();
        Self { tables: input.parse_all(LAYER_NAMES, layer_names::parse), readings, has_design_files }
    }

    /// The user's table has the last word, over the id map and the design folder alike.
    pub(super) fn apply(&self, timer_file: &Source, reading: &mut Reading) {
        let ids: BTreeSet<i64> = reading.slots.iter().filter_map(|slot| slot.timer_id).collect();
        let table = self.tables.iter().min_by_key(|(table, _)| timer_file.distance_to(table));
        let is_all_in_table = table.is_some_and(|(_, table)| ids.iter().all(|id| table.contains_key(id)));
        if reading.flow == "vaiml" && self.has_design_files && !is_all_in_table {
            self.apply_design(&ids, reading);
        }
        if let Some((file, table)) = table {
            rename(reading, table);
            let unrecorded = table.keys().filter(|id| **id != 0 && !ids.contains(id)).count();
            if unrecorded > 0 && !ids.is_empty() {
                let message = format!(
                    "{} names {} that this file does not time, of {} in all",
                    file.path,
                    count(unrecorded, "id"),
                    table.len()
                );
                reading.notes.push(Note::warning(
                    "map_mismatch",
                    message,
                    "check that the names are for this model; `layers.timer_id` has the ids",
                ));
            }
        }
        let unnamed = reading.slots.iter().filter(|slot| slot.name.is_none()).count();
        if unnamed > 0 {
            let first_choice = if reading.flow == "dpu" {
                "ingest the folder with its dpu_timestamp_info.json"
            } else {
                "give the compiler's output folder with --design"
            };
            let message =
                format!("found no name for {}; such a layer is called after its timer id", count(unnamed, "layer"));
            reading.notes.push(Note::info("layers_unnamed", message, format!("{first_choice}, or {WRITE_A_TABLE}")));
        }
    }

    fn apply_design(&self, ids: &BTreeSet<i64>, reading: &mut Reading) {
        let covers = |names: &NameTable| ids.iter().all(|id| names.contains_key(id));
        let mut covering: Vec<_> = self.readings.iter().filter(|(_, reading)| covers(&reading.names)).collect();
        // An id that the file states beats one that is only supposed, and a partition with exactly
        // the recorded ids beats a larger one.
        let rank = |reading: &vaiml_names::Reading| {
            (reading.is_explicit, reading.names.keys().all(|id| *id == 0 || ids.contains(id)))
        };
        let best = covering.iter().map(|(_, reading)| rank(reading)).max();
        covering.retain(|(_, reading)| Some(rank(reading)) == best);

        let refusal = match covering.as_slice() {
            [] => "do not lead from every recorded id to a name",
            [(path, first), others @ ..]
                if others.iter().all(|(_, other)| ids.iter().all(|id| other.names[id] == first.names[id])) =>
            {
                rename(reading, &first.names);
                let message =
                    format!("the names come from {path} by a heuristic, since that file's structure is not public");
                reading.notes.push(Note::warning(
                    "names_heuristic",
                    message,
                    format!("check a few; to correct them, {WRITE_A_TABLE}"),
                ));
                return;
            }
            _ => "can be read in several ways that give different names",
        };
        let message = format!("aie_record_timer.json and layer_name_map.json {refusal}, so they were not used");
        reading.notes.push(Note::warning(
            "map_mismatch",
            message,
            format!("give --design the one partition's folder, or {WRITE_A_TABLE}"),
        ));
    }
}

fn rename(reading: &mut Reading, table: &NameTable) {
    for slot in &mut reading.slots {
        if let Some(entry) = slot.timer_id.and_then(|id| table.get(&id)) {
            slot.name = Some(entry.name.clone());
            slot.op_type = entry.op_type.clone().or(slot.op_type.take());
            slot.joins_neighbours = true;
        }
    }
}
