//! A Poplar profile: its target, its memory and its programs.

use std::path::Path;

use super::builder::RunBuilder;
use super::sources::Source;
use crate::error::Result;
use crate::formats::popvision::{self, Profile};
use crate::formats::{Damage, Format};
use crate::note::Note;
use crate::schema::{IpuLiveRangeRow, IpuProgramRow, IpuStepRow, IpuTileRow, IpuVariableRow, IpuVertexRow};

pub(super) fn read(run: &mut RunBuilder) -> Result<()> {
    let mut sources = run.sources(Format::PoplarProfile);
    // One that keeps a random suffix was never closed.
    sources.sort_by_key(|source| (source.file.modified, source.file.name() == "profile.pop"));
    let Some(source) = sources.pop() else { return Ok(()) };
    for other in sources {
        let message = format!("a run holds one Poplar profile, and {} is newer", source.path);
        run.pass_over(other, Note::warning("older_files_skipped", message, "give this file to ingest by itself"));
    }
    let opened = open(source).and_then(|profile| Ok((profile.about()?, profile)));
    let Some(((properties, note), profile)) = run.sound(source, opened) else { return Ok(()) };
    run.note_all(source, note);
    let architecture = properties.iter().find(|(key, _)| key == "target.architecture").map(|(_, name)| name.clone());
    run.device = run.device.take().or(architecture);
    run.add_properties("compiler", properties);
    write_memory(run, source, &profile)?;
    write_programs(run, source, &profile)
}

fn open(source: &Source) -> Result<Profile, Damage> {
    let start = source.file.head(20)?;
    if !popvision::is_database(&start) {
        return Err(Damage::new("is no SQLite database, as a profile of Poplar 3 is"));
    }
    let has_log = |path: &Path| path.with_file_name(format!("{}-wal", source.file.name())).exists();
    match source.file.plain_path()?.filter(|path| !popvision::keeps_a_log(&start) || has_log(path)) {
        Some(path) => Profile::at(path),
        None => Profile::in_memory(source.file.bytes()?),
    }
}

fn write_memory(run: &mut RunBuilder, source: &Source, profile: &Profile) -> Result<()> {
    for tile in run.sound(source, profile.tiles()).unwrap_or_default() {
        run.has_measurements = true;
        run.out.push(&IpuTileRow {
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
        written = run.out.push(&IpuVariableRow {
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
    run.sound(source, read);
    for range in run.sound(source, profile.live_ranges()).unwrap_or_default() {
        let (from_step, to_step) = range.steps;
        run.out.push(&IpuLiveRangeRow { tensor: &range.tensor, size_bytes: range.bytes, from_step, to_step })?;
    }
    Ok(())
}

fn write_programs(run: &mut RunBuilder, source: &Source, profile: &Profile) -> Result<()> {
    for set in run.sound(source, profile.vertices()).unwrap_or_default() {
        let (name, vertex_type) = (set.name.as_deref(), set.vertex_type.as_deref());
        run.out.push(&IpuVertexRow { compute_set: set.compute_set, name, vertex_type, vertices: set.count })?;
    }
    let (changes, mut live_bytes) = (run.sound(source, profile.liveness_changes()).unwrap_or_default(), 0_i64);
    for place in run.sound(source, profile.program_tree()).unwrap_or_default() {
        run.has_measurements = true;
        live_bytes = live_bytes.saturating_add(changes.get(&place.step).copied().unwrap_or(0));
        run.out.push(&IpuProgramRow {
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

    let Some(steps) = run.sound(source, profile.executed_steps()) else { return Ok(()) };
    let note = if steps.is_empty() {
        let remedy =
            "the memory figures need none; for times, open a profile of a finished run in the PopVision Graph Analyser";
        Note::info("no_execution", "it records the compiled program and no execution, so nothing is timed", remedy)
    } else {
        let message = "its executed steps were copied as they stand; their meaning is unchecked, so no time is derived";
        Note::info("steps_unchecked", message, "query ipu_executed_steps, or use the PopVision Graph Analyser")
    };
    run.note_all(source, [note]);
    steps.iter().try_for_each(|it| {
        let (step_type, args) = (it.step_type.as_deref(), it.rest.as_deref());
        run.out.push(&IpuStepRow {
            ordinal: it.step,
            step_type,
            program: it.program,
            ipu: it.ipu,
            cycles: it.cycles,
            args,
        })
    })
}
