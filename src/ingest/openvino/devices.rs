//! Which device ran a layer. Counter files do not say, but each plugin's kernels give it away.

use crate::formats::openvino::report::Report;
use crate::formats::openvino::{Counter, Counters};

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

pub(super) fn of_layer(counter: &Counter, of_the_run: Option<&str>) -> Option<String> {
    of_the_run.map(kind).or_else(|| by_kernel(counter)).map(str::to_owned)
}

fn by_kernel(counter: &Counter) -> Option<&'static str> {
    let kernel = counter.exec_type.as_str();
    Some(match kernel {
        "DPU" | "Shave" | "DMA" => "NPU",
        _ if kernel.starts_with("Myriad") => "MYRIAD",
        _ if kernel.contains("_gpu_") || kernel.starts_with("reorder_data") => "GPU",
        _ if ["jit_", "brgconv_", "brgemm_", "acl_", "gemm_mlas", "ref_any"]
            .iter()
            .any(|start| kernel.starts_with(start)) =>
        {
            "CPU"
        }
        _ => return None,
    })
}
