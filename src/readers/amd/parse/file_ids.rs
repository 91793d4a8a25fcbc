//! The ids in the names of trace and dtrace files, as in `aie_trace_ctx_1_run_0_inf_3_strm_0.txt`.

use chrono::{NaiveDateTime, TimeDelta};

use crate::parse::time::time_in;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FileIds {
    /// The hardware context.
    pub(crate) ctx: Option<u64>,
    /// XDP's number for the context, in `aie_trace_gmio_<id>_<stream>.txt` and the name of its config.
    pub(crate) device: Option<u64>,
    /// The run object, which several executions can share.
    pub(crate) run: Option<u64>,
    pub(crate) stream: Option<u64>,
    pub(crate) inference: Option<u64>,
    /// When a dump was taken, on the capturing machine's wall clock.
    pub(crate) stamp: Option<NaiveDateTime>,
}

impl FileIds {
    pub(crate) fn of(name: &str) -> Self {
        let id = |label: &str| name.split_once(label)?.1.split(['_', '.']).next()?.parse().ok();
        let stamp = time_in(name).and_then(|(time, rest)| {
            let microseconds = rest.strip_prefix('-').and_then(|rest| rest.get(..6)?.parse().ok());
            time.checked_add_signed(TimeDelta::microseconds(microseconds.unwrap_or(0)))
        });
        let of_trace = |route: &str| name.strip_prefix(route)?.split_once('_')?.0.parse().ok();
        let device = of_trace("aie_trace_gmio_").or(of_trace("aie_trace_plio_")).or(id("aie_event_runtime_config_"));
        Self { device, ctx: id("_ctx_"), run: id("_run_"), stream: id("_strm_"), inference: id("_inf_"), stamp }
    }
}

/// An id that a name lacks contradicts nothing.
pub(crate) fn agree(a: Option<u64>, b: Option<u64>) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}
