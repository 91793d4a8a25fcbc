//! Runs whole processes in turn, and prints their medians and peak memory.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use serde_json::Value;
use wait4::Wait4;

use crate::tools::folder;

pub(crate) const ROUNDS: usize = 5;
pub(crate) const QUICK_ROUNDS: usize = 11;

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

    /// Each run starts with the store's summaries gone.
    pub(crate) fn afresh(self, store: &'static str) -> Self {
        self.after(move || remove(&format!("{store}/.summaries")))
    }

    pub(crate) fn timed_rows(&self) -> (Cost, Vec<Value>) {
        (self.run(), serde_json::from_slice(&fs::read(folder().join("stdout")).unwrap()).unwrap())
    }

    pub(crate) fn output(&self) -> String {
        self.run();
        fs::read_to_string(folder().join("stdout")).unwrap()
    }

    pub(crate) fn rows(&self) -> Vec<Value> {
        self.timed_rows().1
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
        // A client's memory says nothing about the server's.
        let peak = if self.program.as_os_str() == "curl" { f64::NAN } else { ended.rusage.maxrss as f64 };
        Cost { seconds, peak_mib: peak / f64::from(1 << 20) }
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
        Cost { peak_mib: costs.iter().map(|cost| cost.peak_mib).fold(f64::NAN, f64::max), ..costs[costs.len() / 2] }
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

impl<'a> Target<'a> {
    pub(crate) fn within(ratio: f64, against: &'a str) -> Self {
        Self { against, ratio: Some(ratio), mib: None }
    }

    pub(crate) fn none(against: &'a str) -> Self {
        Self { against, ratio: None, mib: None }
    }

    pub(crate) fn is_met(&self, [ours, theirs]: [Cost; 2]) -> bool {
        self.ratio.is_none_or(|most| ours.seconds <= most * theirs.seconds)
            && self.mib.is_none_or(|most| ours.peak_mib <= most)
    }

    pub(crate) fn print(&self, work: &str, [ours, theirs]: [Cost; 2]) {
        let time = |cost: Cost| match cost.seconds {
            ..1.0 => format!("{:.0} ms", cost.seconds * 1e3),
            seconds => format!("{seconds:.2} s"),
        };
        let (ratio, is_met) = (ours.seconds / theirs.seconds, self.is_met([ours, theirs]));
        let digits = if ratio < 0.2 {
            3
        } else if ratio < 20.0 {
            2
        } else {
            0
        };
        println!(
            "| {work} | {} | {} | {} | {ratio:.digits$} | {} | {} | {} | {} |",
            time(ours),
            self.against,
            time(theirs),
            self.ratio.map_or(String::new(), |most| most.to_string()),
            if ours.peak_mib.is_nan() { String::new() } else { format!("{:.0} MiB", ours.peak_mib) },
            self.mib.map_or(String::new(), |most| format!("{most:.0} MiB")),
            self.ratio.map_or("", |_| if is_met { "yes" } else { "**no**" }),
        );
    }
}
