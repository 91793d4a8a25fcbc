//! The pipeline: outline, link, write. It knows no vendor.

mod graph;
mod regions;
mod run;
mod timeline;

pub(crate) use run::is_generic;
pub(super) use run::write_notes;

use super::{Job, Options, link};
use crate::error::Result;
use crate::model::{Facts, Property, Timeline};
use crate::readers::Input;
use crate::table::Tables;
use run::Findings;

/// Reads the job's files, and writes every table but those that describe the run.
pub(super) fn read_into<'a>(
    job: &'a Job,
    options: &'a Options,
    scratch_folder: &'a std::path::Path,
    out: &mut Tables,
) -> Result<Findings<'a>> {
    let (mut timelines, mut graph, mut facts) = (Vec::new(), None, Facts::default());
    let mut pending = Vec::new();
    for reader in &options.readers.0 {
        let mut input = Input::new(&job.sources, &options.hints, scratch_folder);
        let outline = reader.outline(&mut input)?;
        job.check_wanted()?;
        (graph, facts) = (graph.or(outline.graph), facts.or(outline.facts));
        let first = timelines.len();
        timelines.extend(outline.timelines);
        pending.push((input, first..timelines.len(), outline.bulk));
    }

    link::name(&mut timelines);
    let format_of = |timeline: &Timeline| {
        job.sources
            .iter()
            .find(|source| source.path == timeline.file)
            .and_then(|source| source.format)
            .map_or("", |it| it.name)
    };
    let mut graph = graph.unwrap_or_default();
    let link_notes = link::to_graph(&mut timelines, &mut graph, format_of);
    graph::write(&graph, out)?;
    timelines.iter().try_for_each(|timeline| timeline::write(timeline, out))?;
    for (input, own, bulk) in &mut pending {
        bulk.drain(..).try_for_each(|write| write(&timelines[own.clone()], input, out))?;
        job.check_wanted()?;
    }

    let inputs = || pending.iter().map(|(input, ..)| input);
    let before = job.notes.iter().cloned().chain(run::defect_notes(&job.sources));
    let properties = timelines.iter().flat_map(qualified_properties).collect();
    Ok(Findings {
        job,
        options,
        facts: facts.or(Facts { properties, ..Facts::default() }),
        clock: timelines.iter().find_map(|timeline| timeline.clock),
        notes: before.chain(inputs().flat_map(|input| input.notes.clone())).chain(link_notes).collect(),
        passed_over: inputs().flat_map(|input| input.passed_over.clone()).collect(),
        has_measurements: inputs().any(|input| input.has_measurements),
    })
}

fn qualified_properties(timeline: &Timeline) -> impl Iterator<Item = Property> {
    timeline.properties.iter().map(|it| Property { key: format!("{}.{}", timeline.name, it.key), ..it.clone() })
}
