//! `--cluster`. Ballista is in the program `vaisql-cluster`, which holds this whole command line too.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use crate::api::Cluster;
use crate::error::{Error, Result};

const PROGRAM: &str = "vaisql-cluster";

/// From a scheduler's address.
pub type Connect = fn(&str) -> std::result::Result<Arc<dyn Cluster>, String>;

pub(super) fn connect(connect: Connect, url: &str) -> Result<Arc<dyn Cluster>> {
    connect(url).map_err(|cause| {
        Error::new("cannot reach the cluster's scheduler")
            .found(cause)
            .help("give --cluster its HOST:PORT, and start it with `vaisql-cluster scheduler`")
    })
}

/// Gives the command to that program, beside this one or on the path, and returns its status.
pub(super) fn hand_over(arguments: &[OsString]) -> Result<u8> {
    let beside = std::env::current_exe()
        .ok()
        .map(|own| own.with_file_name(format!("{PROGRAM}{}", std::env::consts::EXE_SUFFIX)));
    let program = beside.filter(|it| it.is_file()).unwrap_or(PathBuf::from(PROGRAM));
    let status = Command::new(program).arg("client").args(&arguments[1..]).status().map_err(|cause| {
        Error::new(format!("--cluster needs the program {PROGRAM}"))
            .found(cause.to_string())
            .help("build it from the source with `cargo install --locked --path cluster`")
    })?;
    Ok(status.code().and_then(|code| code.try_into().ok()).unwrap_or(2))
}
