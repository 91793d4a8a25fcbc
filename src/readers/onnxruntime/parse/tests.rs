//! The scanner must give exactly what the general parser gives.

use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::record::Parser;
use super::table::NUMBER_KEYS;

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
        let mut notes = Vec::new();
        let table = super::read(&mut text.as_bytes(), 0, &mut std::io::sink(), &mut notes).unwrap();
        assert!(table.events.iter().map(|event| event.ts).eq(0..30_000) && notes.is_empty(), "{notes:?}");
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
    let Parser { mut scanner, mut table, mut other_args, .. } = Parser::default();
    scanner.scan(record, &mut table, &mut other_args).is_some()
}

fn assert_same(profile: &[u8], what: &str) {
    let read = |new_parser| {
        let (mut other_args, mut notes) = (Vec::new(), Vec::new());
        let table =
            super::read_with(new_parser, Default::default(), &mut &*profile, &mut other_args, &mut notes).unwrap();
        let subjects: Vec<_> = table.subjects.into_iter().collect();
        (table.events, subjects, Vec::from_iter(table.details), other_args, format!("{notes:?}"))
    };
    let general = || {
        let mut parser = Parser::default();
        parser.scanner.is_off = true;
        parser
    };
    assert!(read(Parser::default) == read(general), "{what}");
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
    let mut record: Vec<char> = format!(
        r#"{{"cat" : "Node","pid" :{pid},"tid" :{tid},"dur" :{dur},"ts" :{ts},"ph" : "X","name" :"{name}","args" : {{{}}}}}"#,
        args.join(",")
    )
    .chars()
    .collect();
    if random.u8(..4) == 0 {
        let at = random.usize(..record.len());
        let new = random.choice(["", " ", "\"", ",", "}", "]", "0", "-", "\\", "é", "M"]).unwrap();
        record.splice(at..at + random.usize(..2), new.chars());
    }
    record.into_iter().collect()
}
