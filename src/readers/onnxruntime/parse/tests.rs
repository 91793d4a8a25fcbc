//! The scanner must give exactly what the general parser gives.

use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::record::Parser;
use super::table::NUMBER_KEYS;
use super::{Descriptions, Event, Reading};

#[test]
fn the_start_comes_from_the_name_with_or_without_milliseconds() {
    let start = |name| super::started_at(name).map(|time| time.to_string());
    assert_eq!(start("onnxruntime_profile__2026-01-08_21-21-00.json").unwrap(), "2026-01-08 21:21:00");
    assert_eq!(start("é_13_2026-09-24_20-57-18_589.json").unwrap(), "2026-09-24 20:57:18.589");
    assert_eq!(start("convnet_2.json"), None);
}

#[test]
fn the_scanner_agrees_on_random_records_both_sound_and_damaged() {
    let (mut scanned, mut declined) = (0, 0);
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let records: Vec<String> = (0..100).map(|_| record(&mut random)).collect();
        assert_same(format!("[\n{}\n]\n", records.join(",\n")).as_bytes(), &format!("seed {seed}"));
        let taken = records.iter().filter(|record| is_scanned(record)).count();
        (scanned, declined) = (scanned + taken, declined + records.len() - taken);
    }
    assert!(scanned > 5000 && declined > 3000, "{scanned} scanned, {declined} declined");
}

/// A few nodes again and again, each time with their arguments in another order.
#[test]
fn templates_agree_on_repeated_records_both_sound_and_damaged() {
    let mut foreseen = 0;
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mut record = |at: u64| {
            let (node, ts) = (at % 5, at * 10_u64.pow(seed as u32 % 8));
            let shapes = vec![r#"{"float":[1,16]}"#; node as usize].join(",");
            let stats = if node < 2 { "\"\"".to_owned() } else { thread_stats(&mut random) };
            let mut args = Vec::from_iter(NUMBER_KEYS.iter().map(|key| format!("\"{key}\" : \"{node}\"")));
            args.extend([
                format!("\"input_type_shape\" : [{shapes}]"),
                format!("\"thread_scheduling_stats\" : {stats}"),
            ]);
            args.truncate(if node == 0 { 0 } else { usize::MAX });
            random.shuffle(&mut args);
            if args.len() > 1 && random.u8(..40) == 0 {
                args[0] = args[1].clone();
            }
            let head = format!(r#"{{"cat" : "Node","pid" :1,"tid" :{node},"dur" :{at},"ts" :{ts},"ph" : "X""#);
            let record = format!(r#"{head},"name" :"n{node}","args" : {{{}}}}}"#, args.join(","));
            if random.u8(..8) == 0 { damaged(&record, &mut random) } else { record }
        };
        let text = format!(
            "[\n{}\n]\n",
            Vec::from_iter((0..400).map(&mut record)).join(if seed % 2 == 0 { ",\n" } else { ",\r\n" })
        );
        assert_same(text.as_bytes(), &format!("seed {seed}"));

        let chunk = super::Chunks::new(&mut text.as_bytes()).next_in(Vec::new()).unwrap();
        let Parser { mut scanner, mut known, mut batch, .. } = Parser::default().parse(&chunk);
        let mut lines = chunk.lines();
        while !lines.is_empty() {
            let (record, rest) = super::chunks::split_record(lines);
            foreseen += scanner
                .foresee(lines, &mut batch)
                .map_or_else(|| scanner.scan(record, &mut known, &mut batch).map_or(0, |()| 0), |_| 1);
            lines = rest;
        }
    }
    assert!(foreseen > 60 * 200, "{foreseen}");
}

#[test]
fn the_scanner_takes_every_record_of_a_real_profile_over_several_chunks() {
    let real = include_str!("../../../../fixtures/onnxruntime/convnet.json");
    let records: Vec<&str> =
        real.lines().filter(|line| line.len() > 1).map(|line| line.trim_end_matches(',')).collect();
    assert!(records.iter().all(|record| is_scanned(record)));
    assert_same(format!("[\n{}\n]\n", records.repeat(140).join(",\n")).as_bytes(), "convnet");
}

#[test]
fn records_survive_the_cuts_between_chunks_in_either_layout_and_at_any_length() {
    let record = |ts: usize| {
        let name = "n".repeat(if ts == 9000 { 3 << 20 } else { ts % 50 });
        format!(r#"{{"cat" : "Node","pid" :1,"tid" :1,"dur" :1,"ts" :{ts},"ph" : "X","name" :"{name}","args" : {{}}}}"#)
    };
    let records: Vec<String> = (0..30_000).map(record).collect();
    for text in [format!("[\n{}\n]\n", records.join(",\n")), format!(r#"{{"traceEvents": [{}]}}"#, records.join(", "))]
    {
        let (events, _, notes) = read(text.as_bytes(), false);
        assert!(events.iter().map(|event| event.ts).eq(0..30_000) && notes.starts_with("[]"), "{notes:.200}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn the_scanner_agrees_on_the_corpus() {
    fn files(path: &Path) -> Vec<PathBuf> {
        path.read_dir().map_or(vec![path.to_owned()], |all| all.flat_map(|it| files(&it.unwrap().path())).collect())
    }
    let files = files(&Path::new(&std::env::var("VAISQL_CORPUS").unwrap()).join("ort"));
    assert!(files.len() > 40);
    for path in files {
        let mut bytes = std::fs::read(&path).unwrap();
        if path.extension().is_some_and(|it| it == "gz") {
            let packed = std::mem::take(&mut bytes);
            std::io::Read::read_to_end(&mut flate2::read::GzDecoder::new(&packed[..]), &mut bytes).unwrap();
        }
        assert_same(&bytes, &path.display().to_string());
    }
}

fn is_scanned(record: &str) -> bool {
    let Parser { mut scanner, mut known, mut batch, .. } = Parser::default();
    scanner.scan(record.as_bytes(), &mut known, &mut batch).is_some()
}

/// The events, and all else that was read as text.
fn read(mut profile: &[u8], takes_no_short_cut: bool) -> (Vec<Event>, Vec<u8>, String) {
    let (mut reading, mut events, mut args) = (Reading::default(), Vec::new(), Vec::new());
    reading.takes_no_short_cut = takes_no_short_cut;
    let notes = reading.read(&mut profile, |batch, _| {
        events.extend(&batch.events);
        args.extend(&batch.args);
        Ok(())
    });
    let Descriptions { subjects, details } = reading.descriptions;
    (events, args, format!("{:?} {subjects:?} {details:?}", notes.unwrap()))
}

fn assert_same(profile: &[u8], what: &str) {
    assert!(read(profile, false) == read(profile, true), "{what}");
}

/// As the runtime writes them.
fn thread_stats(random: &mut Rng) -> String {
    let mut number = || (random.i32(-1..3000) >> random.u8(..12)).to_string();
    let [a, b, c, d, e, core] = [(); 6].map(|()| number());
    let blocks = Vec::from_iter((0..a.len() - 1).map(|_| number())).join(", ");
    let worker = |_| format!(r#""{}": {{"num_run": {}, "core": {}}}"#, number(), number(), number());
    format!(
        concat!(
            r#"{{"main_thread": {{"thread_pool_name": "intra-op", "thread_id": "14", "block_size": [{}], "core": {}, "#,
            r#""Distribution": {}, "DistributionEnqueue": {}, "Run": {}, "Wait": {}, "WaitRevoke": {}}}, "sub_threads": {{{}}}}}"#
        ),
        blocks,
        core,
        a,
        b,
        c,
        d,
        e,
        Vec::from_iter((1..2 * b.len()).map(worker)).join(",")
    )
}

fn damaged(record: &str, random: &mut Rng) -> String {
    let (mut record, new) =
        (Vec::from_iter(record.chars()), ["", " ", "\"", ",", "}", "]", "0", "-", "\\", "é", "M", "\n"]);
    let at = random.usize(..record.len());
    record.splice(at..at + random.usize(..2), random.choice(new).unwrap().chars());
    record.into_iter().collect()
}

/// Mostly as the runtime writes it. Now and then a value is odd, or a character is changed.
fn record(random: &mut Rng) -> String {
    let number = |random: &mut Rng| {
        let odd = [
            "-1",
            "-0",
            "007",
            "1.5",
            "1e3",
            "",
            "-",
            "+4",
            "9223372036854775807",
            "99999999999999999999",
            "140737488355328",
            "\"3\"",
        ];
        if random.u8(..80) == 0 {
            random.choice(odd).unwrap().to_owned()
        } else {
            (random.u64(..1 << 34) >> random.u8(..44)).to_string()
        }
    };
    let pick = |random: &mut Rng, usual: &[&str], odd: &[&str]| {
        let among = if random.u8(..25) == 0 { odd } else { usual };
        (*random.choice(among).unwrap()).to_owned()
    };
    let text = |random: &mut Rng| {
        pick(
            random,
            &["a_kernel_time", "Conv", "", "né/1 }]"],
            &["C:\\temp", "a\\\\b", "say \"x\"", "tab\t", "\\u00e9"],
        )
    };
    let shapes = |random: &mut Rng| {
        let usual = ["[]", r#"[{"float":[1,8]}]"#, r#"[{"float":[1]},{"int64":[]}]"#];
        pick(
            random,
            &usual,
            &[r#"[{"float":[1]},]"#, r#"[{"a}]":[1]}]"#, "[1]", "[ ]", "\"\"", r#"[{"float":[1}]"#, "[[{}]]"],
        )
    };
    let stats = |random: &mut Rng| {
        let usual = ["\"\"", r#"{"b": {"core": -1, "a": []}, "a": 1}"#, r#"{"b": {"core": 0}}"#];
        pick(random, &usual, &["{}", "\"x\"", "7", r#"{"a": 1,}"#, r#"{"a": 1, "a": 2.50}"#, " {}"])
    };
    let mut args: Vec<(&str, String)> = vec![
        ("op_name", format!("\"{}\"", text(random))),
        ("provider", format!("\"{}\"", text(random))),
        (if random.bool() { "node_index" } else { "graph_index" }, format!("\"{}\"", number(random))),
        ("input_type_shape", shapes(random)),
        ("output_type_shape", shapes(random)),
        ("thread_scheduling_stats", stats(random)),
    ];
    args.extend(NUMBER_KEYS.map(|key| (key, format!("\"{}\"", number(random)))));
    random.shuffle(&mut args);
    args.truncate(random.usize(..24));
    if random.u8(..12) == 0 {
        let key = random.choice(["mine", "op_name", "node_index", "output_size", "thread_scheduling_stats"]).unwrap();
        args.push((key, random.choice(["\"\"", "\"5\"", "5", "{}"]).unwrap().to_owned()));
    }
    let args: Vec<String> = args.iter().map(|(key, value)| format!("\"{key}\" : {value}")).collect();
    let ([pid, tid, dur, ts], name) = ([(); 4].map(|()| number(random)), text(random));
    let record = format!(
        r#"{{"cat" : "Node","pid" :{pid},"tid" :{tid},"dur" :{dur},"ts" :{ts},"ph" : "X","name" :"{name}","args" : {{{}}}}}"#,
        args.join(",")
    );
    if random.u8(..4) == 0 { damaged(&record, random) } else { record }
}
