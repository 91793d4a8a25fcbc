//! `record_timer_ts*.json`: ids and cycle counts, in the order of the device's buffer.
//!
//! Header keys came and went without a version change, so each is optional.

use chrono::{DateTime, NaiveDateTime, Utc};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::parse::{Damage, Head, Properties, json};

/// Bytes that one record takes in the device's buffer.
const RECORD_BYTES: i64 = 12;

#[derive(Default)]
pub(crate) struct TimerFile {
    pub(crate) header: Header,
    pub(crate) records: Vec<Record>,
    /// The file ends early, and `records` are the whole ones before the cut.
    pub(crate) is_cut_off: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
pub(crate) struct Record {
    #[serde(deserialize_with = "json::unsigned")]
    pub(crate) id: i64,
    #[serde(deserialize_with = "json::unsigned")]
    pub(crate) cycle: i64,
}

#[derive(Default, Deserialize)]
pub(crate) struct Header(Map<String, Value>);

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("record_timer_ts")
}

pub(crate) fn parse(text: &str) -> Result<TimerFile, Damage> {
    #[derive(Deserialize)]
    struct Content {
        #[serde(default)]
        header: Header,
        record_timer_ts: Vec<Record>,
    }

    let (content, is_cut_off) = match serde_json::from_str::<Content>(text) {
        Ok(content) => (content, false),
        Err(cause) if cause.is_eof() => {
            let closed = format!("{}]}}", &text[..text.rfind('}').map_or(0, |at| at + 1)]);
            (serde_json::from_str(&closed).map_err(|_| cause)?, true)
        }
        Err(cause) => return Err(cause.into()),
    };
    Ok(TimerFile { header: content.header, records: content.record_timer_ts, is_cut_off })
}

impl Header {
    fn integer(&self, key: &str) -> Option<i64> {
        json::integer(self.0.get(key)?)
    }

    fn version_part(&self, part: &str) -> Option<i64> {
        json::integer(self.0.get("schema_version")?.get(part)?)
    }

    /// When the file was written, which is the end of the capture.
    pub(crate) fn written_at(&self) -> Option<DateTime<Utc>> {
        crate::parse::time::moment(self.integer("time_created")?)
    }

    /// The same moment on the capturing machine's wall clock, which other file names use too.
    pub(crate) fn written_at_local(&self) -> Option<NaiveDateTime> {
        NaiveDateTime::parse_from_str(self.0.get("date")?.as_str()?, "%Y-%m-%d %H:%M:%S").ok()
    }

    /// Only the Versal writer uses minor version 2, and for a time it called itself `Client`.
    pub(crate) fn device(&self) -> Option<String> {
        if self.version_part("minor") == Some(2) {
            Some("VE2".to_owned())
        } else {
            self.0.get("device").map(json::text)
        }
    }

    pub(crate) fn clock_mhz(&self) -> Option<f64> {
        json::number(self.0.get("clock_freq_MHz")?).filter(|mhz| *mhz >= 1.0)
    }

    pub(crate) fn segments(&self) -> usize {
        self.integer("num_buffer_segments").map_or(1, |segments| segments.clamp(1, 1 << 20) as usize)
    }

    /// How many records fit in one segment.
    pub(crate) fn segment_capacity(&self) -> Option<usize> {
        let capacity = self.integer("buffer_size")? / RECORD_BYTES / self.segments() as i64;
        usize::try_from(capacity).ok().filter(|capacity| *capacity > 0)
    }

    /// Version 1.0.0 had 32-bit counters at first, and later 64-bit ones under the same header.
    pub(crate) fn may_count_in_32_bits(&self) -> bool {
        self.integer("cycle_size").map_or(self.version_part("minor").unwrap_or(0) == 0, |bytes| bytes == 4)
    }

    pub(crate) fn properties(&self) -> Properties {
        let version =
            ["major", "minor", "patch"].map(|part| self.version_part(part).unwrap_or(0).to_string()).join(".");
        let text = |key: &str, value| if key == "schema_version" { version.clone() } else { json::text(value) };
        let mut properties: Properties = self.0.iter().map(|(key, value)| (key.clone(), text(key, value))).collect();
        properties.sort();
        properties
    }
}
