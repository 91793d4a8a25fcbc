//! An embedded analytics database for NPU profiles.
//!
//! The modules are listed from the top of the dependency order down: each may use only those
//! below it. `docs/architecture.md` is the map.

mod cli;

mod serve;

mod render;

mod engine;

mod ingest;

mod store;

mod schema;

mod formats;

mod capture;

mod error;
mod note;
mod outputs;
mod parallel;
mod wording;

pub use cli::run_command_line;
