//! The command line: one file per subcommand. Results go to standard output, and notes and
//! progress to standard error.

mod announce;
mod bench;
mod check;
mod cluster;
mod collect;
mod compare;
mod completions;
mod console;
mod demo;
mod export;
mod ingest;
mod merge;
mod mv;
mod profile;
mod progress;
mod query;
mod report;
mod rm;
mod run;
mod runs;
#[cfg(feature = "web")]
mod serve;
mod shell;
mod tag;
mod trace_options;
mod transfer;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, Parser, Subcommand};

use crate::api::{RunId, Store};
use crate::error::{Error, Result};
use crate::parallel;
use crate::progress::Progress;
use crate::render::{Format, printable};
pub use cluster::Connect;
use console::Console;

const DEFAULT_STORE: &str = "vaisql-data";

/// An embedded analytics database for NPU profiles.
///
/// Start with `vaisql demo`, `vaisql run MODEL.onnx` or `vaisql ingest PATH`, then `vaisql report`. Wherever a command takes a run, it also
/// takes `latest`, `previous`, or pairs such as `model=resnet,baseline=yes`.
#[derive(Parser)]
#[command(name = "vaisql", bin_name = "vaisql", version)]
struct CommandLine {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    globals: Globals,
}

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
struct Globals {
    /// The folder of Parquet tables, or s3://BUCKET/PREFIX
    #[arg(long, global = true, env = "VAISQL_STORE", hide_env_values = true, default_value = DEFAULT_STORE, value_name = "DIR")]
    store: PathBuf,
    /// How to print rows
    #[arg(long, global = true, value_enum, default_value_t)]
    format: Format,
    /// Change a threshold that the views use, such as outlier_pct=10
    #[arg(long = "set", global = true, value_name = "NAME=VALUE", value_parser = parse_pair)]
    settings: Vec<(String, String)>,
    /// The memory that queries may use before they spill to disk, such as 500M or 8G
    #[arg(long, global = true, env = "VAISQL_MEMORY_LIMIT", default_value = "2G", value_name = "SIZE", value_parser = parse_size)]
    memory_limit: usize,
    /// For `query` and `report`: the scheduler of a Ballista cluster to run it on, as HOST:PORT
    #[arg(long, global = true, value_name = "URL")]
    cluster: Option<String>,
}

#[derive(Subcommand)]
enum Command {
    /// Turn captures from Vitis AI, ONNX Runtime, QNN, TensorRT, OpenVINO, VTune and PopVision into runs
    Ingest(ingest::Arguments),
    /// Run an ONNX model under ONNX Runtime in several fresh processes, and keep its profile as a run
    Run(run::Arguments),
    /// Show a ready-made report, or list them
    Report(report::Arguments),
    /// Run SQL
    Query(query::Arguments),
    /// Run SQL interactively (the default)
    Shell,
    /// Say whether a change made a model slower, and where
    Compare(compare::Arguments),
    /// Run two commands in turn until their profiles settle which is slower, or gather one command's repeats
    Bench(bench::Arguments),
    /// Join several captures of one build into one run
    Merge(merge::Arguments),
    /// Write a run's results as files
    Export(export::Arguments),
    /// Ingest and write reports, with the arguments of AMD's vaiprofile
    Profile(profile::Arguments),
    /// Pack a working directory's newest capture into vai_profile.zip
    Collect(collect::Arguments),
    /// List the runs
    Runs(report::Choice),
    /// Label a run, or show its labels
    Tag(tag::Arguments),
    /// Rename a run
    Mv(mv::Arguments),
    /// Remove runs
    Rm(rm::Arguments),
    /// Copy runs to another store
    Push(transfer::Arguments),
    /// Copy runs from another store
    Pull(transfer::Arguments),
    /// Verify the store, and name any damaged file and any run that a mended reader would read differently
    Check(check::Arguments),
    /// Load two made-up captures, to try vaisql with no hardware
    Demo,
    /// Show runs in a browser, and let BI tools query them
    #[cfg(feature = "web")]
    Serve(serve::Arguments),
    /// How the server runs a client's SQL
    #[command(name = crate::serve::CONFINED_COMMAND, hide = true)]
    #[cfg(feature = "web")]
    Confined,
    /// How a killed server's temporary folder is removed
    #[command(name = serve::scratch::JANITOR_COMMAND, hide = true)]
    #[cfg(feature = "web")]
    Janitor { folder: PathBuf },
    /// Print a completion script for bash, zsh, fish or PowerShell
    Completions(completions::Arguments),
}

/// How a command that was carried out ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Status {
    Done = 0,
    GateFailed = 1,
    /// Its errors have been shown already, or a gate could not decide.
    Failed = 2,
}

/// What every command works with.
#[derive(Clone)]
struct Context {
    store: Store,
    console: Console,
    /// That of `store`. In the shell, Ctrl-C cancels it.
    progress: Arc<Progress>,
}

impl Context {
    fn check_store_exists(&self) -> Result<()> {
        let error = Error::new(format!("there is no store at {}", self.store.path().display()));
        if self.store.exists() { Ok(()) } else { Err(error.help("check the spelling of its folder or address")) }
    }

    /// What a suggested command needs in order to find this store, with a space before it.
    fn store_argument(&self) -> String {
        let root = self.store.path();
        let is_default = std::env::var_os("VAISQL_STORE").map_or(root == DEFAULT_STORE, |stated| root == stated);
        if is_default { String::new() } else { format!(" --store \"{}\"", printable(&root.display().to_string())) }
    }

    /// A command to suggest. Another store may have runs of the same names.
    fn command_to_remove(&self, runs: &[RunId]) -> String {
        let names = Vec::from_iter(runs.iter().map(|run| console::as_argument(run.as_str())));
        format!("vaisql rm {}{}", names.join(" "), self.store_argument())
    }
}

/// Runs the `vaisql` command with the process's arguments. It is public only for that binary, and
/// is no part of the library's interface.
#[doc(hidden)]
pub fn run_command_line() -> ExitCode {
    // Windows shells leave wildcards to the program.
    ExitCode::from(run_command_line_with(wild::args_os().collect(), None))
}

/// The same for the wheel. `again` are the interpreter's arguments that would start the command anew.
#[doc(hidden)]
pub fn run_command_line_in_python(python: PathBuf, again: Vec<OsString>, arguments: Vec<OsString>) -> u8 {
    crate::program::IN_PYTHON.get_or_init(|| (python, again));
    // Only the process's own command line shows which wildcards were in quotes. These arguments are its last ones.
    let typed = Vec::from_iter(std::env::args_os());
    let lead = typed.strip_suffix(arguments.as_slice()).filter(|_| cfg!(windows));
    let arguments = lead.map_or(arguments.clone(), |lead| wild::args_os().skip(lead.len()).collect());
    run_command_line_with([vec!["vaisql".into()], arguments].concat(), None)
}

/// The first argument is the program's name.
pub fn run_command_line_with(arguments: Vec<OsString>, connect: Option<Connect>) -> u8 {
    let command_line = CommandLine::parse_from(&arguments);
    if command_line.globals.cluster.is_some() && connect.is_none() && command_line.may_use_a_cluster() {
        return cluster::hand_over(&arguments).inspect_err(console::show_error).unwrap_or(Status::Failed as u8);
    }
    // The main thread's stack is 1 MiB on Windows, too little to plan a deep query.
    let work = || match dispatch(command_line, connect) {
        Ok(status) => status,
        Err(error) if error.is_closed_pipe() => Status::Done,
        Err(error) => {
            console::show_error(&error);
            Status::Failed
        }
    };
    // The decoder's panics become errors that name the damaged file.
    let usual_hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !panic.location().is_some_and(|at| ["parquet-", "arrow-"].iter().any(|name| at.file().contains(name))) {
            usual_hook(panic);
        }
    }));
    let status = parallel::catching(|| parallel::with_deep_stack(work)).unwrap_or_else(|cause| {
        console::show_error(&Error::new("vaisql failed").found(cause).help("this is a bug; please report it"));
        Status::Failed
    });
    status as u8
}

impl CommandLine {
    fn may_use_a_cluster(&self) -> bool {
        matches!(self.command, Some(Command::Query(_) | Command::Report(_)))
    }
}

fn dispatch(line: CommandLine, connect: Option<Connect>) -> Result<Status> {
    if line.globals.cluster.is_some() && !line.may_use_a_cluster() {
        return Err(Error::new("only `query` and `report` take --cluster").help("leave it out"));
    }
    let CommandLine { command, globals } = line;
    let mut store =
        Store::open(&globals.store)?.with_memory_limit(globals.memory_limit).on_warning(console::show_warning);
    store.cluster =
        connect.zip(globals.cluster.as_deref()).map(|(connect, url)| cluster::connect(connect, url)).transpose()?;
    let store = globals.settings.iter().try_fold(store, |store, (name, value)| store.with_setting(name, value))?;
    let context = Context { store, console: Console::new(globals.format), progress: Arc::default() };
    let command = command.unwrap_or(Command::Shell);
    // The usual store is empty until the first ingest. Another that is missing was most likely mistyped.
    if globals.store != Path::new(DEFAULT_STORE) && !globals.store.exists() && !context.store.exists() {
        match &command {
            Command::Shell => context.check_store_exists().unwrap_or_else(|error| console::show_warning(&error)),
            other if other.needs_runs() => context.check_store_exists()?,
            _ => {}
        }
    }
    command.run(&context)
}

impl Command {
    fn needs_runs(&self) -> bool {
        match self {
            Self::Report(arguments) => arguments.name.is_some(),
            #[cfg(feature = "web")]
            Self::Serve(arguments) => arguments.logdir.is_none(),
            Self::Query(_)
            | Self::Compare(_)
            | Self::Merge(_)
            | Self::Export(_)
            | Self::Runs(_)
            | Self::Mv(_)
            | Self::Tag(_)
            | Self::Rm(_) => true,
            _ => false,
        }
    }

    fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Ingest(arguments) => announce::freed_by(context, || ingest::run(context, arguments)),
            Self::Run(arguments) => announce::freed_by(context, || run::run(context, arguments)),
            Self::Report(arguments) => report::run(context, arguments),
            Self::Query(arguments) => query::run(context, arguments),
            Self::Shell => shell::run(context),
            Self::Compare(arguments) => compare::run(context, &arguments),
            Self::Bench(arguments) => announce::freed_by(context, || bench::run(context, arguments)),
            Self::Merge(arguments) => announce::freed_by(context, || merge::run(context, arguments)),
            Self::Export(arguments) => export::run(context, arguments),
            Self::Profile(arguments) => profile::run(context, arguments),
            Self::Collect(arguments) => collect::run(context, &arguments),
            Self::Runs(rows) => runs::run(context, rows),
            Self::Mv(arguments) => mv::run(context, &arguments),
            Self::Tag(arguments) => tag::run(context, &arguments),
            Self::Rm(arguments) => announce::freed_by(context, || rm::run(context, &arguments)),
            Self::Push(arguments) => transfer::run(context, &arguments, true),
            Self::Pull(arguments) => transfer::run(context, &arguments, false),
            Self::Check(arguments) => check::run(context, &arguments),
            Self::Demo => demo::run(context),
            #[cfg(feature = "web")]
            Self::Serve(arguments) => serve::run(context, arguments),
            #[cfg(feature = "web")]
            Self::Confined => crate::serve::answer_confined(&context.store).map(|()| Status::Done),
            #[cfg(feature = "web")]
            Self::Janitor { folder } => Ok(serve::scratch::clear_after_owner(&folder)),
            Self::Completions(arguments) => completions::run(context, &arguments),
        }
    }
}

fn parse_size(text: &str) -> Result<usize, &'static str> {
    let bytes = parse_size::Config::new().with_binary().parse_size(text).ok();
    bytes
        .filter(|bytes| *bytes >= 1_000_000)
        .map(|bytes| bytes as usize)
        .ok_or("give a size of 1M or more, such as 500M or 8G")
}

fn parse_pair(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((key, value)) if crate::api::is_tag_key(key.trim()) => Ok((key.trim().to_owned(), value.to_owned())),
        _ => Err("write KEY=VALUE, with no comma in the key"),
    }
}
