//! Which device ran a layer. Counter files do not say, but each plugin's kernels give it away.

use std::collections::BTreeSet;

use crate::readers::intel::parse::openvino::report::Report;
use crate::readers::intel::parse::openvino::{Counter, Counters};

/// The device of a report, unless that is a choice among several, such as `AUTO` or `HETERO:NPU,CPU`.
pub(super) fn named(report: &Report) -> Option<&str> {
    report
        .device()
        .filter(|name| !name.contains([':', ',']) && !["", "AUTO", "MULTI", "HETERO", "BATCH"].contains(name))
}

/// `GPU.0` and `NPU.3720` without their numbers.
pub(super) fn kind(device: &str) -> &str {
    device.split('.').next().unwrap_or_default()
}

/// The one device that the kernels point to.
pub(super) fn by_kernels(counters: &Counters) -> Option<&'static str> {
    let mut devices = counters.blocks.iter().flatten().filter_map(by_kernel);
    devices.next().filter(|first| devices.all(|other| other == *first))
}

/// The devices that ran one layer. Under `MULTI`, each request has its own.
pub(super) fn of_layer<'a>(rows: &[(usize, &Counter)], of_the_run: Option<&'a str>) -> BTreeSet<&'a str> {
    match of_the_run {
        Some(device) => [kind(device)].into(),
        None => rows.iter().filter_map(|(_, row)| by_kernel(row)).collect(),
    }
}

fn by_kernel(counter: &Counter) -> Option<&'static str> {
    let kernel = counter.exec_type.as_str();
    Some(match kernel {
        "DPU" | "Shave" | "DMA" => "NPU",
        _ if kernel.starts_with("Myriad") => "MYRIAD",
        _ if kernel.contains("_gpu_") || kernel.starts_with("reorder_data") => "GPU",
        _ if ["jit_", "brgconv_", "brgemm_", "acl_", "gemm_mlas", "ref_", "unknown_"]
            .iter()
            .any(|start| kernel.starts_with(start)) =>
        {
            "CPU"
        }
        _ => return None,
    })
}
