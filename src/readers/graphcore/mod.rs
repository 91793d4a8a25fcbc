//! A Poplar profile: its target, its memory and its programs.

pub(crate) mod parse;
pub(crate) mod tables;

use std::path::Path;

use super::{Format, Habits, Input, Outline, Rank, Reader, Source, formats};
use crate::error::Result;
use crate::note::Note;
use crate::parse::Damage;
use crate::table::{Row, Table, Tables};
use parse::Profile;
use tables::{IpuLiveRangeRow, IpuProgramRow, IpuStepRow, IpuTileRow, IpuVariableRow, IpuVertexRow};

formats! {
    POPLAR_PROFILE "poplar_profile" 1 Measurement, parse::recognise, "*.pop", gives_times: false;
    POPLAR_JSON "poplar_json" 1 Declined, parse::recognise_json, "graph.json", is_last_resort: true, advice: Some([
        "a JSON profile of Poplar 2.1 or older, a format that Graphcore has retired",
        "profile with Poplar 3 and autoReport.all, and ingest the profile.pop that it writes",
    ]);
    PVTI "pvti" 1 Declined, |_| false, "*.pvti", advice: Some([
        "a PopVision system trace, whose layout is not public",
        "run with POPLAR_ENGINE_OPTIONS='{\"autoReport.all\":\"true\"}', and ingest the profile.pop that it writes",
    ]);
}

#[derive(Debug)]
pub(super) struct Graphcore;

impl Reader for Graphcore {
    fn rank(&self) -> Rank {
        Rank::Tool
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[
            tables::IpuTileRow::TABLE,
            tables::IpuVariableRow::TABLE,
            tables::IpuVertexRow::TABLE,
            tables::IpuProgramRow::TABLE,
            tables::IpuLiveRangeRow::TABLE,
            tables::IpuStepRow::TABLE,
        ]
    }

    fn habits(&self) -> Habits {
        Habits { tool: Some(super::Tool::new("PopVision", "tile_memory")), ..Habits::default() }
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let mut outline = Outline::default();
        let mut sources = input.sources(POPLAR_PROFILE);
        // One that keeps a random suffix was never closed.
        sources.sort_by_key(|source| (source.file.modified, source.file.name() == "profile.pop"));
        let Some(source) = sources.pop() else { return Ok(outline) };
        for other in sources {
            let message = format!("a run holds one Poplar profile, and {} is newer", source.path);
            input.pass_over(other, Note::warning("older_files_skipped", message, "give this file to ingest by itself"));
        }
        let opened = open(source).and_then(|profile| Ok((profile.about()?, profile)));
        let Some(((properties, note), profile)) = input.sound(source, opened) else { return Ok(outline) };
        input.note_all(source, note);
        let architecture =
            properties.iter().find(|(key, _)| key == "target.architecture").map(|(_, name)| name.clone());
        outline.facts.device = architecture;
        outline.facts.add_properties("compiler", properties);
        outline.write_later(move |_, input, out| {
            write_memory(input, source, &profile, out)?;
            write_programs(input, source, &profile, out)
        });
        Ok(outline)
    }
}

fn open(source: &Source) -> Result<Profile, Damage> {
    let start = source.file.head(20)?;
    if !parse::is_database(&start) {
        return Err(Damage::new("is no SQLite database, as a profile of Poplar 3 is"));
    }
    let has_log = |path: &Path| path.with_file_name(format!("{}-wal", source.file.name())).exists();
    match source.file.plain_path()?.filter(|path| !parse::keeps_a_log(&start) || has_log(path)) {
        Some(path) => Profile::at(path),
        None => Profile::in_memory(source.file.bytes()?),
    }
}

fn write_memory(input: &mut Input, source: &Source, profile: &Profile, out: &mut Tables) -> Result<()> {
    for tile in input.sound(source, profile.tiles()).unwrap_or_default() {
        input.has_measurements = true;
        out.push(&IpuTileRow {
            tile: tile.tile,
            ipu: tile.ipu,
            capacity_bytes: tile.capacity,
            used_bytes: tile.total,
            with_gaps_bytes: tile.with_gaps,
            always_live_bytes: tile.always_live,
            peak_temporary_bytes: tile.peak_temporary,
        })?;
    }
    let mut written = Ok(());
    let read = profile.for_each_variable(|it| {
        let (tensor, category, tile, is_always_live) = (it.tensor, it.category, it.tile, it.is_always_live);
        written = out.push(&IpuVariableRow {
            variable: it.name,
            tensor,
            category,
            tile,
            size_bytes: it.bytes,
            is_always_live,
        });
        written.is_ok()
    });
    written?;
    input.sound(source, read);
    for range in input.sound(source, profile.live_ranges()).unwrap_or_default() {
        let (from_step, to_step) = range.steps;
        out.push(&IpuLiveRangeRow { tensor: &range.tensor, size_bytes: range.bytes, from_step, to_step })?;
    }
    Ok(())
}

fn write_programs(input: &mut Input, source: &Source, profile: &Profile, out: &mut Tables) -> Result<()> {
    for set in input.sound(source, profile.vertices()).unwrap_or_default() {
        let (name, vertex_type) = (set.name.as_deref(), set.vertex_type.as_deref());
        out.push(&IpuVertexRow { compute_set: set.compute_set, name, vertex_type, vertices: set.count })?;
    }
    let (changes, mut live_bytes) = (input.sound(source, profile.liveness_changes()).unwrap_or_default(), 0_i64);
    for place in input.sound(source, profile.program_tree()).unwrap_or_default() {
        input.has_measurements = true;
        live_bytes = live_bytes.saturating_add(changes.get(&place.step).copied().unwrap_or(0));
        out.push(&IpuProgramRow {
            step: place.step,
            parent_step: place.parent_step,
            depth: place.depth,
            program: place.program,
            program_type: place.program_type.as_deref(),
            name: place.name.as_deref(),
            compute_set: place.compute_set,
            repeats: place.repeats,
            sent_bytes: place.sent_bytes,
            temporary_bytes: (!changes.is_empty()).then_some(live_bytes),
        })?;
    }

    let Some(steps) = input.sound(source, profile.executed_steps()) else { return Ok(()) };
    let note = if steps.is_empty() {
        let remedy =
            "the memory figures need none; for times, open a profile of a finished run in the PopVision Graph Analyser";
        Note::info("no_execution", "it records the compiled program and no execution, so nothing is timed", remedy)
    } else {
        let message = "its executed steps were copied as they stand; their meaning is unchecked, so no time is derived";
        Note::info("steps_unchecked", message, "query ipu_executed_steps, or use the PopVision Graph Analyser")
    };
    input.note_all(source, [note]);
    steps.iter().try_for_each(|it| {
        let (step_type, args) = (it.step_type.as_deref(), it.rest.as_deref());
        out.push(&IpuStepRow { ordinal: it.step, step_type, program: it.program, ipu: it.ipu, cycles: it.cycles, args })
    })
}
