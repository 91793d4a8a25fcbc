//! `vaisql completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use super::{CommandLine, Context, Status};
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The shell to print a script for
    shell: Shell,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut CommandLine::command(), "vaisql", &mut script);
    context.console.print(&String::from_utf8_lossy(&script)).map(|()| Status::Done)
}
