//! One module per file format, from bytes to typed records.

pub(crate) mod aie_config;
pub(crate) mod aie_events;
pub(crate) mod aie_trace;
pub(crate) mod compiler;
pub(crate) mod dtrace;
pub(crate) mod file_ids;
pub(crate) mod host_timers;
pub(crate) mod id_map;
pub(crate) mod layer_names;
pub(crate) mod timers;
pub(crate) mod vaiml_names;
pub(crate) mod xrt_summary;
