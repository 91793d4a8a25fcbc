//! What each slot of each unit holds, from the runtime config or from `--events`.

use std::collections::BTreeMap;

use super::groups::Group;
use super::survey::Survey;
use crate::note::Note;
use crate::readers::Input;
use crate::readers::amd::counter_names::STALL;
use crate::readers::amd::parse::aie_config::{TraceConfig, UnitConfig};
use crate::readers::amd::parse::aie_events::{Channel, EventNames, Generation, Module, Unit};
use crate::wording::some_of;

/// A core's stall events and their counters. The group is the other four ORed.
pub(super) const STALLS: [(&str, &str); 5] = [
    ("GROUP_STALL", STALL),
    ("MEMORY_STALL", "memory_stall"),
    ("STREAM_STALL", "stream_stall"),
    ("CASCADE_STALL", "cascade_stall"),
    ("LOCK_STALL", "lock_stall"),
];

#[derive(Debug, Default, Clone)]
pub(super) struct Slot {
    pub(super) event: Option<String>,
    pub(super) channel: Option<Channel>,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub(super) slots: [Slot; 8],
    /// The slots of the two pulses that stand for a busy stall's rise and fall. The rise's slot
    /// has the stall's name.
    pub(super) edges: Option<(usize, usize)>,
    pub(super) port_bytes: Option<i64>,
    /// This unit gives the tile's core counters. Both units of a tile can trace the same stalls.
    pub(super) counts_core: bool,
}

impl Plan {
    /// The first slot that holds this event.
    pub(super) fn slot_of(&self, event: &str) -> Option<usize> {
        self.slots.iter().position(|slot| slot.event.as_deref() == Some(event))
    }
}

impl Slot {
    /// The number of the monitor, for an event such as `PORT_RUNNING_2` with the kind `RUNNING`.
    pub(super) fn monitor(&self, kind: &str) -> Option<usize> {
        self.event.as_deref()?.split_once("PORT_")?.1.strip_prefix(kind)?.strip_prefix('_')?.parse().ok()
    }
}

pub(super) fn plan(
    group: &Group,
    survey: &Survey,
    stated: Option<Generation>,
    input: &mut Input,
) -> BTreeMap<Unit, Plan> {
    let options = &input.hints.trace;
    let config = group.config.as_deref();
    let generation = stated.or(config.is_some_and(|config| config.points_to_aie2ps).then_some(Generation::Aie2ps));
    let names = EventNames::of(generation.or(Some(Generation::Aie2)));
    let units: Vec<Unit> = survey.segments.keys().copied().collect();
    let mut notes = Vec::new();
    let shift = config.and_then(|config| options.column_shift.or_else(|| find_shift(config, &units, &mut notes)));

    let plan_of = |unit: Unit| {
        let config =
            config.zip(shift).and_then(|(config, shift)| config.units.get(&Unit { col: unit.col - shift, ..unit }));
        let plan = match (options.events.get(&unit.module), config) {
            (Some(events), _) => from_option(events, unit.module, &names),
            (None, Some(config)) => from_config(config, &names),
            (None, None) => Plan::default(),
        };
        (unit, Plan { port_bytes: generation.map(Generation::port_bytes), ..plan })
    };
    let mut plans: BTreeMap<Unit, Plan> = units.into_iter().map(plan_of).collect();
    choose_core_units(&mut plans, survey);

    let unnamed: Vec<&Unit> = plans
        .iter()
        .filter(|(_, plan)| plan.slots.iter().all(|slot| slot.event.is_none()))
        .map(|(unit, _)| unit)
        .collect();
    if !unnamed.is_empty() {
        notes.push(Note::warning(
            "events_unnamed",
            format!(
                "nothing says which events were traced in {}, so the slots stay numbered and give no counters",
                some_of(&unnamed)
            ),
            "include aie_event_runtime_config*.json, or list the slots in order with --events MODULE=NAME,...",
        ));
    }
    let uses_numbers = shift.is_some() || options.events.values().flatten().any(|event| event.parse::<i64>().is_ok());
    if generation.is_none() && uses_numbers {
        let message = "no file states the AI Engine generation; event numbers were read as on Ryzen AI (aie2, aie2p), and bytes are not known";
        notes.push(Note::info("generation_assumed", message, "give --generation"));
    }
    input.note_all(group.first(), notes);
    plans
}

/// Packets carry the physical column, and the config's writer may or may not have added the
/// partition's first one.
fn find_shift(config: &TraceConfig, units: &[Unit], notes: &mut Vec<Note>) -> Option<i32> {
    let fits =
        |shift: &i32| units.iter().all(|unit| config.units.contains_key(&Unit { col: unit.col - shift, ..*unit }));
    let remedy = "give --column-shift N: a packet's column minus the config's";
    match (-127..=127).filter(fits).collect::<Vec<_>>().as_slice() {
        shifts if shifts.contains(&0) => return Some(0),
        &[shift] => {
            notes.push(Note::info(
                "columns_shifted",
                format!("the config's columns fit the trace only with a shift of {shift}, which was used"),
                remedy,
            ));
            return Some(shift);
        }
        [] => notes.push(Note::warning(
            "config_mismatch",
            "no column shift gives every traced unit an entry in the config",
            remedy,
        )),
        shifts => notes.push(Note::warning(
            "config_mismatch",
            format!("the config fits the trace with any of the column shifts {}", some_of(shifts)),
            remedy,
        )),
    }
    None
}

/// With no config the monitors' channels are unknown.
fn from_option(events: &[String], module: Module, names: &EventNames) -> Plan {
    let mut plan = Plan::default();
    for (slot, event) in
        plan.slots.iter_mut().zip(events).filter(|(_, event)| !matches!(event.as_str(), "" | "0" | "NONE"))
    {
        slot.event = Some(event.parse().map_or_else(|_| event.clone(), |number| name_of(names, module, number)));
        slot.channel = channel_of(slot, &UnitConfig::default());
    }
    plan
}

fn from_config(config: &UnitConfig, names: &EventNames) -> Plan {
    let mut plan = Plan::default();
    for (slot, event) in plan.slots.iter_mut().zip(&config.events) {
        slot.event = event.map(|(module, number)| name_of(names, module, number));
        slot.channel = channel_of(slot, config);
    }
    // The file does not name the stall. The set's task events say which channel it is about.
    let task =
        plan.slots.iter().find(|slot| slot.event.as_ref().is_some_and(|event| event.ends_with("_START_TASK"))).cloned();
    let edges = plan.slot_of("EDGE_DETECTION_EVENT_0").zip(plan.slot_of("EDGE_DETECTION_EVENT_1"));
    if let (Some(Slot { event: Some(event), channel }), Some((rise, _)), true) =
        (task, edges, config.set.ends_with("channels_stalls"))
    {
        let stall = if event.contains("S2MM") { "STREAM_STARVATION" } else { "STALLED_LOCK" };
        (plan.slots[rise], plan.edges) = (Slot { event: Some(event.replace("START_TASK", stall)), channel }, edges);
    }
    plan
}

fn name_of(names: &EventNames, module: Module, number: i64) -> String {
    names.name(module, number).map_or_else(|| format!("EVENT_{number}"), str::to_owned)
}

fn channel_of(slot: &Slot, config: &UnitConfig) -> Option<Channel> {
    if let Some(monitor) = ["RUNNING", "STALLED", "IDLE", "TLAST"].iter().find_map(|kind| slot.monitor(kind)) {
        return *config.monitors.get(monitor)?;
    }
    // A Versal shim's second interface has channels of its own, which the counters do not cover.
    let event = slot.event.as_deref()?;
    let mut words = event.strip_prefix("NOC0_").unwrap_or(event).strip_prefix("DMA_")?.split('_');
    let (channel, selected): (fn(i64) -> Channel, _) = match words.next()? {
        "S2MM" => (Channel::S2mm, &config.selected_s2mm),
        "MM2S" => (Channel::Mm2s, &config.selected_mm2s),
        _ => return None,
    };
    let number = words.next()?;
    number
        .strip_prefix("SEL")
        .map_or_else(|| number.parse().ok(), |at| *selected.get(at.parse::<usize>().ok()?)?)
        .map(channel)
}

/// For each tile, the timed unit that traces the most kinds of stall.
fn choose_core_units(plans: &mut BTreeMap<Unit, Plan>, survey: &Survey) {
    let mut best = BTreeMap::new();
    for (unit, _) in survey.coverage().filter(|(unit, _)| matches!(unit.module, Module::Core | Module::Memory)) {
        let stalls = STALLS.iter().filter(|(event, _)| plans[&unit].slot_of(event).is_some()).count();
        let entry = best.entry((unit.col, unit.row)).or_insert((0, unit));
        *entry = (*entry).max((stalls, unit));
    }
    for (_, unit) in best.into_values().filter(|(stalls, _)| *stalls > 0) {
        plans.entry(unit).and_modify(|plan| plan.counts_core = true);
    }
}
