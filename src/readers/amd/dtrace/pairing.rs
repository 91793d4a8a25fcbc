//! Pairs dumps with inferences, and samples with timer records.

use std::ops::RangeInclusive;

use super::dumps::Loaded;
use crate::model::Timeline;
use crate::note::Note;
use crate::readers::amd::parse::dtrace::Sample;
use crate::readers::amd::timers::Stamps;
use crate::wording::count;

/// How far the time between two samples may be from that between their records: a fixed part for
/// the probe itself, and one cycle in 400. A real layer varies by more than that from one inference
/// to the next, so a dump of another inference does not pass.
const SLACK_CYCLES: i64 = 1000;
const SLACK_DIVISOR: i64 = 400;

/// A timer file's timeline, with the records behind it.
pub(super) struct Timed<'a> {
    pub(super) timeline: &'a Timeline,
    pub(super) stamps: &'a Stamps,
}

pub(super) struct Pairing<'a> {
    pub(super) timed: Option<&'a Timed<'a>>,
    dumps: usize,
}

/// The samples from a layer's start to its end.
pub(super) struct Window {
    pub(super) samples: RangeInclusive<usize>,
    pub(super) execution: Option<u32>,
}

impl<'a> Pairing<'a> {
    /// Nothing links a context to a timer file, so this takes the one that most dumps fit.
    pub(super) fn best(context: &[Loaded], timed: &'a [Timed]) -> Self {
        let fitting = |pairing: &Self| {
            let groups = context
                .iter()
                .enumerate()
                .flat_map(|(at, loaded)| loaded.dump.groups.values().map(move |samples| (at, samples)));
            groups.filter(|(at, samples)| pairing.inference(*at, samples).is_some()).count()
        };
        let pairing = |timed| Self { timed, dumps: context.len() };
        timed.iter().rev().map(Some).map(pairing).max_by_key(fitting).unwrap_or(pairing(None))
    }

    /// `None` if the samples do not line up with an inference.
    pub(super) fn windows(&self, dump: usize, samples: &[Sample]) -> Option<Vec<Window>> {
        let (timed, inference) = (self.timed?, self.inference(dump, samples)?);
        let stamps = &timed.stamps.cycles[0][timed.stamps.passes[inference].clone()];
        let executions = &timed.timeline.executions;
        let first = executions.partition_point(|execution| (execution.inference as usize) < inference);
        let own = (first as u32..)
            .zip(&executions[first..])
            .take_while(|(_, execution)| execution.inference as usize == inference);
        let sample_at = |cycle: i64| stamps.partition_point(|&stamp| stamp < cycle);
        Some(
            own.map(|(at, execution)| Window {
                samples: sample_at(execution.start)..=sample_at(execution.end),
                execution: Some(at),
            })
            .collect(),
        )
    }

    /// The ring loses the earliest inferences and old dumps stay behind, so the newest pair up.
    fn inference(&self, dump: usize, samples: &[Sample]) -> Option<usize> {
        let timed = self.timed.filter(|timed| self.dumps >= timed.stamps.passes.len())?;
        let inference = (timed.stamps.passes.len() + dump).checked_sub(self.dumps)?;
        let records = timed.stamps.passes[inference].clone();
        // A group of columns has its own microcontroller, and so its own segment of records.
        let follows = |stamps: &Vec<i64>| follows(samples, &stamps[records.clone()]);
        (records.len() == samples.len() && timed.stamps.cycles.iter().any(follows)).then_some(inference)
    }

    pub(super) fn note(&self, context: &[Loaded], unpaired: usize) -> Note {
        let all: usize = context.iter().map(|loaded| loaded.dump.groups.len()).sum();
        let samples = context.last().and_then(|last| last.dump.groups.values().next()).map_or(0, Vec::len);
        let cause = match self.timed.map(|timed| (timed, timed.stamps.passes.last().map_or(0, ExactSizeIterator::len)))
        {
            None => "there is no timer file".to_owned(),
            Some((timed, _)) if timed.stamps.passes.len() != self.dumps => {
                format!("there are {} for {}", count(self.dumps, "dump"), count(timed.stamps.passes.len(), "inference"))
            }
            Some((_, records)) if records != samples => format!(
                "a dump has {} where its inference has {}",
                count(samples, "sample"),
                count(records, "timer record")
            ),
            Some(_) => "their samples differ from the timer records in number or spacing".to_owned(),
        };
        Note::warning(
            "counters_unaligned",
            format!("{unpaired} of {all} series of samples got no layers: {cause}"),
            "the table layer_counters has them from sample to sample; capture again in an empty directory, with no more inferences than the timer buffer holds",
        )
    }
}

fn follows(samples: &[Sample], stamps: &[i64]) -> bool {
    let fired: Vec<(&Sample, &i64)> = samples.iter().zip(stamps).filter(|(sample, _)| sample.has_fired()).collect();
    fired.windows(2).all(|pair| {
        let recorded = pair[1].1 - pair[0].1;
        let difference = pair[1].0.time.wrapping_sub(pair[0].0.time).wrapping_sub(recorded as u32) as i32;
        i64::from(difference).abs() <= SLACK_CYCLES + recorded / SLACK_DIVISOR
    })
}
