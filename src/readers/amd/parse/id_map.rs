//! `dpu_timestamp_info.json` and `dd_timestamp_info.json`: what each timer id marks.

use serde::Deserialize;
use serde_json::Value;

use crate::parse::{Damage, Head, json};

/// The start or the end of a layer or of a group of layers. Events are in execution order.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct MapEvent {
    #[serde(deserialize_with = "json::unsigned")]
    pub(crate) id: i64,
    pub(crate) name: String,
    pub(crate) op_type: Option<String>,
    #[serde(rename = "start")]
    pub(crate) is_start: bool,
    #[serde(rename = "type")]
    pub(crate) level: Level,
    #[serde(default)]
    properties: Value,
}

/// From the outermost to the innermost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Level {
    Subgraph,
    PdiPartition,
    /// One configuration image of the array, in the DPU flow.
    PdiGraph,
    Layer,
    #[serde(other)]
    Unknown,
}

pub(crate) fn recognise_dpu(head: &Head) -> bool {
    head.has_key("events") && head.has_pair("type", "pdi_graph")
}

pub(crate) fn recognise_dispatch(head: &Head) -> bool {
    head.has_key("events") && head.has_key("start") && head.has_pair("type", "subgraph")
}

pub(crate) fn parse(text: &str) -> Result<Vec<MapEvent>, Damage> {
    #[derive(Deserialize)]
    struct Content {
        events: Vec<MapEvent>,
    }

    Ok(serde_json::from_str::<Content>(text)?.events)
}

impl MapEvent {
    /// The argument types and shapes of a DynamicDispatch layer: `bfloat16[1,8], uint8[8,4]`.
    pub(crate) fn shapes(&self) -> Option<String> {
        let property = |name: &str| {
            let properties = self.properties.as_array()?;
            properties.iter().find(|property| property["name"] == name)?["value"].as_str()
        };
        let shapes: Vec<&str> = property("shape")?.split('_').collect();
        // Types are joined with an underscore too, so one that holds an underscore spoils the count.
        let types: Vec<&str> = property("dtype").map(|types| types.split('_').collect()).unwrap_or_default();
        let arguments = shapes.iter().enumerate().map(|(index, shape)| {
            format!("{}[{}]", if types.len() == shapes.len() { types[index] } else { "" }, shape.replace('x', ","))
        });
        Some(arguments.collect::<Vec<_>>().join(", "))
    }
}
