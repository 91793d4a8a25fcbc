//! What only vaitrace's files hold.

use crate::table::table;

table! {
    /// One row per row of a vaitrace summary, in true units. The rows of one subgraph on several cores are
    /// alternatives, and functions nest, so never add them.
    dpu_times: DpuTimeRow<'a> {
        /// The summary's timeline. NULL if it has no subgraph.
        timeline: Option<&'a str>,
        /// The subgraph, or the host's function.
        name: &'a str,
        /// True for a function.
        is_function: bool,
        /// The DPU core. NULL for what runs on the CPU.
        core: Option<&'a str>,
        /// The images in one call.
        batch: Option<i64>,
        /// How often it was called, where the file says.
        calls: Option<i64>,
        /// The mean time of a call, as the runtime sees it.
        software_ns: i64,
        /// The same by the core's own counter, from Vitis AI 3.0 on.
        hardware_ns: Option<i64>,
        /// Multiply-accumulate operations for one image.
        macs: Option<i64>,
        /// What one call loads and stores, by its compiled instructions.
        bytes: Option<i64>,
        /// Its rate as a share of the core's peak, as vaitrace gives it.
        efficiency_pct: Option<f64>,
    }
}

table! {
    /// One row per sample of a port of the memory controller. They include all traffic of the chip.
    dpu_ddr_samples: DpuDdrRow<'a> {
        /// When it was taken. Its origin may differ from the calls'.
        time_ns: i64,
        /// `S1` to `S5`.
        port: &'a str,
        /// 10^6 bytes read in a second.
        read_mb_per_s: f64,
        /// The same for writes.
        write_mb_per_s: f64,
    }
}
