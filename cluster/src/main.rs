//! A Ballista scheduler and executor that know vaisql's tables and functions, and the client behind `vaisql --cluster`.

mod client;
mod codecs;
mod mends;
mod orders;
mod servers;
mod table;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::Parser;

/// Anyone who can reach a scheduler's or an executor's ports can read and write whatever its user can. There is no login.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Take queries, and share them out
    Scheduler(servers::Scheduler),
    /// Compute parts of them
    Executor(servers::Executor),
    /// What `vaisql --cluster` runs
    #[command(hide = true, disable_help_flag = true)]
    Client {
        #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
        arguments: Vec<OsString>,
    },
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Scheduler(it) => servers::run(it.serve()),
        Command::Executor(it) => servers::run(it.serve()),
        Command::Client { arguments } => {
            return vaisql::cluster::run_command_line_with(
                [vec!["vaisql".into()], arguments].concat(),
                Some(client::connect),
            )
            .into();
        }
    };
    outcome.map_or_else(
        |cause| (writeln!(std::io::stderr(), "error: {cause}"), ExitCode::from(2)).1,
        |()| ExitCode::SUCCESS,
    )
}
