//! A change that is killed or fails at any step leaves the old store or the new one, whole.
//!
//! `shim.c` spoils the calls. Each table repeats the same few steps, so only every fifth is tried
//! away from the ends and the commit point. `VAISQL_EVERY_STEP=1` tries them all.

mod trial;

use std::time::Duration;

use crate::sandbox::assert_contains;
use trial::Trial;

const CHANGES: [&str; 6] =
    ["ingest 3.json", "ingest 3.json --run 1 --replace", "merge 1 2 --run both", "rm 1 2", "tag 1 a=b", "mv 1 one"];

#[expect(clippy::print_stderr, reason = "--nocapture shows the count")]
fn spoil_each_step(kind: &str, mut trial: Trial) {
    let calls = trial.calls().to_vec();
    let commit = calls.iter().rposition(|call| call == "rename /.draft").unwrap();
    let is_tried = |step: &usize| {
        let is_near = [0, commit, calls.len()].iter().any(|landmark| step.abs_diff(*landmark) < 7);
        is_near || step.is_multiple_of(5) || std::env::var_os("VAISQL_EVERY_STEP").is_some()
    };
    let mut outcomes = [0, 0];
    for step in (0..calls.len()).filter(is_tried) {
        let output = trial.start(kind, step).wait_with_output().unwrap();
        let (errors, context) =
            (String::from_utf8_lossy(&output.stderr), format!("{kind} at step {step}, {}", calls[step]));
        let is_new = trial.settle(&context);
        outcomes[usize::from(is_new)] += 1;
        match (kind, output.status.code()) {
            ("kill", None) => assert_eq!(is_new, step > commit, "{context}"),
            // Only tidying up failed.
            ("full", Some(0)) => assert!(is_new, "{context}"),
            ("full", Some(2)) => {
                assert_contains(&errors, &["No space left", "free some disk space"]);
                assert_eq!(is_new, errors.contains("the change is recorded"), "{context}: {errors}");
            }
            _ => panic!("{context}: {output:?}"),
        }
    }
    assert!(outcomes[0] > 0 && outcomes[1] > 0);
    eprintln!("{kind}: {} left the old state, and {} the new", outcomes[0], outcomes[1]);
}

#[test]
fn a_kill_at_any_step_leaves_the_old_state_or_the_new() {
    CHANGES.iter().for_each(|change| spoil_each_step("kill", Trial::new(change)));
    spoil_each_step("kill", Trial::with_no_store("ingest 3.json"));
}

#[test]
fn a_failing_write_at_any_step_leaves_the_state_that_the_error_says() {
    CHANGES[1..4].iter().for_each(|change| spoil_each_step("full", Trial::new(change)));
}

#[test]
fn kills_at_random_moments_lose_nothing_even_during_recovery() {
    let mut random = fastrand::Rng::with_seed(10);
    for change in CHANGES {
        let mut trial = Trial::new(change);
        for round in 0..10 {
            let mut child = trial.start("kill", usize::MAX);
            std::thread::sleep(Duration::from_micros(random.u64(..60_000)));
            child.kill().and_then(|()| child.wait()).unwrap();
            trial.settle(&format!("{change}, round {round}"));
        }
        let last = trial.calls().len() - 1;
        for first_kill in [last / 3, last * 3 / 4] {
            trial.start("kill", first_kill).wait().unwrap();
            trial.spoilt("check", "kill", random.usize(..20)).output().unwrap();
            trial.settle(&format!("{change}, killed at {first_kill} and in recovery"));
        }
    }
}

#[test]
fn files_are_synced_before_they_are_published_and_folders_before_the_journal_goes() {
    let trial = Trial::new(CHANGES[1]);
    let calls = trial.calls();
    let place =
        |call: &str| calls.iter().rposition(|own| own == call).unwrap_or_else(|| panic!("no {call} in {calls:#?}"));
    let (commit, end) = (place("rename /.draft"), place("remove /.journal"));
    assert!(place("sync /.draft") < commit);
    let published: Vec<&str> =
        calls.iter().filter_map(|call| call.strip_prefix("rename ")?.strip_suffix(".part")).collect();
    assert!(published.len() > 8 && published.last().unwrap().ends_with("/runs"));
    for file in published {
        let (staging, table) = file.rsplit_once('/').unwrap();
        let [written, synced, renamed] = ["write", "sync", "rename"].map(|call| place(&format!("{call} {file}.part")));
        let order = [
            written,
            synced,
            place(&format!("sync {staging}")),
            commit,
            renamed,
            place(&format!("sync /{table}")),
            end,
        ];
        assert!(order.is_sorted(), "{table}: {order:?}");
        assert!(calls[commit..renamed].contains(&"sync ".to_owned()), "the journal's own rename is synced first");
    }
}

#[test]
fn a_read_only_store_answers_queries_and_refuses_changes() {
    let mut trial = Trial::new(CHANGES[0]);
    for command in ["report layers --run 1", "compare 1 2", "check"] {
        assert!(trial.spoilt(command, "read-only", 0).output().unwrap().status.success(), "{command}");
    }
    for change in CHANGES {
        let output = trial.spoilt(change, "read-only", 0).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert_contains(
            &String::from_utf8_lossy(&output.stderr),
            &["cannot write to the store", "Read-only", "permissions"],
        );
        assert!(!trial.settle(change));
    }
}
