//! The options that say what an AI Engine trace's files do not.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::api::TraceOptions;
use crate::api::aie_events::{EventNames, Generation, Module};
use crate::wording::nearest;

#[derive(clap::Args)]
#[command(next_help_heading = "AI Engine traces")]
pub(super) struct TraceArguments {
    /// The events of a module's slots, in order, for a trace with no config. The modules are core,
    /// memory, memtile and shim. Give names or numbers, and nothing for an unused slot
    #[arg(long, value_name = "MODULE=NAME,...", value_parser = parse_events)]
    events: Vec<(Module, Vec<String>)>,
    /// The AI Engine generation, which decides the event numbers and the port width
    #[arg(long, value_enum)]
    generation: Option<Generation>,
    /// A packet's column minus the config's
    #[arg(long, value_name = "COLUMNS", allow_negative_numbers = true, value_parser = clap::value_parser!(i32).range(-127..=127))]
    column_shift: Option<i32>,
    /// Cycles to add to a trace's times, if its clock is not the timers'
    #[arg(long, value_name = "CYCLES", allow_negative_numbers = true, value_parser = clap::value_parser!(i64).range(-1 << 61..1 << 61))]
    trace_offset: Option<i64>,
}

impl ValueEnum for Generation {
    fn value_variants<'a>() -> &'a [Self] {
        &[Self::Aie1, Self::Aie2, Self::Aie2p, Self::Aie2ps]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        let (name, devices) = match self {
            Self::Aie1 => ("aie1", "VCK190"),
            Self::Aie2 => ("aie2", "Phoenix, VEK280"),
            Self::Aie2p => ("aie2p", "Strix"),
            Self::Aie2ps => ("aie2ps", "Versal AI Edge Gen 2"),
        };
        Some(PossibleValue::new(name).help(devices))
    }
}

impl From<TraceArguments> for TraceOptions {
    fn from(TraceArguments { events, generation, column_shift, trace_offset }: TraceArguments) -> Self {
        Self { events: events.into_iter().collect(), generation, column_shift, offset: trace_offset.unwrap_or(0) }
    }
}

fn parse_events(text: &str) -> Result<(Module, Vec<String>), String> {
    let (module, events) =
        text.split_once('=').ok_or("write MODULE=NAME,..., such as core=LOCK_STALL,PORT_RUNNING_0")?;
    let (module, names): (Module, _) = (module.trim().parse()?, EventNames::of(None));
    let events: Vec<String> = events.split(',').map(|event| event.trim().to_uppercase()).collect();
    if events.len() > 8 {
        return Err(format!("a trace has 8 slots, and this lists {}", events.len()));
    }
    let is_known = |event: &&String| {
        event.is_empty() || event.parse::<u8>().is_ok() || names.traceable_in(module).any(|name| name == *event)
    };
    match events.iter().find(|event| !is_known(event)) {
        None => Ok((module, events)),
        Some(unknown) => {
            let hint = nearest(unknown, names.traceable_in(module))
                .map(|near| format!("; did you mean {near}?"))
                .unwrap_or_default();
            Err(format!("a {} module has no event {unknown}{hint}", module.as_str()))
        }
    }
}
