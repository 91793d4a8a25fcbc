//! Input that is past a limit is refused, and says so. On Linux, within 1 GiB of memory.

use std::process::Command;

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{gzip, small_profile, zip};

#[track_caller]
fn check_refused(name: &str, content: &[u8], limit: &str) {
    let sandbox = Sandbox::new();
    sandbox.write(name, content);
    let mut command = sandbox.command(&["ingest", name, "--strict"]);
    if cfg!(target_os = "linux") {
        command = Command::new("sh");
        command.args([
            "-c",
            r#"ulimit -d 1048576 && exec "$@""#,
            "sh",
            env!("CARGO_BIN_EXE_vaisql"),
            "ingest",
            name,
            "--strict",
        ]);
        // Each thread's stack counts against this limit, used or not.
        command
            .current_dir(sandbox.path(""))
            .env_remove("VAISQL_STORE")
            .envs([("RAYON_NUM_THREADS", "2"), ("TOKIO_WORKER_THREADS", "2")]);
    }
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2), "{output:?}");
    assert_contains(&String::from_utf8_lossy(&output.stderr), &[name, limit, "limit", "help"]);
    assert!(!sandbox.path("vaisql-data").exists());
}

/// Gzip members may follow each other, so this expands to any size.
fn bomb(start: &str, repeated: &str, mebibytes: usize) -> Vec<u8> {
    [gzip(start), gzip(&repeated.repeat((1 << 20) / repeated.len())).repeat(mebibytes)].concat()
}

#[test]
fn a_file_that_expands_too_far_or_holds_too_much() {
    check_refused("t.json.gz", &bomb(r#"{"record_timer_ts": ["#, " ", 2000), "256 MiB");
    check_refused("context.json.gz", &bomb(r#"{"metaDef": [], "config": ["#, "[],", 30), "4,000,000 values");
    let record = small_profile("a", 5).replace("\n]\n", ",\n{\"cat\" : \"Node\",\"name\" : \"");
    check_refused("p.json.gz", &bomb(&record, "x", 2000), "16 MiB in one record");
    check_refused(
        "context.json",
        format!(r#"{{"metaDef": [], "config": {}"#, "[".repeat(100_000)).as_bytes(),
        "128 levels",
    );
}

#[test]
fn an_archive_that_says_it_is_too_large() {
    let timers = r#"{"record_timer_ts": []}"#;
    let mut archive = zip(&["a", "b", "c", "d", "e"].map(|name| (name, timers)));
    // Each entry of the directory claims nearly 4 GiB.
    for entry in memchr::memmem::find_iter(&archive.clone(), b"PK\x01\x02") {
        archive[entry + 24..entry + 28].copy_from_slice(&0xffff_0000_u32.to_le_bytes());
    }
    check_refused("large.zip", &archive, "16 GiB");

    let mut archive = zip(&[("a", timers)]);
    let counts = [44, 0, 9_000_000, 9_000_000, 0, 0].map(u64::to_le_bytes);
    let record = [&b"PK\x06\x06"[..], &counts[0], &[0; 12], &counts[2..].concat()].concat();
    archive.splice(archive.len() - 22..archive.len() - 22, record);
    check_refused("many.zip", &archive, "200,000 files");
}
