//! The parts of an AI Engine array that can be traced, and the names of their events.

use std::fmt;
use std::str::FromStr;

const EVENTS: &str = include_str!("aie_events.txt");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Generation {
    Aie1,
    Aie2,
    Aie2p,
    Aie2ps,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Module {
    Core,
    /// The memory of a core tile.
    Memory,
    Memtile,
    Shim,
}

/// One module of one tile, which has a trace of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Unit {
    pub(crate) col: i32,
    pub(crate) row: i32,
    pub(crate) module: Module,
}

/// A DMA channel. S2MM writes a stream into the tile's memory, and MM2S reads it onto one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Channel {
    S2mm(i64),
    Mm2s(i64),
}

impl Generation {
    pub(crate) fn as_str(self) -> &'static str {
        ["aie1", "aie2", "aie2p", "aie2ps"][self as usize]
    }

    /// What a port moves in each cycle that it runs.
    pub(crate) fn port_bytes(self) -> i64 {
        if matches!(self, Self::Aie1 | Self::Aie2) { 4 } else { 8 }
    }
}

impl Module {
    pub(crate) fn as_str(self) -> &'static str {
        ["core", "memory", "memtile", "shim"][self as usize]
    }
}

impl FromStr for Module {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let mut modules = [Self::Core, Self::Memory, Self::Memtile, Self::Shim].into_iter();
        modules
            .find(|module| module.as_str().eq_ignore_ascii_case(name))
            .ok_or("the modules are core, memory, memtile and shim")
    }
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({},{})", self.module.as_str(), self.col, self.row)
    }
}

impl Channel {
    /// A shim's own memory is DDR, so its MM2S channels read DDR and its S2MM channels write it.
    pub(crate) fn name_on(self, module: Module) -> String {
        match (self, module) {
            (Self::Mm2s(number), Module::Shim) => format!("read{number}"),
            (Self::S2mm(number), Module::Shim) => format!("write{number}"),
            (Self::Mm2s(number), _) => format!("mm2s{number}"),
            (Self::S2mm(number), _) => format!("s2mm{number}"),
        }
    }
}

/// The events of one generation.
pub(crate) struct EventNames(Vec<(Module, i64, &'static str)>);

impl EventNames {
    /// With no generation, the names of them all.
    pub(crate) fn of(generation: Option<Generation>) -> Self {
        let event = |line: &'static str| {
            let mut words = line.split_whitespace();
            let event = (words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.next()?);
            generation.is_none_or(|generation| words.any(|word| word == generation.as_str())).then_some(event)
        };
        Self(EVENTS.lines().filter_map(event).collect())
    }

    pub(crate) fn name(&self, module: Module, number: i64) -> Option<&'static str> {
        self.0.iter().find(|event| (event.0, event.1) == (module, number)).map(|event| event.2)
    }

    /// What a module's trace can hold. A core's events reach its memory module by broadcast.
    pub(crate) fn traceable_in(&self, module: Module) -> impl Iterator<Item = &'static str> {
        self.0
            .iter()
            .filter(move |event| event.0 == module || (event.0, module) == (Module::Core, Module::Memory))
            .map(|event| event.2)
    }
}
