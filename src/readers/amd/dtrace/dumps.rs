//! Loads the dumps of a run, each with the list that says what its readings are.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;

use crate::note::Note;
use crate::readers::amd::parse::dtrace::{self, Dump, Metadata};
use crate::readers::amd::parse::file_ids::{FileIds, agree};
use crate::readers::amd::{DTRACE_JSON, DTRACE_PYTHON, DTRACE_SCRIPT};
use crate::readers::{Input, Source};
use crate::wording::count;

pub(super) struct Loaded<'a> {
    pub(super) source: &'a Source,
    pub(super) dump: Dump,
    pub(super) metadata: Arc<Metadata>,
}

/// The dumps of each hardware context, in time order.
pub(super) fn by_context<'a>(input: &mut Input<'a>) -> Vec<Vec<Loaded<'a>>> {
    let scripts = input.parse_all(DTRACE_SCRIPT, |text| dtrace::parse_metadata(text).map(Arc::new));
    let mut all = python_dumps(input, &scripts);
    all.extend(json_dumps(input, &scripts));
    all.sort_by_key(|loaded| loaded.dump.ids.stamp);

    let unlisted =
        |loaded: &Loaded| loaded.dump.groups.keys().filter(|group| !loaded.metadata.groups.contains_key(group)).count();
    let ignored: usize = all.iter().map(|loaded| loaded.dump.ignored + unlisted(loaded)).sum();
    if let Some(first) = all.iter().find(|loaded| loaded.dump.ignored + unlisted(loaded) > 0) {
        let message = format!("passed over {} that no counter explains", count(ignored, "statement"));
        input.note_all(
            first.source,
            [Note::info("dtrace_ignored", message, "only the samples of XRT's own probe scripts are read")],
        );
    }
    correct_channels(input, &mut all);

    let mut contexts = BTreeMap::<_, Vec<Loaded>>::new();
    for loaded in all {
        if loaded.dump.groups.is_empty() {
            input.note_all(
                loaded.source,
                [Note::warning(
                    "dtrace_empty",
                    "a dump holds no samples",
                    "compile with control_instrumentation, and capture again",
                )],
            );
        } else {
            contexts.entry((loaded.source.folder_on_disk(), loaded.dump.ids.ctx)).or_default().push(loaded);
        }
    }
    contexts.into_values().collect()
}

/// Gives each dump a list of counters that says what its monitors watched.
fn correct_channels(input: &mut Input, all: &mut [Loaded]) {
    let (mut corrected, mut first_unknown) = (HashMap::new(), None);
    for loaded in all {
        let is_late = loaded.dump.is_numbered;
        // The first of the three keeps the key's address from being used again.
        let (_, watched, has_lost_one) =
            corrected.entry((Arc::as_ptr(&loaded.metadata), is_late)).or_insert_with(|| {
                let (watched, has_lost_one) = loaded.metadata.as_watched(is_late);
                (Arc::clone(&loaded.metadata), Arc::new(watched), has_lost_one)
            });
        loaded.metadata = Arc::clone(watched);
        first_unknown = first_unknown.or(has_lost_one.then_some(loaded.source));
    }
    if let Some(source) = first_unknown {
        let message = "XRT's writers before 3 June 2026 can watch other ports than they name, and no script shows that these are DDR channels, so they give no verdict";
        let remedy = "include the .ct script, or capture with a later XRT; layer_counters has them as port_running and port_stalled";
        input.note_all(source, [Note::warning("dtrace_early", message, remedy)]);
    }
}

type Scripts<'a> = [(&'a Source, Arc<Metadata>)];

/// A renamed file has no ids, and then the nearest script is the likeliest.
fn script_of<'a>(source: &Source, dump: &Dump, scripts: &'a Scripts) -> Option<&'a Arc<Metadata>> {
    let is_its_script = |ids: FileIds| agree(ids.ctx, dump.ids.ctx) && agree(ids.run, dump.ids.run);
    let candidates = scripts.iter().filter(|(script, _)| is_its_script(FileIds::of(script.file.name())));
    candidates.min_by_key(|(script, _)| source.distance_to(script)).map(|(_, metadata)| metadata)
}

fn python_dumps<'a>(input: &mut Input<'a>, scripts: &Scripts) -> Vec<Loaded<'a>> {
    let parse =
        |text: &str, name: &str| Ok((Arc::new(dtrace::parse_metadata(text)?), dtrace::parse_python(text, name)));
    let load = |(source, (own, dump)): (&'a Source, (Arc<Metadata>, Dump))| {
        // A script with the same list also has the ports.
        let script = script_of(source, &dump, scripts).filter(|script| script.groups == own.groups);
        Loaded { source, dump, metadata: script.cloned().unwrap_or(own) }
    };
    input.parse_all_named(DTRACE_PYTHON, parse).into_iter().map(load).collect()
}

fn json_dumps<'a>(input: &mut Input<'a>, scripts: &Scripts) -> Vec<Loaded<'a>> {
    let (mut all, mut missing) = (Vec::new(), BTreeSet::new());
    let sources = input.sources(DTRACE_JSON);
    let parse = |source: &&Source| source.file.stream(|file| Ok(dtrace::parse_json(file, source.file.name())))?;
    for (source, dumps) in sources.iter().copied().zip(sources.par_iter().map(parse).collect::<Vec<_>>()) {
        for dump in input.sound(source, dumps).unwrap_or_default() {
            match script_of(source, &dump, scripts) {
                Some(metadata) => all.push(Loaded { source, dump, metadata: Arc::clone(metadata) }),
                None if missing.insert((dump.ids.ctx, dump.ids.run)) => {
                    input.note_all(source, [missing_script(dump.ids)])
                }
                None => {}
            }
        }
    }
    all
}

fn missing_script(ids: FileIds) -> Note {
    let [ctx, run] = [ids.ctx, ids.run].map(|id| id.map_or("*".to_owned(), |id| id.to_string()));
    Note::warning(
        "script_missing",
        format!(
            "a JSON dump does not say which counters it read, and aie_dtrace_ctx_{ctx}_run_{run}.ct, which does, is missing"
        ),
        "AMD's collector leaves that file out; collect with `vaisql collect`, or add the .ct files from the working directory",
    )
}
