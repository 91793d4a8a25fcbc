//! The tables that say what a run is and where it came from.

use std::sync::LazyLock;

use chrono::{DateTime, Utc};

use crate::model::tables::COMMON_TABLES;
use crate::readers::READERS;
use crate::table::{Row, Table, table};

/// Every table. `runs` comes first: it is the first to go and the last to arrive, so that an
/// outside reader never finds a run listed whose rows are absent.
pub(crate) static TABLES: LazyLock<Vec<&'static Table>> = LazyLock::new(|| {
    let own = [
        RunRow::TABLE,
        MemberRow::TABLE,
        MemberLayerRow::TABLE,
        PropertyRow::TABLE,
        SourceFileRow::TABLE,
        NoteRow::TABLE,
        StoredFileRow::TABLE,
    ];
    let of_readers = READERS.iter().flat_map(|reader| reader.tables());
    own.iter().chain(COMMON_TABLES).chain(of_readers).copied().collect()
});

pub(crate) fn table_named(name: &str) -> Option<&'static Table> {
    TABLES.iter().copied().find(|table| table.name == name)
}

table! {
    /// One row per run.
    runs: RunRow<'a> {
        /// `capture`, or `merged` for a run made of other runs.
        kind: &'a str,
        /// What ties runs together over time: `--model`, else the compiler's name for the model,
        /// else the design folder's name. A name such as `design` or `main_graph` does not count.
        model: Option<&'a str>,
        /// The hardware as the files name it, such as `Client` (Ryzen AI), `VE2` (Versal), `GPU.0` or `ipu2`.
        device: Option<&'a str>,
        /// When the capture was taken, if its files say. A time with no zone is taken for UTC.
        captured_at: Option<DateTime<Utc>>,
        /// When the run entered the store.
        ingested_at: DateTime<Utc>,
        /// The NPU clock that turned cycles into time. NULL when nothing was timed in cycles.
        clock_mhz: Option<f64>,
        /// Where that clock came from: `option`, `header` or `assumed`.
        clock_source: Option<&'a str>,
        /// The paths given to `ingest`, one per line.
        paths: Option<&'a str>,
        /// A hash of every file that was read, and of the options that say how.
        fingerprint: &'a str,
        /// A hash of the measurements alone, by which a capture is recognised when it is ingested again.
        content_hash: Option<&'a str>,
        /// Hashes of where `paths` led, which tell equal relative paths apart.
        paths_hash: Option<&'a str>,
        /// The options that said how to decode its traces.
        trace_options: Option<&'a str>,
    }
}

table! {
    /// One row per run and member. Views reach their rows through this table, so one definition
    /// serves a capture and a merged run alike.
    run_members: MemberRow<'a> {
        /// The capture that holds the rows. A capture is its own only member.
        member_id: &'a str,
        /// The member's place in the run, from 0.
        ordinal: i32,
        /// A JSON object from the member's names of timelines to the run's, where they differ. Sessions are
        /// numbered in order of start, which can change from one process to the next.
        renamed_timelines: Option<&'a str>,
    }
}

table! {
    /// One row per layer that has another name in a merged run than in its member. ONNX Runtime numbers
    /// the nodes that it adds, as in `ReorderOutput_token_7`, differently in each process.
    member_layers: MemberLayerRow<'a> {
        /// The capture.
        member_id: &'a str,
        /// The clock, by the merged run's name for it.
        timeline: &'a str,
        /// The layer's name in the capture.
        member_layer: &'a str,
        /// Its name in the merged run.
        layer: &'a str,
    }
}

table! {
    /// One row per tag, header field or compiler setting.
    run_properties: PropertyRow<'a> {
        /// The property's name.
        key: &'a str,
        /// Its value, as text.
        value: &'a str,
        /// `tag` if a user set it, `header` if the runtime wrote it, `compiler`, or `result` for a
        /// figure that a tool measured.
        origin: &'a str,
    }
}

table! {
    /// One row per input file.
    source_files: SourceFileRow<'a> {
        /// The path inside the capture or the design folder.
        path: &'a str,
        /// The format it was recognised as. NULL when it was not.
        format: Option<&'a str>,
        /// The file's size.
        size_bytes: i64,
        /// `capture`, `design` (from `--design`) or `names` (from `--names`).
        origin: &'a str,
        /// `taken`, `skipped` (left by another execution, or a copy of another file), `damaged`, `declined`
        /// (a format that cannot be read) or `unrecognised`.
        status: &'a str,
        /// The version of the format's reader, which rises when it is mended. NULL means 1.
        reader_version: Option<i64>,
        /// Whether the format gives the times of layers or inferences, so that damage to it spoils a verdict.
        gives_times: Option<bool>,
    }
}

table! {
    /// One row per repair, guess or loss during ingest.
    ingest_notes: NoteRow<'a> {
        /// `info`, `warning` or `error`.
        severity: &'a str,
        /// A stable name for the kind of note.
        code: &'a str,
        /// The file it is about, if it is about one.
        file: Option<&'a str>,
        /// What happened.
        message: &'a str,
        /// What to do about it.
        remedy: &'a str,
    }
}

table! {
    /// One row per other file of a run, by which `vaisql check` knows that it is whole.
    stored_files: StoredFileRow<'a> {
        /// The file's table.
        table_name: &'a str,
        /// Its size.
        size_bytes: i64,
        /// The 64-bit XXH3 hash of its bytes, in hexadecimal.
        xxh3: &'a str,
    }
}
