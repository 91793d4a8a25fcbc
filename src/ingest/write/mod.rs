//! The pipeline: outline, link, write. It knows no vendor.

mod graph;
mod regions;
mod run;
mod timeline;

pub(crate) use run::is_generic;
pub(super) use run::write_notes;

use super::{Job, Options, link};
use crate::error::{Error, Result};
use crate::model::network::Network;
use crate::model::{Facts, Property, Timeline};
use crate::readers::Input;
use crate::table::Tables;
use crate::wording::some_of;
use run::Findings;

/// Reads the job's files, and writes every table but those that describe the run.
pub(super) fn read_into<'a>(
    job: &'a Job,
    options: &'a Options,
    scratch_folder: &'a std::path::Path,
    out: &mut Tables,
) -> Result<Findings<'a>> {
    let (mut timelines, mut graph, mut facts) = (Vec::new(), None, Facts::default());
    let (mut pending, mut networks) = (Vec::new(), Vec::new());
    for reader in &options.readers.0 {
        let mut input = Input::new(&job.sources, &options.hints, scratch_folder);
        let outline = reader.outline(&mut input)?;
        job.check_wanted()?;
        (graph, facts) = (graph.or(outline.graph), facts.or(outline.facts));
        let first = timelines.len();
        timelines.extend(outline.timelines);
        networks.extend(outline.networks);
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
    let (mut link_notes, sizes) = (Vec::new(), &options.hints.dimensions);
    check_dimensions(&networks, sizes)?;
    let models = link::to_models(&networks, &mut timelines, &mut graph, facts.model.as_deref(), sizes, &mut link_notes);
    link_notes.extend(link::to_graph(&mut timelines, &mut graph, format_of));
    graph::write(&graph, out)?;
    models.iter().try_for_each(|model| graph::write_model(model, out))?;
    timelines.iter().try_for_each(|timeline| timeline::write(timeline, &graph, out))?;
    for (input, own, bulk) in &mut pending {
        bulk.drain(..).try_for_each(|write| write(&timelines[own.clone()], input, out))?;
        job.check_wanted()?;
    }

    let inputs = || pending.iter().map(|(input, ..)| input);
    let before = job.notes.iter().cloned().chain(run::defect_notes(&job.sources));
    let properties = timelines.iter().flat_map(qualified_properties).collect();
    let is_unused =
        |file: &&str| networks.iter().any(|it| it.file == *file) && !models.iter().any(|it| it.network.file == *file);
    let unused = job.sources.iter().map(|source| source.path.as_str()).filter(is_unused);
    // A model that was merely found gives no name, since that would part the run from its history.
    let named = models.first().map(|it| it.network).filter(|it| it.is_given && job.design_name.is_none());
    facts.model = facts.model.or(named.map(|it| it.name.clone()));
    Ok(Findings {
        job,
        options,
        facts: facts.or(Facts { properties, ..Facts::default() }),
        clock: timelines.iter().find_map(|timeline| timeline.clock),
        notes: before.chain(inputs().flat_map(|input| input.notes.clone())).chain(link_notes).collect(),
        passed_over: inputs().flat_map(|input| input.passed_over.clone()).chain(unused).collect(),
        has_a_model: !models.is_empty(),
        has_measurements: inputs().any(|input| input.has_measurements),
    })
}

fn qualified_properties(timeline: &Timeline) -> impl Iterator<Item = Property> {
    timeline.properties.iter().map(|it| Property { key: format!("{}.{}", timeline.name, it.key), ..it.clone() })
}

fn check_dimensions(networks: &[Network], given: &std::collections::BTreeMap<String, i64>) -> Result<()> {
    let open = std::collections::BTreeSet::from_iter(networks.iter().flat_map(Network::dimensions));
    let Some(name) = given.keys().find(|name| !open.contains(name.as_str())) else { return Ok(()) };
    let help = match networks {
        [] => "give the model with --onnx".to_owned(),
        _ if open.is_empty() => "leave out --dim, since its shapes are all fixed".to_owned(),
        _ => format!("its dynamic ones are {}", some_of(open)),
    };
    Err(Error::new(format!("the model has no dynamic dimension {name}")).help(help))
}
