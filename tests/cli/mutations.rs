//! A damaged file gives a run or an error with a remedy, and never a panic. This is the seeded, quick
//! form of what `.ci/fuzz` does at length; `VAISQL_MUTATIONS` sets the rounds per file.

use fastrand::Rng;
use vaisql::{IngestOptions, Store};

use crate::samples;
use crate::sandbox::Sandbox;

const NUMBERS: [&str; 9] = [
    "0",
    "-1",
    "4294967295",
    "1152921504606846975",
    "9223372036854775807",
    "-9223372036854775808",
    "1e308",
    "1e-300",
    "null",
];
const PIECES: [&str; 12] = ["\"", "\\", ",", ";", "\n", "{", "]", "<", "\0", "é", "?", " "];

fn mutate(bytes: &mut Vec<u8>, random: &mut Rng) {
    let start = random.usize(..=bytes.len());
    let end = (start + random.usize(..200)).min(bytes.len());
    match random.u8(..8) {
        0 => bytes.truncate(start),
        1 => drop(bytes.drain(start..end)),
        2 => drop(bytes.splice(end..end, bytes[start..end].to_vec())),
        3 => drop(bytes.splice(start..start, random.choice(PIECES).unwrap().bytes())),
        4 => bytes.iter_mut().skip(start).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
        _ => {
            let start = start + bytes[start..].iter().take_while(|byte| !byte.is_ascii_digit()).count();
            let end = start + bytes[start..].iter().take_while(|byte| b"0123456789.".contains(byte)).count();
            drop(bytes.splice(start..end, random.choice(NUMBERS).unwrap().bytes()));
        }
    }
}

#[test]
fn no_mutation_of_a_sample_panics_or_harms_the_store() {
    let rounds = std::env::var("VAISQL_MUTATIONS").map_or(8, |rounds| rounds.parse().unwrap());
    let (sandbox, mut random) = (Sandbox::new(), Rng::with_seed(10));
    let store = Store::open(sandbox.path("vaisql-data")).unwrap();
    for (sample, files) in samples::all() {
        files.iter().for_each(|(name, bytes)| sandbox.write(&format!("{sample}/{name}"), bytes));
        for (name, clean) in &files {
            for _ in 0..rounds {
                let mut bytes = clean.clone();
                (0..random.u8(1..4)).for_each(|_| mutate(&mut bytes, &mut random));
                sandbox.write(&format!("{sample}/{name}"), &bytes);
                let ingest =
                    || store.ingest(sandbox.path(&sample), &IngestOptions::default().run_name(&sample).replace(true));
                let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(ingest));
                let is_clear = outcome.is_ok_and(|outcome| outcome.err().is_none_or(|error| error.remedy().is_some()));
                assert!(is_clear, "{sample}/{name}:\n{}", String::from_utf8_lossy(&bytes));
            }
            sandbox.write(&format!("{sample}/{name}"), clean);
        }
    }
    sandbox.ok("check");
}
