//! Sorts trace files into streams, and streams into the traces of one hardware context each.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::note::Note;
use crate::readers::amd::parse::aie_config::{self, TraceConfig};
use crate::readers::amd::parse::aie_events::Unit;
use crate::readers::amd::parse::aie_trace::{Frame, Stream};
use crate::readers::amd::parse::file_ids::{FileIds, agree};
use crate::readers::amd::{TRACE, TRACE_CONFIG};
use crate::readers::{Input, Source};

pub(super) type Configs<'a> = Vec<(&'a Source, Arc<TraceConfig>)>;

/// The streams that were set up together.
pub(super) struct Group<'a> {
    /// Each stream's files, in order of inference.
    pub(super) streams: Vec<Vec<&'a Source>>,
    pub(super) config: Option<Arc<TraceConfig>>,
}

impl<'a> Group<'a> {
    pub(super) fn first(&self) -> &'a Source {
        self.streams[0][0]
    }
}

pub(super) fn configs<'a>(input: &mut Input<'a>) -> Configs<'a> {
    input.parse_all(TRACE_CONFIG, |text| aie_config::parse(text).map(Arc::new))
}

pub(super) fn find<'a>(input: &Input<'a>, configs: &Configs) -> Vec<Group<'a>> {
    let mut groups = BTreeMap::<_, BTreeMap<_, Vec<&Source>>>::new();
    for source in input.sources(TRACE) {
        let (name, ids) = (source.file.name(), FileIds::of(source.file.name()));
        // Only XRT's names say that files belong together.
        let family = if name.starts_with("aie_trace") { "" } else { name };
        let stream = (ids.run, ids.stream, if ids.inference.is_some() { "" } else { name });
        let group = groups
            .entry((source.folder_on_disk(), (ids.ctx, ids.device), family, config_for(source, ids, configs)))
            .or_default();
        group.entry(stream).or_default().push(source);
    }
    let in_order = |mut files: Vec<&'a Source>| {
        files.sort_by_key(|file| FileIds::of(file.file.name()).inference);
        files
    };
    let group = |((.., config), streams): ((_, _, _, Option<usize>), BTreeMap<_, _>)| Group {
        streams: streams.into_values().map(in_order).collect(),
        config: config.map(|at| Arc::clone(&configs[at].1)),
    };
    groups.into_iter().map(group).collect()
}

/// The nearest config whose ids do not contradict the trace's. Equal configs count as one.
fn config_for(trace: &Source, ids: FileIds, configs: &Configs) -> Option<usize> {
    let candidates = configs.iter().map(|(file, config)| (file, config, FileIds::of(file.file.name())));
    let candidates = candidates.filter(|(_, _, own)| agree(own.ctx, ids.ctx) && agree(own.device, ids.device));
    let (_, best, _) =
        candidates.min_by_key(|(file, _, own)| (trace.distance_to(file), own.ctx != ids.ctx, own.run != ids.run))?;
    configs.iter().position(|(_, config)| config == best)
}

/// Decodes one stream, or only some of its units, and returns what was wrong with its files.
pub(super) fn decode(files: &[&Source], only: Option<&[Unit]>, sink: &mut impl FnMut(Unit, Frame)) -> Vec<Note> {
    let is_the_first = FileIds::of(files[0].file.name()).inference.is_none_or(|number| number <= 1);
    let (mut stream, mut notes, mut expected) = (Stream::suited_to(&files[0].head(), is_the_first), Vec::new(), None);
    stream.only = only.map(<[Unit]>::to_vec);
    let mut first_damaged = None;
    for source in files {
        // Frames go on from the previous inference's file, but not across a missing one.
        let inference = FileIds::of(source.file.name()).inference;
        let due = std::mem::replace(&mut expected, inference.and_then(|number| number.checked_add(1)));
        if due != inference {
            stream.end(sink);
        }
        if let Some((due, _)) = due.zip(inference).filter(|(due, found)| due < found) {
            let message = format!("the stream's files before this one are missing, from inference {due} on");
            let remedy = "shares use only the covered time; copy the missing files if they still exist";
            notes.push(Note::warning("trace_file_missing", message, remedy).about(&source.path));
        }
        if let Err(cause) = source.file.stream(|file| stream.read(file, sink)) {
            notes.push(source.damage_note(&cause.into()));
            expected = None;
        }
        first_damaged = first_damaged.or(stream.is_damaged().then_some(source));
    }
    stream.end(sink);
    notes.extend(stream.damage.notes().into_iter().map(|note| note.about(&first_damaged.unwrap_or(&files[0]).path)));
    notes
}
