//! Synthetic ONNX Runtime profiles of any size, whose answers are known.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

/// The layer that can be made slower.
pub(crate) const CULPRIT: &str = "/block7/MatMul";

#[derive(Clone, Copy)]
pub(crate) struct Capture {
    pub(crate) layers: usize,
    /// Of each shape, after a warm-up. An odd number has a middle one.
    pub(crate) inferences: usize,
    pub(crate) shapes: usize,
    pub(crate) sessions: usize,
    pub(crate) seed: u64,
    /// The culprit takes half as long again.
    pub(crate) is_slower: bool,
}

impl Capture {
    pub(crate) const USUAL: Self =
        Self { layers: 130, inferences: 19, shapes: 1, sessions: 1, seed: 0, is_slower: false };

    /// By inference and layer. The culprit has a fifth of the time, and any execution is up to 3% late.
    fn times(&self) -> impl Iterator<Item = Vec<usize>> {
        let (mut random, culprit) =
            (fastrand::Rng::with_seed(self.seed), self.layers * if self.is_slower { 75 } else { 50 });
        let usual = move |layer: usize| if layer == 7 { culprit } else { 100 + layer * 37 % 200 };
        let inference =
            move |_| Vec::from_iter((0..self.layers).map(usual).map(|us| us + random.usize(..=us * 3 / 100)));
        (0..(self.inferences + 1) * self.shapes).map(inference)
    }

    /// Of the steady inferences, with one shape.
    pub(crate) fn median_us(&self) -> usize {
        let mut lengths =
            Vec::from_iter(self.times().skip(1).map(|times| times.iter().map(|us| us + 2).sum::<usize>()));
        lengths.sort_unstable();
        lengths[lengths.len() / 2]
    }

    /// A folder with a file per session.
    pub(crate) fn write(&self, folder: &Path) {
        fs::create_dir_all(folder).unwrap();
        for session in 0..self.sessions {
            let mut out = BufWriter::new(File::create(folder.join(format!("session{session:04}.json"))).unwrap());
            let mut event = |before: &str, cat: &str, name: &str, ts: usize, dur: usize, args: &str| {
                let times = format!(r#""pid" :7,"tid" :7,"dur" :{dur},"ts" :{ts},"ph" : "X""#);
                write!(out, "{before}\n{{\"cat\" : \"{cat}\",{times},\"name\" :\"{name}\",\"args\" : {{{args}}}}}")
                    .unwrap();
            };
            event("[", "Session", "session_initialization", 0, 5, "");
            let (mut now, own) = (10, if session == 0 { String::new() } else { format!("/model{session}") });
            for (inference, times) in self.times().enumerate() {
                let (start, shape) = (now, format!(r#"[{{"float":[{},64]}}]"#, 2 + inference % self.shapes));
                let args = format!(
                    r#""op_name" : "MatMul","provider" : "CPUExecutionProvider","input_type_shape" : {shape},"output_type_shape" : {shape}"#
                );
                for (layer, us) in times.into_iter().enumerate() {
                    event(",", "Node", &format!("{own}/block{layer}/MatMul_kernel_time"), now + 1, us, &args);
                    now += us + 2;
                }
                event(",", "Session", "model_run", start, now - start, "");
                now += 5;
            }
            writeln!(out, "\n]").unwrap();
        }
    }
}
