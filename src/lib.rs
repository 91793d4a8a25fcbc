//! An embedded analytics database for NPU profiles.
//!
//! Open a [`Store`], ingest captures into it, and query it with SQL. Rows come back as [`arrow`] data.
//!
//! ```
//! use vaisql::arrow::array::AsArray;
//! use vaisql::{IngestOptions, Store};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let folder = tempfile::tempdir()?;
//! let store = Store::open(folder.path())?;
//! let runs = store.ingest("fixtures/demo/baseline", &IngestOptions::default().run_name("first").model("demo"))?;
//! assert_eq!(runs[0].run_id, "first");
//!
//! let rows = store.query("SELECT layer FROM layer_stats WHERE run_id = 'first' ORDER BY mean_us DESC")?;
//! assert_eq!(rows.column(0).as_string::<i32>().value(0), "backbone_conv");
//! # Ok(())
//! # }
//! ```
//!
//! `SELECT * FROM descriptions` explains every table, view and column.

#![warn(missing_docs)]
// Much of the crate serves only the command line and the servers.
#![cfg_attr(not(all(feature = "cli", feature = "postgres")), allow(unused))]

// Each module uses only those below it. `docs/architecture.md` is the map.

#[cfg(feature = "cli")]
mod cli;

#[cfg(all(feature = "cli", feature = "web"))]
mod serve;

mod api;

mod render;

mod engine;

mod ingest;

mod store;

mod readers;

mod model;

mod capture;
mod parse;
mod table;

mod error;
mod evidence;
mod in_use;
mod note;
mod outputs;
mod parallel;
mod program;
mod progress;
mod secret;
mod wording;

/// The release of Arrow that [`Store::query`] gives its rows in.
pub use arrow;

pub use api::{
    Batches, By, CompareOptions, Comparison, Gate, GateOutcome, IngestOptions, Ingested, MergeOptions, Parameter,
    ProfileOptions, Provider, Report, ReportOptions, Session, Store, Transferred,
};
#[cfg(feature = "cli")]
pub use cli::{run_command_line, run_command_line_in_python};
pub use error::{Error, ErrorKind};
pub use progress::Progress;

/// For the crate `vaisql-cluster`, and free to change.
#[doc(hidden)]
pub mod cluster {
    #[cfg(feature = "cli")]
    pub use crate::cli::{Connect, run_command_line_with};
    pub use crate::engine::add_functions;
    pub use crate::engine::cluster::{Cluster, Source};
    pub use crate::engine::distributed::carry_out;
}
