//! Zips, folders and files, and the choice of the newest execution.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_contains};
use crate::synthetic::{encodings, gzip, node, profile, session, small_profile, timers, vaiml, vaiml_file, zip};

const TAKEN: &str = "SELECT path FROM source_files WHERE status = 'taken' ORDER BY path";

#[test]
fn every_container_and_encoding_gives_the_same_layers() {
    let (timers, names) = (vaiml_file(&[&[10, 20]]), "id,name\n1,é\n2,b\n");
    let sandbox = Sandbox::new();
    let entries = [
        ("a\\b\\renamed", timers.as_str()),
        ("a\\b\\layer_names.csv", names),
        ("__MACOSX/a/._record_timer_ts.json", "x"),
    ];
    sandbox.write("zipped/vai_profile.zip", zip(&entries));
    sandbox.write("gzipped/t.gz", gzip(&timers));
    sandbox.write("gzipped/layer_names.csv", names);
    for (number, (timers, names)) in encodings(&timers).into_iter().zip(encodings(names)).enumerate() {
        sandbox.write(&format!("e{number}/record_timer_ts.json"), timers);
        sandbox.write(&format!("e{number}/layer_names.csv"), names);
    }
    sandbox.ok("ingest zipped/vai_profile.zip gzipped e0 e1 e2");
    sandbox.check("SELECT layer, cycles, count(*) FROM layer_executions GROUP BY ALL ORDER BY 2", "é,10,5 | b,20,5");
    sandbox
        .check("SELECT path FROM source_files WHERE run_id = 'zipped' ORDER BY 1", "a/b/layer_names.csv | a/b/renamed");
    sandbox.check_notes("");
}

#[test]
fn layer_names_in_another_encoding_are_refused_and_not_garbled() {
    let sandbox = Sandbox::new();
    sandbox.write("capture/record_timer_ts.json", vaiml_file(&[&[10]]));
    sandbox.write("names.csv", b"id,name\n1,\xe9\n");
    sandbox.fails("ingest capture --names names.csv", &["names.csv", "line 2", "save it as CSV UTF-8"]);
}

#[test]
fn unrecognised_files_are_listed_and_the_store_is_no_part_of_the_capture() {
    let sandbox = Sandbox::new();
    sandbox.write("record_timer_ts.json", vaiml_file(&[&[10]]));
    sandbox.write("notes.txt", "hello");
    sandbox.ok("ingest . --run first");
    sandbox.ok("ingest . --run second");
    sandbox.check(
        "SELECT path, format, size_bytes < 6 FROM source_files WHERE run_id = 'second' ORDER BY 1",
        "notes.txt,,true | record_timer_ts.json,record_timer_ts,false",
    );
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_loops_end() {
    let sandbox = Sandbox::new();
    sandbox.write("elsewhere/t.json", vaiml_file(&[&[10]]));
    sandbox.write("capture/readme", "");
    for (link, target) in [
        ("capture/a", "../elsewhere"),
        ("capture/b", "../elsewhere"),
        ("capture/loop", "."),
        ("capture/dead", "nowhere"),
    ] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.ok("ingest capture");
    sandbox.check(TAKEN, "a/t.json");
    sandbox.check("SELECT file FROM ingest_notes WHERE code = 'path_unreadable'", "dead");
}

fn of_process(pid: u32, text: String) -> String {
    text.replace("\"pid\" :7", &format!("\"pid\" :{pid}"))
}

fn written_at(minute: u64, second: u64) -> String {
    let header = json!({"date": format!("2026-03-01 10:{minute:02}:{second:02}"), "time_created": 1_772_359_200_000 + (minute * 60 + second) * 1000});
    timers(header, &vaiml(&[&[10]]))
}

#[test]
fn ten_executions_in_one_directory_do_not_blend() {
    let sandbox = Sandbox::new();
    for number in (0..10).rev() {
        let name = format!("capture/onnxruntime_profile__2026-03-01_10-00-0{number}.json");
        sandbox.write(&name, of_process(500 - number, small_profile("a", number.into())));
    }
    assert_contains(&sandbox.run("ingest capture").err, &["older_files_skipped", "9 other files", "--all-files"]);
    sandbox.check("SELECT timeline, duration_ns FROM layer_executions", "host,9000");
    sandbox.ok("ingest capture --all-files --replace");
    sandbox.check("SELECT count(DISTINCT timeline) FROM layer_executions", "10");
}

#[test]
fn one_process_keeps_all_its_files_and_a_reused_process_id_does_not_fool_it() {
    let sandbox = Sandbox::with_capture(&[
        ("p_2026-03-01_09-00-00.json", &small_profile("container", 1)),
        ("p_2026-03-01_10-19-50.json", &small_profile("encoder", 1)),
        ("p_2026-03-01_10-19-55.json", &small_profile("decoder", 1)),
        ("record_timer_ts.json", &written_at(20, 1)),
        ("record_timer_ts_1.json", &written_at(20, 0)),
        ("record_timer_ts_2.json", &written_at(5, 0)),
    ]);
    sandbox.check(
        TAKEN,
        "p_2026-03-01_10-19-50.json | p_2026-03-01_10-19-55.json | record_timer_ts.json | record_timer_ts_1.json",
    );
}

#[test]
fn a_leftover_of_the_other_kind_is_skipped_unless_it_is_named() {
    let (timers, profile) = (written_at(0, 0), small_profile("a", 1));
    let sandbox = Sandbox::with_capture(&[("t.json", &timers), ("p_2026-03-01_11-00-00.json", &profile)]);
    sandbox.check(TAKEN, "p_2026-03-01_11-00-00.json");
    sandbox.ok("ingest capture/t.json capture/p_2026-03-01_11-00-00.json --run capture --replace");
    sandbox.check("SELECT timeline FROM timelines ORDER BY 1", "host | npu");
    Sandbox::with_capture(&[("t.json", &timers), ("p_2026-03-01_08-00-00.json", &profile)]).check(TAKEN, "t.json");
}

#[test]
fn the_per_inference_files_of_a_process_are_one_timeline() {
    let inference = |dur| profile(&[node("a", 1, 1, dur), session("model_run", 1, 0, 20)]);
    let sandbox = Sandbox::with_capture(&[
        ("r_9.json", &inference(9)),
        ("r_10.json", &inference(10)),
        ("r_8.json", &inference(8)),
    ]);
    sandbox.check(
        "SELECT timeline, inference, self_ns FROM layer_executions ORDER BY start_ns",
        "host,0,8000 | host,1,9000 | host,2,10000",
    );
}

#[test]
fn an_archive_of_another_kind_is_to_be_unpacked() {
    let (sandbox, mut tar) = (Sandbox::new(), vec![b'\0'; 1024]);
    tar[..6].copy_from_slice(b"t.json");
    tar[257..262].copy_from_slice(b"ustar");
    sandbox.write("capture.tar.gz", crate::synthetic::gzip(&String::from_utf8(tar).unwrap()));
    sandbox.fails("ingest capture.tar.gz", &["unpack it"]);

    // A zip names its method, here bzip2, in the entry's header and in the directory.
    let mut archive = crate::synthetic::zip(&[("t.json", "{}")]);
    let directory = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    (archive[8], archive[directory + 10]) = (12, 12);
    sandbox.write("capture.zip", archive);
    sandbox.fails("ingest capture.zip", &["unpack it"]);
}
