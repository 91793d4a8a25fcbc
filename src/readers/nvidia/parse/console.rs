//! What trtexec prints. A log may hold several runs.

use std::collections::HashSet;

use super::{Profile, Timed, ns, within_limit};
use crate::parse::time::{self, Latency};
use crate::parse::{Damage, Head, Properties, as_printed, lines};

const START: &str = "&&&& RUNNING TensorRT.trtexec";

#[derive(Default)]
pub(crate) struct Logged {
    /// The command's options, without their dashes.
    pub(crate) options: Properties,
    pub(crate) setup: Properties,
    pub(crate) profile: Option<Profile>,
    /// The table has no last row.
    pub(crate) is_cut: bool,
    /// Its rows do not add up to that one.
    pub(crate) lacks_rows: bool,
    /// Of the GPU's work, without the copies.
    pub(crate) compute: Latency,
    /// The layers that the builder put on a DLA.
    pub(crate) on_dla: HashSet<String>,
    pub(crate) error: Option<String>,
    first_error: Option<String>,
    /// In 7.x, the figures below a heading belong to it.
    is_under_compute: bool,
    /// Within the table: how many numbers a row has, and whether the name comes last.
    columns: Option<(usize, bool)>,
}

pub(crate) fn recognise(head: &Head) -> bool {
    let is_a_sign = |line: &str| message(line).starts_with("=== Profile (") || message(line).starts_with(START);
    lines(&as_printed(&head.text)).any(is_a_sign) || head.text.contains("[I] GPU Compute Time: min = ")
}

/// What follows the time and the level.
fn message(line: &str) -> &str {
    let levels = ["[I] ", "[V] ", "[W] ", "[E] "].into_iter().filter_map(|level| line.find(level));
    levels.min().filter(|at| *at < 64).map_or(line, |at| &line[at + 4..]).trim()
}

pub(crate) fn parse(text: &str) -> Result<Vec<Logged>, Damage> {
    let (mut runs, mut run) = (Vec::new(), Logged::default());
    for line in lines(&as_printed(text)) {
        let text = message(line);
        if text.starts_with(START) || text.starts_with("=== Profile (") && run.profile.is_some() {
            runs.extend(Some(std::mem::take(&mut run)).filter(Logged::tells_anything));
            runs = within_limit(runs)?;
        }
        if line.contains("] [E] ") {
            run.first_error.get_or_insert_with(|| text.to_owned());
        } else if run.is_cut
            && !text.starts_with("&&&&")
            && !["] [V] ", "] [W] "].iter().any(|level| line.contains(level))
        {
            // Other output can stand between the rows, and the total shows whether any was lost.
            run.add_row(text);
        } else {
            run.read(text);
        }
    }
    runs.extend(Some(run).filter(Logged::tells_anything));
    Ok(runs)
}

impl Logged {
    pub(crate) fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn has_times(&self) -> bool {
        self.profile.is_some() || self.compute.median_ns.is_some()
    }

    fn tells_anything(&self) -> bool {
        self.has_times() || !self.options.is_empty()
    }

    fn read(&mut self, text: &str) {
        let number = |text: &str| text.split_whitespace().next()?.parse::<f64>().ok();
        if let Some(rest) = text.strip_prefix(START) {
            let (version, command) = rest.split_once(" # ").unwrap_or_default();
            let version = version.split_once("[TensorRT ").and_then(|(_, rest)| rest.split(']').next());
            self.setup.extend(version.map(|it| ("TensorRT version".to_owned(), it.to_owned())));
            let options = command.split(" --").skip(1).map(|it| it.split_once('=').unwrap_or((it, "true")));
            self.options = options.map(|(key, value)| (key.trim().to_owned(), value.trim().to_owned())).collect();
        } else if text.starts_with("&&&& FAILED") {
            self.error = self.first_error.take().or(Some("it gives no reason".to_owned()));
        } else if let Some(count) =
            text.strip_prefix("=== Profile (").and_then(number).filter(|it| (1.0..1e12).contains(it))
        {
            (self.profile, self.is_cut) = (Some(Profile { iterations: count as i64, rows: Vec::new() }), true);
        } else if let Some((_, name)) = text.split_once("[DlaLayer] ") {
            self.on_dla.insert(name.to_owned());
        } else if let Some(rest) = text.strip_prefix("Timing trace has ") {
            self.compute.inferences = number(rest).map(|count| count as i64);
        } else if let Some((key, value)) = text.split_once(": ") {
            match key {
                "Selected Device" | "Precision" => self.setup.push((key.to_lowercase(), value.to_owned())),
                "Throughput" | "throughput" => self.compute.frames_per_s = number(value).filter(|it| it.is_finite()),
                "GPU Compute Time" => {
                    value
                        .split(", ")
                        .filter_map(|it| it.split_once(" = "))
                        .for_each(|(key, it)| self.set(key, number(it)));
                }
                _ if self.is_under_compute => self.set(key, number(value)),
                _ => {}
            }
        } else {
            self.is_under_compute = text == "GPU Compute";
        }
    }

    fn set(&mut self, figure: &str, ms: Option<f64>) {
        let Latency { min_ns, max_ns, mean_ns, median_ns, p95_ns, .. } = &mut self.compute;
        let figures =
            [("min", min_ns), ("max", max_ns), ("mean", mean_ns), ("median", median_ns), ("percentile(95%)", p95_ns)];
        figures.into_iter().filter(|(name, _)| *name == figure).for_each(|(_, own)| *own = ms.and_then(ns));
    }

    /// Names hold blanks and numbers, so the header says on which side they are.
    fn add_row(&mut self, text: &str) -> Option<()> {
        let Some((count, is_name_last)) = self.columns else {
            self.columns =
                text.contains("Avg.").then(|| (3 + usize::from(text.contains("Median")), text.ends_with("Layer")));
            return self.columns.map(drop);
        };
        let (mut name, mut numbers) = (text, Vec::new());
        for _ in 0..count {
            let (number, rest) =
                if is_name_last { name.split_once(' ')? } else { name.rsplit_once(' ').map(|(a, b)| (b, a))? };
            numbers.insert(if is_name_last { numbers.len() } else { 0 }, number.parse::<f64>().ok()?);
            name = rest.trim();
        }
        let profile = self.profile.as_mut()?;
        self.is_cut = name != "Total";
        let sum = if self.is_cut { 0 } else { time::total(profile.rows.iter().map(|row| row.mean_ns)) };
        // The total has two decimals, and the average four.
        let mean = if profile.iterations < 100 { numbers[1] } else { numbers[0] / profile.iterations as f64 };
        self.lacks_rows = !self.is_cut && (ns(mean)? - sum).abs() > 100 * (profile.rows.len() as i64 + 1) + sum / 1000;
        let (average_ns, median_ns) = (ns(numbers[1]), ns(numbers[2]).filter(|_| count == 4));
        profile.rows.extend(self.is_cut.then_some(Timed {
            name: name.to_owned(),
            mean_ns: ns(mean)?,
            average_ns,
            median_ns,
        }));
        Some(())
    }
}
