//! Tests of the real binary. They form one program, since each would link DataFusion again.
//!
//! Those under `corpus` need the folder of real captures named by `VAISQL_CORPUS`, and those under
//! `peers` need outside programs. Both kinds are ignored unless asked for.

mod bad_input;
mod captures;
mod corpus;
mod host_timers;
mod ort;
mod output;
mod peers;
mod reference;
mod sandbox;
mod store;
mod synthetic;
mod timers;
mod timers_dpu;
mod views;
