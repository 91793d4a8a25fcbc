//! `aie_event_runtime_config*.json`: which event each slot of each unit's trace holds.
//!
//! Its writer strips the quotes from empty strings, which leaves `[ , "unused"]`, and keeps them on
//! truth values.

use std::collections::BTreeMap;

use serde_json::Value;

use super::aie_events::{Channel, Module, Unit};
use crate::parse::{Damage, Head, json};

/// The memory module's events that stand for the core's broadcast channels.
const BROADCASTS: std::ops::RangeInclusive<i64> = 107..=122;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct TraceConfig {
    pub(crate) units: BTreeMap<Unit, UnitConfig>,
    /// A shim uses an event that only Versal AI Edge Gen 2 has.
    pub(crate) points_to_aie2ps: bool,
}

#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct UnitConfig {
    /// The name of the metric set.
    pub(crate) set: String,
    /// By slot: the module whose event it is, and the event's number.
    pub(crate) events: Vec<Option<(Module, i64)>>,
    /// The channel that each port monitor watches.
    pub(crate) monitors: Vec<Option<Channel>>,
    /// The channels that a memtile's `SEL0` and `SEL1` events are about.
    pub(crate) selected_s2mm: Vec<Option<i64>>,
    pub(crate) selected_mm2s: Vec<Option<i64>>,
}

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("EventTraceConfigs")
}

pub(crate) fn parse(text: &str) -> Result<TraceConfig, Damage> {
    let content: Value = serde_json::from_str(&json::tidy(text))?;
    let lists = content["EventTraceConfigs"][0].get("TraceConfig").ok_or_else(|| Damage::new("has no TraceConfig"))?;
    let tiles = |list: &str| lists[list].as_array().into_iter().flatten();
    let mut config = TraceConfig::default();
    for tile in tiles("TileTraceConfig") {
        // The core's settings hold the monitors and the broadcasts, for both of the tile's units.
        let core = &tile["core_trace_config"];
        let broadcasts = numbers(&core["BroadcastTraceConfig"]["internal_events_broadcast"]);
        let mut memory = unit_config(tile, &tile["memory_trace_config"], core, Module::Memory);
        for event in memory.events.iter_mut().flatten().filter(|(_, number)| BROADCASTS.contains(number)) {
            if let Some(&Some(number @ 1..)) = broadcasts.get((event.1 - BROADCASTS.start()) as usize) {
                *event = (Module::Core, number);
            }
        }
        config.add(tile, Module::Core, unit_config(tile, core, core, Module::Core))?;
        config.add(tile, Module::Memory, memory)?;
    }
    for tile in tiles("MemTileTraceConfig") {
        config.add(tile, Module::Memtile, unit_config(tile, tile, tile, Module::Memtile))?;
    }
    for tile in tiles("InterfaceTileTraceConfig").chain(tiles("ShimTraceConfig")) {
        let events = numbers(&tile["traced_events"]).into_iter().chain([json::integer(&tile["stop_event"])]);
        config.points_to_aie2ps |= events.flatten().any(|number| number > 127);
        config.add(tile, Module::Shim, unit_config(tile, tile, tile, Module::Shim))?;
    }
    Ok(config)
}

impl TraceConfig {
    fn add(&mut self, tile: &Value, module: Module, config: UnitConfig) -> Result<(), Damage> {
        let place = |key: &str| {
            let place = json::integer(&tile[key]).and_then(|place| u8::try_from(place).ok());
            place.map(i32::from).ok_or_else(|| Damage::new(format!("has a tile with no valid `{key}`")))
        };
        self.units.insert(Unit { col: place("column")?, row: place("row")?, module }, config);
        Ok(())
    }
}

fn unit_config(tile: &Value, own: &Value, ports: &Value, module: Module) -> UnitConfig {
    let (monitors, selected) = (&ports["PortTraceConfig"], &ports["SelTraceConfig"]);
    let monitor = |(at, port): (usize, Option<i64>)| {
        port.map(if json::text(&monitors["master_str"][at]) == "true" { Channel::S2mm } else { Channel::Mm2s })
    };
    let event = |number: Option<i64>| number.filter(|number| *number != 0).map(|number| (module, number));
    UnitConfig {
        set: json::text(&tile["event_trace_name"]),
        events: numbers(&own["traced_events"]).into_iter().map(event).collect(),
        monitors: numbers(&monitors["traced_port_ids"]).into_iter().enumerate().map(monitor).collect(),
        selected_s2mm: numbers(&selected["s2mm_channels"]),
        selected_mm2s: numbers(&selected["mm2s_channels"]),
    }
}

/// -1 means unused.
fn numbers(list: &Value) -> Vec<Option<i64>> {
    list.as_array().into_iter().flatten().map(|item| json::integer(item).filter(|number| *number >= 0)).collect()
}
