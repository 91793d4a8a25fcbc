//! Makes each input once. A name that ends in `-x10` is ten times as long.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;

use crate::generator::trace_encoder::{self, Interval};
use crate::generator::versal::{self, Capture, Form, Layer, Load};
use crate::measure::{Process, remove};
use crate::tools;

pub(crate) const MAKE: &str = "--make";
pub(crate) const LAYERS: usize = 125;
const COLUMNS: u32 = 24;
const TRACE_INFERENCES: usize = 42;
const TRACE_STREAMS: u32 = 6;
const TRACE_CYCLES: u64 = 100_000;

/// Makes the input if it is not there, and returns its name. That takes a process of its own,
/// since Linux counts a parent's peak memory towards its children's.
pub(crate) fn ready(name: &str) -> &str {
    if !tools::folder().join(name).exists() {
        let draft = format!("{name}.draft");
        remove(&draft);
        Process::new(std::env::current_exe().unwrap(), &[MAKE, name, &draft]).run();
        fs::rename(tools::folder().join(draft), tools::folder().join(name)).unwrap();
    }
    name
}

pub(crate) fn make(name: &str, path: &Path) {
    let (kind, scale) = name.strip_suffix("-x10").map_or((name, 1), |kind| (kind, 10));
    match kind {
        "profile" if scale > 1 => repeat_profile(ready("profile").as_ref(), scale, path),
        "profile" => real_profile(path, "chain", 1800, 1),
        "transformer" => real_profile(path, "transformer", 2400, 8),
        "trace" => dense_trace(TRACE_INFERENCES * scale, path),
        "dtrace-python" => capture(Form::DtracePython, 100 * scale, 40_000).write_passes(path, 2),
        "dtrace-json" => capture(Form::DtraceJson, 100 * scale, 40_000).write_passes(path, 2),
        _ => panic!("there is no input named {name}"),
    }
}

fn real_profile(path: &Path, model: &str, inferences: usize, threads: usize) {
    let (script, path) = (tools::project_file("benches/make_profile.py"), path.display().to_string());
    Process::new(tools::python(), &[&script, model, &path, &inferences.to_string(), &threads.to_string()]).run();
}

/// The runtime stops at a million events, so a longer profile is the real one again and again.
fn repeat_profile(real: &Path, times: usize, path: &Path) {
    const PERIOD_US: u64 = 1_000_000_000;
    let (mut out, mut separator) = (BufWriter::new(File::create(path).unwrap()), "[");
    for time in 0..times as u64 {
        for line in BufReader::new(File::open(real).unwrap()).lines().map(Result::unwrap) {
            let Some((before, rest)) = line.trim_end_matches(',').split_once("\"ts\" :") else { continue };
            let (ts, after) = rest.split_once(',').unwrap();
            let ts = ts.parse::<u64>().unwrap() + time * PERIOD_US;
            write!(out, "{}\n{before}\"ts\" :{ts},{after}", std::mem::replace(&mut separator, ",")).unwrap();
        }
    }
    writeln!(out, "\n]").unwrap();
}

/// Every fifth layer waits for its weights, and the others compute.
fn capture(form: Form, inferences: usize, cycles: u64) -> Capture {
    let layer = |at: usize| {
        let weights = if at.is_multiple_of(5) { 40 } else { 3 };
        let load = Load { memory: 2, weights, ddr_wait: [5; 4], running: [30, 25, 20, 15], ..Load::default() };
        Layer { name: format!("conv{at}"), op_type: "Conv2DBf16", cycles, load }
    };
    Capture { layers: (0..LAYERS).map(layer).collect(), inferences, columns: COLUMNS, form, pass: 0, seed: 1, day: 1 }
}

/// One core's intervals in one inference: as dense as a real matrix multiplication's, at an
/// interval per 6 bytes of text, and less regular.
fn dense_intervals(col: u32) -> Vec<Interval> {
    let (mut random, mut time, mut intervals) = (fastrand::Rng::with_seed(col.into()), 1, Vec::new());
    while time < TRACE_CYCLES - 100 {
        let (slot, length) = match random.u8(..100) {
            0..55 => (0, 1),
            55..98 => (random.usize(4..6), random.u64(2..6)),
            _ => (3, random.u64(20..60)),
        };
        intervals.push((slot, time, time + length));
        time += length + random.u64(1..5);
    }
    intervals
}

/// How many intervals the trace holds, and how many cycles they last.
pub(crate) fn trace_truth() -> (usize, u64) {
    let lengths = || (0..COLUMNS).flat_map(dense_intervals).map(|(_, start, end)| end - start);
    (lengths().count() * TRACE_INFERENCES, lengths().sum::<u64>() * TRACE_INFERENCES as u64)
}

fn dense_trace(inferences: usize, path: &Path) {
    let capture = capture(Form::Trace, inferences, TRACE_CYCLES / LAYERS as u64);
    let mut files = capture.files();
    files.retain(|(name, _)| !name.starts_with("aie_trace"));
    let cores: Vec<Vec<Interval>> = (0..COLUMNS).map(dense_intervals).collect();
    for (inference, stamps) in capture.stamps().iter().enumerate() {
        for stream in 0..TRACE_STREAMS {
            let unit =
                |col: u32| (col, 3, 1, trace_encoder::segment(stamps[0], &cores[col as usize], Some(TRACE_CYCLES)));
            let units: Vec<_> = (0..COLUMNS).filter(|col| col % TRACE_STREAMS == stream).map(unit).collect();
            let name = format!("aie_trace_ctx_1_run_0_inf_{inference}_strm_{stream}.txt");
            files.push((name, trace_encoder::text(&trace_encoder::packets(&units))));
        }
    }
    versal::write_zip(path, &files);
}
