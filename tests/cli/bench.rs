//! `vaisql bench`, with shell commands that hand out made-up profiles.

use crate::sandbox::{Output, Sandbox, assert_contains};
use crate::synthetic::process;

/// A command that leaves the next of twenty profiles, whose first layer takes this long, and logs its name.
fn command(sandbox: &Sandbox, name: &str, first_us: f64) -> String {
    for at in 0..20 {
        let seed = at + 100 * name.len() as u64;
        sandbox.write(&format!("{name}/{at}"), process(seed, &[first_us, 500.0, 400.0, 300.0, 200.0, 100.0]));
    }
    sandbox.write("log", "");
    let root = sandbox.path("").display().to_string();
    format!(
        r#"test -z "$(ls)" && cp "{root}{name}/$(grep -c {name} "{root}log")" p.json && echo {name} >> "{root}log""#
    )
}

fn bench(sandbox: &Sandbox, commands: &[&str], options: &str) -> Output {
    let sides = ["--base", "--candidate"].into_iter().zip(commands).flat_map(|(flag, command)| [flag, command]);
    sandbox.run_with_input(&Vec::from_iter(["bench"].into_iter().chain(sides).chain(options.split_whitespace())), "")
}

const MERGED: &str = "SELECT run_id, count(*) FROM run_members WHERE run_id <> member_id GROUP BY 1 ORDER BY 1";

#[test]
fn a_clear_regression_stops_at_the_first_look_and_leaves_two_merged_runs() {
    let sandbox = Sandbox::new();
    let (old, new) = (command(&sandbox, "old", 600.0), command(&sandbox, "newer", 1200.0));
    let output = bench(&sandbox, &[&old, &new], "--fail-on-regression --model net");
    assert_eq!(output.status, 1, "{output:?}");
    assert_contains(&output.out, &["bench-candidate is slower than bench-base", "n0 is slower"]);
    sandbox.check(MERGED, "bench-base,3 | bench-candidate,3");
    assert!(Vec::from_iter(sandbox.read("log").lines()).chunks(2).all(|round| round[0] != round[1]));
    assert_eq!(sandbox.run("compare previous latest --fail-on-regression").status, 1);
    // The name is checked before anything runs.
    assert_contains(&bench(&sandbox, &["false", "false"], "--run bench").err, &["bench-base exists already"]);
}

#[test]
fn an_unchanged_model_is_measured_until_twice_the_threshold_is_ruled_out() {
    let sandbox = Sandbox::new();
    let (old, new) = (command(&sandbox, "old", 600.0), command(&sandbox, "newer", 600.0));
    let output = bench(&sandbox, &[&old, &new], "--gate layers --run ci --min-change 4");
    assert_eq!(output.status, 0, "{output:?}");
    // With no scatter, the cautious 13% leaves 10% open at 5 captures a side, and 6% at 8.
    sandbox.check(MERGED, "ci-base,8 | ci-candidate,8");
    assert_contains(&output.err, &["5 captures a side", "not settled"]);
}

#[test]
fn one_command_gathers_repeats_and_a_copy_is_no_repeat() {
    let sandbox = Sandbox::new();
    let output = sandbox.run_with_input(&["bench", &command(&sandbox, "only", 600.0)], "");
    assert_eq!(output.status, 0, "{output:?}");
    sandbox.check(MERGED, "bench,5");
    let copy = format!("cp '{}' p.json", sandbox.path("only/0").display());
    assert_contains(&bench(&sandbox, &[&copy], "").err, &["the same times again and again"]);
    assert_contains(&bench(&sandbox, &[&copy], "--gate total").err, &["a gate needs two commands"]);
}

#[test]
fn a_command_that_fails_or_leaves_nothing_is_an_error_and_what_was_gathered_stays() {
    let sandbox = Sandbox::new();
    let good = command(&sandbox, "old", 600.0);
    let log = sandbox.path("log").display().to_string();
    let tiring = format!(r#"test "$(grep -c old '{log}')" -lt 2 || {{ echo no device >&2; exit 7; }}; {good}"#);
    let output = bench(&sandbox, &[&tiring], "");
    assert_eq!(output.status, 2);
    assert_contains(&output.err, &["command failed", "7", "no device", "full paths"]);
    sandbox.check(MERGED, "bench,2");
    let output = bench(&sandbox, &[&good, "true"], "");
    assert_eq!(output.status, 2);
    assert_contains(&output.err, &["the folder of the candidate command"]);
}

#[test]
fn time_that_runs_out_ends_the_command_with_all_that_it_started() {
    let sandbox = Sandbox::new();
    // The pipe's reader sees its end only once the last process that holds it has gone.
    let pipe = sandbox.path("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let hanging = format!("(sleep 600; echo survived) > '{}' & wait", pipe.display());
    let reader = std::thread::spawn(move || std::fs::read_to_string(pipe).unwrap());
    let output = bench(&sandbox, &[&hanging], "--max-time 5s");
    assert_eq!(output.status, 2);
    assert_contains(&output.err, &["stopped at --max-time"]);
    assert_eq!(reader.join().unwrap(), "");
}

#[test]
fn several_configurations_run_in_turns_and_are_ranked() {
    let sandbox = Sandbox::new();
    let each = [("one", 3000.0), ("four", 600.0), ("eight", 1500.0)];
    let flags = each.map(|(name, first_us)| format!("--configuration={name}={}", command(&sandbox, name, first_us)));
    let output = sandbox.run_with_input(&["bench", &flags[0], &flags[1], &flags[2], "--repeats", "3"], "");
    assert_contains(&output.out, &["bench-four is the fastest", "every other run is slower"]);
    sandbox.check(MERGED, "bench-eight,3 | bench-four,3 | bench-one,3");
    assert!(
        Vec::from_iter(sandbox.read("log").lines()).chunks(3).all(|round| each.iter().all(|it| round.contains(&it.0)))
    );
    assert_contains(
        &sandbox.run_with_input(&["bench", &flags[0], &flags[0]], "").err,
        &["two configurations are named one"],
    );
}
