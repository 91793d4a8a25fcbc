//! What every reader turns its files into, and the tables that hold it.

pub(crate) mod block;
mod graph;
pub(crate) mod network;
pub(crate) mod operators;
pub(crate) mod tables;
pub(crate) mod tensor;
mod timeline;
mod unique;
mod work;

use std::collections::HashSet;

use chrono::{DateTime, Utc};

pub(crate) use graph::{Extent, Graph, Node, Totals};
pub(crate) use timeline::{
    Basis, Clock, Counted, Execution, Fed, Inference, InputShapes, Layer, Measure, Phase, Relation, Reported, Shapes,
    Tick, Timeline, TimelineKind,
};
pub(crate) use unique::UniqueNames;
pub(crate) use work::{Work, macs_of};

pub(crate) use operators::multiplies;

use crate::parse::Properties;

/// What the files say about the run as a whole.
#[derive(Default)]
pub(crate) struct Facts {
    pub(crate) model: Option<String>,
    pub(crate) device: Option<String>,
    pub(crate) captured_at: Option<DateTime<Utc>>,
    pub(crate) properties: Vec<Property>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Property {
    pub(crate) key: String,
    pub(crate) value: String,
    pub(crate) origin: String,
}

impl Facts {
    pub(crate) fn add_properties(&mut self, origin: &str, properties: Properties) {
        self.properties.extend(properties.into_iter().map(|(key, value)| Property {
            key,
            value,
            origin: origin.to_owned(),
        }));
    }

    /// Takes from `other` what is not known yet. The first value of a property is the one that counts.
    pub(crate) fn or(mut self, other: Self) -> Self {
        let mut known = HashSet::new();
        self.properties.extend(other.properties);
        self.properties.retain(|property| known.insert(property.key.clone()));
        Self {
            model: self.model.or(other.model),
            device: self.device.or(other.device),
            captured_at: self.captured_at.or(other.captured_at),
            ..self
        }
    }
}
