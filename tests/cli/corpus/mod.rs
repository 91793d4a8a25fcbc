//! Real captures, against answers that were computed without vaisql.

mod accelerators;
mod aie;
mod compare;
mod graph;
mod misread;
mod model;
mod openvino;
mod ort;
mod pages;
mod popvision;
mod repeats;
mod shapes;
mod timers;
mod versal;
mod vtune;

use std::path::PathBuf;

use serde_json::Value;

pub(crate) fn path(relative: &str) -> PathBuf {
    let corpus = std::env::var_os("VAISQL_CORPUS").expect("VAISQL_CORPUS names the corpus folder");
    std::path::absolute(corpus).unwrap().join(relative)
}

fn read(relative: &str) -> String {
    std::fs::read_to_string(path(relative)).unwrap()
}

fn read_json(relative: &str) -> Value {
    serde_json::from_str(&read(relative)).unwrap()
}
