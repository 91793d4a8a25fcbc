//! One module per file format, from bytes to typed records and notes. Knows no store and no SQL.

pub(crate) mod aie_config;
pub(crate) mod aie_events;
pub(crate) mod aie_trace;
pub(crate) mod compiler;
pub(crate) mod declined;
mod delimited;
pub(crate) mod dtrace;
pub(crate) mod file_ids;
pub(crate) mod host_timers;
pub(crate) mod id_map;
mod json;
pub(crate) mod layer_names;
pub(crate) mod npu_tasks;
pub(crate) mod openvino;
pub(crate) mod ort;
pub(crate) mod popvision;
mod registry;
pub(crate) mod tensor;
pub(crate) mod time;
pub(crate) mod timers;
pub(crate) mod vaiml_names;
pub(crate) mod vtune;
mod xml;
pub(crate) mod xrt_summary;

use std::fmt;

pub(crate) use registry::{Format, HEAD_BYTES, Head, Role};

/// Why a file cannot be read, as the end of a sentence that begins with the file's name.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Damage(pub(crate) String);

impl Damage {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self(cause.into())
    }

    pub(crate) fn over_limit(limit: usize, what: &str) -> Self {
        Self(format!("has more than {} {what}, which is the limit", crate::wording::thousands(limit as i128)))
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<std::io::Error> for Damage {
    fn from(cause: std::io::Error) -> Self {
        Self(format!("cannot be read: {cause}"))
    }
}

impl From<serde_json::Error> for Damage {
    fn from(cause: serde_json::Error) -> Self {
        use serde_json::error::Category;
        Self(match cause.classify() {
            Category::Eof => format!("is cut off at line {}", cause.line()),
            Category::Data => format!("has unexpected content: {cause}"),
            Category::Syntax | Category::Io => format!("is not valid JSON: {cause}"),
        })
    }
}

/// Named values from a file, which become run properties.
pub(crate) type Properties = Vec<(String, String)>;
