//! Which run another is judged against, unless the user says. The view `history` chains runs by the same rule.

use std::collections::HashSet;

use super::{Entry, RunId, Snapshot};
use crate::error::Result;
use crate::evidence::pairing::Inputs;
use crate::model::tables::{InferenceRow, LayerRow, TimelineRow};
use crate::table::Row;

/// What two runs must share before their times can be compared.
struct Likeness {
    timelines: HashSet<String>,
    shapes: HashSet<String>,
}

impl Snapshot {
    /// The last run captured before it that has its model and device, and a timeline and an input shape in common.
    pub(crate) fn base_of(&self, run: &RunId) -> Result<Option<RunId>> {
        let Some(own) = self.entry(run)? else { return Ok(None) };
        Ok(self.base_among(own, &self.selectable()?)?.map(|base| base.id.clone()))
    }

    /// Its base. A run that has none may still follow another of its model in order of ingest.
    pub(super) fn predecessor<'a>(&self, own: &Entry, runs: &[&'a Entry]) -> Result<Option<&'a Entry>> {
        let ingested_before =
            runs.iter().copied().rev().filter(|run| (run.ingested_at, &run.id) < (own.ingested_at, &own.id));
        self.base_among(own, runs)?
            .map_or_else(|| self.first_of_its_model(own, ingested_before, |_| Ok(true)), |it| Ok(Some(it)))
    }

    fn base_among<'a>(&self, own: &Entry, runs: &[&'a Entry]) -> Result<Option<&'a Entry>> {
        let place = |run: &Entry| (run.captured_at, run.ingested_at, run.id.clone());
        let is_on_its_device = |run: &Entry| run.device.as_ref().zip(own.device.as_ref()).is_none_or(|(a, b)| a == b);
        let mut earlier = runs.to_vec();
        earlier.retain(|run| run.model == own.model && is_on_its_device(run) && place(run) < place(own));
        earlier.sort_by_cached_key(|run| place(run));
        let likeness = self.likeness(own)?;
        self.first_of_its_model(own, earlier.into_iter().rev(), |run| Ok(self.likeness(run)?.fits(&likeness)))
    }

    /// With no model's name to go by, two runs must have most of their layers' names in common.
    fn first_of_its_model<'a>(
        &self,
        own: &Entry,
        runs: impl Iterator<Item = &'a Entry>,
        fits: impl Fn(&Entry) -> Result<bool>,
    ) -> Result<Option<&'a Entry>> {
        let layers = own.model.is_none().then(|| self.named_layers(own)).transpose()?;
        for run in
            runs.take_while(|_| layers.as_ref().is_none_or(|it| !it.is_empty())).filter(|run| run.model == own.model)
        {
            let is_alike = |own: &HashSet<_>| -> Result<bool> {
                let other = self.named_layers(run)?;
                Ok(own.intersection(&other).count() * 3 >= own.len().max(other.len()) * 2)
            };
            if layers.as_ref().map_or(Ok(true), is_alike)? && fits(run)? {
                return Ok(Some(run));
            }
        }
        Ok(None)
    }

    fn named_layers(&self, run: &Entry) -> Result<HashSet<[Option<String>; 2]>> {
        let layers = self.read(LayerRow::TABLE, run.first_capture(), |row| {
            (row.truth("is_named") == Some(true)).then(|| ["layer", "op_type"].map(|column| row.text(column)))
        })?;
        Ok(layers.into_iter().flatten().collect())
    }

    fn likeness(&self, run: &Entry) -> Result<Likeness> {
        let texts = |table, column| -> Result<_> {
            Ok(self.read(table, run.first_capture(), |row| row.text(column))?.into_iter().flatten().collect())
        };
        Ok(Likeness {
            timelines: texts(TimelineRow::TABLE, "timeline")?,
            shapes: texts(InferenceRow::TABLE, "shapes")?,
        })
    }
}

impl Likeness {
    fn fits(&self, other: &Self) -> bool {
        let has_no_shapes = self.shapes.is_empty() || other.shapes.is_empty();
        let mut inputs = Inputs::default();
        let [own, others] =
            [self, other].map(|run| inputs.pair(&Vec::from_iter(run.shapes.iter().map(|it| Some(it.as_str())))));
        !self.timelines.is_disjoint(&other.timelines) && (has_no_shapes || own.iter().any(|it| others.contains(it)))
    }
}
