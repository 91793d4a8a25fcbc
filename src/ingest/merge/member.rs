//! What a merge needs to know of a capture, under the merged run's names for its timelines.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::evidence::pairing::{Session, Sessions};
use crate::schema::{InferenceRow, LayerRow, LayerShapeRow, Row, TimelineRow};
use crate::store::{Property, Run, RunId, Snapshot};

pub(super) struct Member {
    pub(super) run: Run,
    pub(super) properties: Vec<Property>,
    /// By timeline and name.
    pub(super) layers: BTreeMap<(String, String), Layer>,
    /// By timeline, the shapes of the model's inputs.
    pub(super) inputs: BTreeMap<String, BTreeSet<String>>,
    /// From its own names for timelines to the merged run's, where they differ.
    pub(super) renamed: BTreeMap<String, String>,
}

pub(super) struct Layer {
    pub(super) op_type: Option<String>,
    /// Its own shapes, by the model's inputs if those are known.
    pub(super) shapes: BTreeMap<Option<String>, String>,
    pub(super) is_nested: bool,
}

/// A merged run among `runs` stands for its members.
pub(super) fn load_all(store: &Snapshot, runs: &[RunId]) -> Result<Vec<Member>> {
    let mut ids = runs.iter().map(|run| store.members(run)).collect::<Result<Vec<_>>>()?.concat();
    let (mut seen, mut sessions) = (BTreeSet::new(), Sessions::default());
    ids.retain(|id| seen.insert(id.clone()));
    let load = |id| {
        let member = Member::load(store, id)?;
        let own = member.sessions(store)?;
        let names = Vec::from_iter(own.iter().map(|session| session.name.clone()));
        Ok(member.rename(names.into_iter().zip(sessions.pair(own)).filter(|(own, paired)| own != paired).collect()))
    };
    ids.iter().map(load).collect()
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
                Layer { op_type: row.text("op_type"), shapes, is_nested: row.text("parent_layer").is_some() },
            )
        })?;
        let mut layers = BTreeMap::from_iter(layers);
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
        Ok(Self { run: store.run(id)?, properties: store.properties(id)?, layers, inputs, renamed: BTreeMap::new() })
    }

    /// Its ONNX Runtime sessions. Other timelines are numbered by their files, in a fixed order.
    fn sessions(&self, store: &Snapshot) -> Result<Vec<Session>> {
        let names = store.read(TimelineRow::TABLE, &self.run.id, |row| {
            row.text("timeline").filter(|_| row.text("flow").as_deref() == Some("onnxruntime"))
        })?;
        let session = |name: String| {
            let mut session = Session::new(&name);
            let outermost = self.layers.iter().filter(|((timeline, _), layer)| *timeline == name && !layer.is_nested);
            outermost.for_each(|((_, name), layer)| session.add_layer(name, layer.op_type.as_deref()));
            session
        };
        Ok(names.into_iter().flatten().map(session).collect())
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
