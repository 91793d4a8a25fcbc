//! The grammar of the DPU flow's records.
//!
//! An id is `kind << 20 | pdi << 10 | index`, where `pdi` is ten bits of a hash that names one
//! configuration image of the array.
//!
//! ```text
//! run   = RUN_START block+ RUN_END
//! block = PDI_START [two records of unknown meaning] (LAYER_START LAYER_END)* PDI_END
//! ```
//!
//! A run is one execution of one NPU subgraph, so an inference can be several.

use crate::readers::amd::parse::timers::Record;

const PDI_END: i64 = 0;
const PDI_START: i64 = 1;
const LAYER_END: i64 = 2;
const LAYER_START: i64 = 3;
const RUN_START: i64 = 10;
const RUN_END: i64 = 11;

pub(super) struct NpuRun {
    /// The position of its first record.
    pub(super) start: usize,
    pub(super) blocks: Vec<Block>,
    pub(super) has_start: bool,
    has_end: bool,
}

/// The layers of one PDI in one run.
pub(super) struct Block {
    pub(super) pdi: i64,
    pub(super) layers: Vec<TimedLayer>,
    has_start: bool,
    has_end: bool,
    has_stray_record: bool,
}

pub(super) struct TimedLayer {
    pub(super) start_id: i64,
    pub(super) start: usize,
    pub(super) end: usize,
}

pub(super) fn pdi_of(id: i64) -> i64 {
    (id >> 10) & 1023
}

pub(super) fn index_of(id: i64) -> i64 {
    id & 1023
}

fn kind_of(id: i64) -> i64 {
    id >> 20
}

/// The other flows count from 0 or 100, and never reach the bits that hold the kind.
pub(super) fn recognise(records: &[Record]) -> bool {
    let is_dpu = |record: &&Record| matches!(kind_of(record.id), PDI_START..=LAYER_START | RUN_START | RUN_END);
    records.iter().filter(is_dpu).count() * 2 >= records.len()
}

pub(super) fn parse(records: &[Record]) -> Vec<NpuRun> {
    let has_markers = records.iter().any(|record| matches!(kind_of(record.id), RUN_START | RUN_END));
    let (opener, closer) = if has_markers { (RUN_START, RUN_END) } else { (PDI_START, PDI_END) };
    let mut runs: Vec<NpuRun> = Vec::new();
    let mut open_layer = None;
    for (at, &Record { id, .. }) in records.iter().enumerate() {
        let kind = kind_of(id);
        let mut run = match runs.pop_if(|run| kind != opener && !run.has_end) {
            Some(run) => run,
            None => NpuRun { start: at, blocks: Vec::new(), has_start: kind == opener, has_end: false },
        };
        run.has_end = kind == closer;
        if matches!(kind, PDI_END..=LAYER_START) {
            // The device records twenty bits of a PDI's hash, of which the map knows the low ten.
            let pdi = if matches!(kind, PDI_START | PDI_END) { index_of(id) } else { pdi_of(id) };
            let mut block = match run.blocks.pop_if(|block| kind != PDI_START && !block.has_end) {
                Some(block) => block,
                None => Block {
                    pdi,
                    layers: Vec::new(),
                    has_start: kind == PDI_START,
                    has_end: false,
                    has_stray_record: false,
                },
            };
            block.has_end = kind == PDI_END;
            match open_layer.take() {
                Some((start_id, start)) if start_id == id + (1 << 20) && kind == LAYER_END && start >= run.start => {
                    block.pdi = pdi;
                    block.layers.push(TimedLayer { start_id, start, end: at });
                }
                unclosed => block.has_stray_record |= kind == LAYER_END || (unclosed.is_some() && kind != PDI_START),
            }
            open_layer = (kind == LAYER_START).then_some((id, at));
            run.blocks.push(block);
        }
        runs.push(run);
    }
    runs
}

impl NpuRun {
    pub(super) fn is_whole(&self) -> bool {
        self.has_start && self.has_end && self.blocks.iter().all(Block::is_whole)
    }
}

impl Block {
    pub(super) fn is_whole(&self) -> bool {
        self.has_start && self.has_end && !self.has_stray_record
    }
}
