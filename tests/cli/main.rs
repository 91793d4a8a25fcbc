//! Tests of the library and the real binary. They form one program, since each would link DataFusion again.
//!
//! Those under `corpus` need the folder of real captures named by `VAISQL_CORPUS`, and those under
//! `peers` need outside programs. Both kinds are ignored unless asked for.

mod again;
mod bad_input;
#[cfg(unix)]
mod bench;
mod bi_exports;
mod boundness;
mod captures;
mod check;
mod compare;
mod compatibility;
mod concurrency;
mod corpus;
mod docs;
mod dtrace;

mod exports;
mod fallbacks;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod faults;
mod findings;
#[path = "../../fixtures/generator/mod.rs"]
mod generator;
mod gpu;
mod graph;
mod history;
mod host_timers;
mod identity;
mod large_inputs;
mod large_store;
mod layering;
mod library;
mod limits;
mod merge;
mod model_files;
mod model_links;
mod mutations;
mod noise;
mod npu_tasks;
mod openvino;
mod ort;
mod output;
mod own_sql;
mod pages;
mod peers;
mod platforms;
mod popvision;
mod qnn;
mod reference;
mod roofline;
mod runs;
mod samples;
mod sandbox;
#[cfg(unix)]
mod scratch;
mod server;
mod shapes;
mod shell;
mod sql;
mod store;
mod summaries;
mod sweeps;
mod synthetic;
mod tensorrt;
mod timers;
mod timers_dpu;
mod traces;
mod vaitrace;
mod variants;
mod views;
mod vtune;
mod web;
