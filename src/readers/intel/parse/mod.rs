//! One module per tool, from bytes to typed records.

pub(crate) mod npu_tasks;
pub(crate) mod openvino;
pub(crate) mod vtune;
