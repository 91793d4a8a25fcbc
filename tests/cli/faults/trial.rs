//! One change to a store, with the states before and after it, to be spoilt again and again.

use std::fs;
use std::path::PathBuf;
use std::process::{Child, Command};

use crate::samples::{Files, files_in};
use crate::sandbox::{Sandbox, project};
use crate::synthetic::vaiml_file;

pub(super) struct Trial {
    sandbox: Sandbox,
    store: PathBuf,
    change: &'static str,
    old: Files,
    new: Files,
    calls: Vec<String>,
}

impl Trial {
    /// The store holds the runs `1` and `2`, and `3.json` lies beside it.
    pub(super) fn new(change: &'static str) -> Self {
        Self::after(Some("ingest 1.json 2.json"), change)
    }

    pub(super) fn with_no_store(change: &'static str) -> Self {
        Self::after(None, change)
    }

    fn after(setup: Option<&str>, change: &'static str) -> Self {
        let sandbox = Sandbox::new();
        (1..=3).for_each(|number| sandbox.write(&format!("{number}.json"), vaiml_file(&[&[number], &[number]])));
        setup.map(|setup| sandbox.ok(setup));
        let mut compile = Command::new("cc");
        compile.args(["-shared", "-fPIC", "-std=gnu11", "-U_FORTIFY_SOURCE", "-o"]).arg(sandbox.path("shim.so"));
        assert!(compile.arg(project("tests/cli/faults/shim.c")).arg("-ldl").status().unwrap().success());

        let store = sandbox.path("").canonicalize().unwrap().join("vaisql-data");
        let mut trial = Self { old: files_in(&store), new: Files::new(), calls: Vec::new(), sandbox, store, change };
        // Its files have new times then, so the change starts by bringing the index up to date, as in every trial.
        trial.restore();
        let logged =
            trial.spoilt(change, "kill", usize::MAX).env("FAULT_LOG", trial.sandbox.path("calls")).output().unwrap();
        assert!(logged.status.success(), "{logged:?}");
        trial.calls = trial.sandbox.read("calls").lines().map(str::to_owned).collect();
        trial.new = files_in(&trial.store);
        trial.restore();
        trial
    }

    /// What the change does when nothing goes wrong, such as `rename /.draft`.
    pub(super) fn calls(&self) -> &[String] {
        &self.calls
    }

    pub(super) fn spoilt(&self, line: &str, kind: &str, step: usize) -> Command {
        let mut command = self.sandbox.command(&Vec::from_iter(line.split(' ')));
        // The variable is split at spaces, which the sandbox's path has.
        command.env("LD_PRELOAD", "./shim.so").env("VAISQL_STORE", &self.store).env("FAULT_STORE", &self.store);
        command.env("FAULT_KIND", kind).env("FAULT_STEP", step.min(1 << 30).to_string());
        command
    }

    pub(super) fn start(&self, kind: &str, step: usize) -> Child {
        self.spoilt(self.change, kind, step).spawn().unwrap()
    }

    /// Lets the next command recover, and says whether that gave the new state or the old. Any other,
    /// or a leftover, fails the test. The old state is then put back.
    pub(super) fn settle(&mut self, context: &str) -> bool {
        let check = self.spoilt("check", "kill", usize::MAX).output().unwrap();
        assert!(check.status.success() || !self.store.join("vaisql.json").exists(), "{context}: {check:?}");
        let names = fs::read_dir(&self.store)
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let leftovers: Vec<String> = names
            .filter(|name| {
                name.starts_with('.')
                    && ![".lock", ".index", ".summaries", ".summaries-journal"].contains(&name.as_str())
            })
            .collect();
        assert!(leftovers.is_empty(), "{context}: {leftovers:?}");

        let found = files_in(&self.store);
        // On a full disk, a table with no rows gets its file with a later change.
        let may_wait = |path: &str| context.starts_with("full") && path.ends_with("(empty).parquet");
        // The time of ingest differs from trial to trial, and `check` has vouched for these two files.
        let tables = |files: &Files, is_exact: bool| -> Files {
            let has_time = |path: &str| !is_exact && (path.starts_with("runs/") || path.starts_with("stored_files/"));
            let tables = files.iter().filter(|(path, _)| path.ends_with(".parquet") && !may_wait(path));
            tables
                .map(|(path, bytes)| (path.clone(), if has_time(path) { Vec::new() } else { bytes.clone() }))
                .collect()
        };
        let is_old = tables(&found, true) == tables(&self.old, true);
        assert!(
            is_old || tables(&found, false) == tables(&self.new, false),
            "{context}: neither the old state nor the new"
        );
        self.restore();
        !is_old
    }

    fn restore(&self) {
        drop(fs::remove_dir_all(&self.store));
        self.old.iter().for_each(|(path, bytes)| self.sandbox.write(&format!("vaisql-data/{path}"), bytes));
    }
}
