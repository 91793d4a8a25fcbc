//! Runs whole processes in turn, and prints their medians and peak memory.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;
use wait4::Wait4;

use crate::tools::folder;

#[derive(Clone)]
pub(crate) struct Process {
    program: PathBuf,
    arguments: Vec<String>,
    /// Run before each timed run, off the clock.
    reset: Option<std::rc::Rc<dyn Fn()>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    pub(crate) peak_mib: f64,
}

impl Process {
    pub(crate) fn new(program: impl Into<PathBuf>, arguments: &[&str]) -> Self {
        Self { program: program.into(), arguments: arguments.iter().map(|it| it.to_string()).collect(), reset: None }
    }

    pub(crate) fn after(self, reset: impl Fn() + 'static) -> Self {
        Self { reset: Some(std::rc::Rc::new(reset)), ..self }
    }

    /// Each run starts with these files or folders gone.
    pub(crate) fn without(self, names: &'static [&str]) -> Self {
        self.after(move || names.iter().for_each(|name| remove(name)))
    }

    pub(crate) fn output(&self) -> String {
        self.run();
        fs::read_to_string(folder().join("stdout")).unwrap()
    }

    pub(crate) fn rows(&self) -> Vec<Value> {
        serde_json::from_str(&self.output()).unwrap()
    }

    pub(crate) fn run(&self) -> Cost {
        self.reset.iter().for_each(|reset| reset());
        let [out, err] = ["stdout", "stderr"].map(|name| File::create(folder().join(name)).unwrap());
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).current_dir(folder()).stdout(out).stderr(err);
        let start = Instant::now();
        let ended = command.spawn().and_then(Wait4::wait4).unwrap_or_else(|cause| panic!("{command:?}: {cause}"));
        let seconds = start.elapsed().as_secs_f64();
        assert!(ended.status.success(), "{command:?}: {}", fs::read_to_string(folder().join("stderr")).unwrap());
        Cost { seconds, peak_mib: ended.rusage.maxrss as f64 / f64::from(1 << 20) }
    }
}

pub(crate) fn remove(name: &str) {
    let path = folder().join(name);
    drop(fs::remove_dir_all(&path).or_else(|_| fs::remove_file(&path)));
}

/// The median time and the highest peak of each. A first round warms the caches and does not count.
pub(crate) fn in_turn<const N: usize>(rounds: usize, processes: [&Process; N]) -> [Cost; N] {
    let rounds: Vec<[Cost; N]> = (0..=rounds).map(|_| processes.map(Process::run)).collect();
    std::array::from_fn(|at| {
        let mut costs: Vec<Cost> = rounds[1..].iter().map(|round| round[at]).collect();
        costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
        Cost { peak_mib: costs.iter().map(|cost| cost.peak_mib).fold(0.0, f64::max), ..costs[costs.len() / 2] }
    })
}

pub(crate) fn print_header() {
    println!("| Work | vaisql | Against | Its time | Ratio | Limit | Peak memory | Limit | Met |");
    println!("|---|--:|---|--:|--:|--:|--:|--:|---|");
}

/// What vaisql is set against, and how it may compare.
pub(crate) struct Target<'a> {
    pub(crate) against: &'a str,
    pub(crate) ratio: Option<f64>,
    pub(crate) mib: Option<f64>,
}

impl Target<'_> {
    pub(crate) fn print(&self, work: &str, [ours, theirs]: [Cost; 2]) {
        let time = |cost: Cost| match cost.seconds {
            ..1.0 => format!("{:.0} ms", cost.seconds * 1e3),
            seconds => format!("{seconds:.2} s"),
        };
        let ratio = ours.seconds / theirs.seconds;
        let is_met = self.ratio.is_none_or(|most| ratio <= most) && self.mib.is_none_or(|most| ours.peak_mib <= most);
        println!(
            "| {work} | {} | {} | {} | {ratio:.2} | {} | {:.0} MiB | {} | {} |",
            time(ours),
            self.against,
            time(theirs),
            self.ratio.map_or(String::new(), |most| most.to_string()),
            ours.peak_mib,
            self.mib.map_or(String::new(), |most| format!("{most:.0} MiB")),
            self.ratio.map_or("", |_| if is_met { "yes" } else { "**no**" }),
        );
    }
}
