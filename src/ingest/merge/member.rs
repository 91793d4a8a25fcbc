//! What a merge needs to know of a capture, under the merged run's names for its timelines and layers.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::evidence::pairing::{Session, Sessions};
use crate::model::Property;
use crate::model::tables::{InferenceRow, LayerRow, LayerShapeRow, TimelineRow};
use crate::readers::habits;
use crate::store::{Run, RunId, Snapshot};
use crate::table::Row;

pub(super) struct Member {
    pub(super) run: Run,
    pub(super) properties: Vec<Property>,
    /// By timeline and name.
    pub(super) layers: BTreeMap<(String, String), Layer>,
    /// By timeline, the shapes of the model's inputs.
    pub(super) inputs: BTreeMap<String, BTreeSet<String>>,
    /// From its own names for timelines to the merged run's, where they differ.
    pub(super) renamed: BTreeMap<String, String>,
    /// The same for layers, by timeline and name.
    pub(super) renamed_layers: BTreeMap<(String, String), String>,
}

pub(super) struct Layer {
    pub(super) op_type: Option<String>,
    /// Its own shapes, by the model's inputs if those are known.
    pub(super) shapes: BTreeMap<Option<String>, String>,
    pub(super) is_nested: bool,
    /// Its place in order of execution.
    ordinal: usize,
}

/// A merged run among `runs` stands for its members.
pub(super) fn load_all(store: &Snapshot, runs: &[RunId]) -> Result<Vec<Member>> {
    let mut ids = runs.iter().map(|run| store.members(run)).collect::<Result<Vec<_>>>()?.concat();
    let (mut seen, mut sessions) = (BTreeSet::new(), Sessions::default());
    ids.retain(|id| seen.insert(id.clone()));
    let mut members = Vec::new();
    for id in &ids {
        let member = Member::load(store, id)?;
        let own = member.sessions(store)?;
        let names = Vec::from_iter(own.iter().map(|session| session.name.clone()));
        let member =
            member.rename(names.into_iter().zip(sessions.pair(own)).filter(|(own, paired)| own != paired).collect());
        members.push(member.rename_layers(&members));
    }
    Ok(members)
}

impl Member {
    fn load(store: &Snapshot, id: &RunId) -> Result<Self> {
        let mut inputs = BTreeMap::<String, BTreeSet<String>>::new();
        let inferences = store.read(InferenceRow::TABLE, id, |row| row.text("timeline").zip(row.text("shapes")))?;
        for (timeline, shapes) in inferences.into_iter().flatten() {
            inputs.entry(timeline).or_default().insert(shapes);
        }
        let layers = store.read(LayerRow::TABLE, id, |row| {
            let [timeline, name] = ["timeline", "layer"].map(|column| row.text(column).unwrap_or_default());
            let only_inputs =
                inputs.get(&timeline).map_or(Some(None), |all| (all.len() == 1).then(|| all.first().cloned()));
            let shapes = only_inputs.zip(row.text("shapes")).into_iter().collect();
            (
                (timeline, name),
                Layer {
                    op_type: row.text("op_type"),
                    shapes,
                    is_nested: row.text("parent_layer").is_some(),
                    ordinal: 0,
                },
            )
        })?;
        let mut layers =
            BTreeMap::from_iter((0..).zip(layers).map(|(ordinal, (key, layer))| (key, Layer { ordinal, ..layer })));
        if inputs.values().any(|all| all.len() > 1) {
            let columns = ["timeline", "layer", "shapes", "layer_shapes"];
            for [timeline, name, inputs, shapes] in
                store.read(LayerShapeRow::TABLE, id, |row| columns.map(|it| row.text(it)))?
            {
                if let Some(layer) = timeline.zip(name).and_then(|key| layers.get_mut(&key)) {
                    layer.shapes.extend(shapes.map(|shapes| (inputs, shapes)));
                }
            }
        }
        Ok(Self {
            run: store.run(id)?,
            properties: store.properties(id)?,
            layers,
            inputs,
            renamed: BTreeMap::new(),
            renamed_layers: BTreeMap::new(),
        })
    }

    /// Its sessions. Other timelines are numbered by their files, in a fixed order.
    fn sessions(&self, store: &Snapshot) -> Result<Vec<Session>> {
        let names = store.read(TimelineRow::TABLE, &self.run.id, |row| {
            row.text("timeline")
                .filter(|_| habits(|it| it.session_flows).any(|flow| row.text("flow").as_deref() == Some(flow)))
        })?;
        let session = |name: String| {
            let mut session = Session::new(&name);
            let outermost = self.layers.iter().filter(|((timeline, _), layer)| *timeline == name && !layer.is_nested);
            outermost.for_each(|((_, name), layer)| session.add_layer(name, layer.op_type.as_deref()));
            session
        };
        Ok(names.into_iter().flatten().map(session).collect())
    }

    /// Its layers on a timeline by their names less any generated number, each list in order of execution.
    fn namesakes(&self, timeline: &str) -> BTreeMap<&str, Vec<(&String, &Layer)>> {
        let mut by_stem = BTreeMap::<_, Vec<_>>::new();
        for ((_, name), layer) in self.layers.iter().filter(|((own, _), _)| own == timeline) {
            let numbered = habits(|it| it.generated_marks)
                .find_map(|mark| name.rsplit_once(mark))
                .filter(|(_, number)| number.parse::<u64>().is_ok());
            by_stem.entry(numbered.map_or(name.as_str(), |(stem, _)| stem)).or_default().push((name, layer));
        }
        by_stem.values_mut().for_each(|layers| layers.sort_by_key(|(_, layer)| layer.ordinal));
        by_stem
    }

    /// Gives each layer with a generated name that of its counterpart in the first member with its timeline.
    fn rename_layers(mut self, earlier: &[Self]) -> Self {
        let mut renamed = BTreeMap::new();
        for timeline in BTreeSet::from_iter(self.layers.keys().map(|(timeline, _)| timeline)) {
            let first = earlier.iter().map(|member| member.namesakes(timeline)).find(|all| !all.is_empty());
            let mut first = first.unwrap_or_default();
            for (stem, own) in self.namesakes(timeline) {
                let mut theirs = first.remove(stem).filter(|theirs| theirs.len() == own.len()).unwrap_or_default();
                for (name, layer) in own.into_iter().take(theirs.len()) {
                    let (paired, _) =
                        theirs.remove(theirs.iter().position(|(_, it)| !it.contradicts(layer)).unwrap_or(0));
                    renamed.extend((name != paired).then(|| ((timeline.clone(), name.clone()), paired.clone())));
                }
            }
        }
        let key = |own: (String, String)| renamed.get(&own).map_or(own.clone(), |name| (own.0.clone(), name.clone()));
        self.layers = self.layers.into_iter().map(|(own, layer)| (key(own), layer)).collect();
        Self { renamed_layers: renamed, ..self }
    }

    fn rename(self, renamed: BTreeMap<String, String>) -> Self {
        let name = |own: String| renamed.get(&own).cloned().unwrap_or(own);
        Self {
            layers: self.layers.into_iter().map(|((timeline, layer), it)| ((name(timeline), layer), it)).collect(),
            inputs: self.inputs.into_iter().map(|(timeline, it)| (name(timeline), it)).collect(),
            renamed,
            ..self
        }
    }
}

impl Layer {
    /// A capture that lacks the compiler's report has no shapes, which is no evidence. Nor are the shapes
    /// for other inputs, or for a cache of another length.
    pub(super) fn contradicts(&self, other: &Self) -> bool {
        let differs = |(inputs, shapes): (&Option<String>, &String)| {
            let mut comparable =
                other.shapes.iter().filter(|(own, _)| *own == inputs || own.is_none() || inputs.is_none());
            !inputs.as_ref().is_some_and(|inputs| inputs.contains('*')) && comparable.any(|(_, own)| own != shapes)
        };
        (self.op_type.is_some() && other.op_type.is_some() && self.op_type != other.op_type)
            || self.shapes.iter().any(differs)
    }
}
