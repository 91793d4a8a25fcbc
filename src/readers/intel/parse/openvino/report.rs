//! `benchmark_report.csv` or `.json`: the options and results of one run, even a failed one.

use serde_json::Value;

use crate::parse::time::{Latency, MILLISECOND, nanoseconds};
use crate::parse::{self, Damage, Head, Properties, delimited, json};

/// Each section's title in the CSV, and its key in the JSON.
const SECTIONS: [(&str, &str); 3] = [
    ("commandlineparameters", "cmd_options"),
    ("configurationsetup", "configuration_setup"),
    ("executionresults", "execution_results"),
];

const GROUPS: &str = "group_latencies";
const STATISTICS: [&str; 4] = ["median", "average", "min", "max"];

/// Keys are as the file spells them. A console log fills it with those of the Python app.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Report {
    pub(crate) options: Properties,
    pub(crate) setup: Properties,
    pub(crate) results: Properties,
}

pub(crate) fn recognise_csv(head: &Head) -> bool {
    parse::lines(&head.text).take(20).any(|line| section_of(line).is_some())
        && parse::lines(&head.text).filter_map(section_of).count() > 1
}

pub(crate) fn recognise_json(head: &Head) -> bool {
    head.has_key("cmd_options") && (head.has_key("execution_results") || head.has_key("configuration_setup"))
}

fn section_of(line: &str) -> Option<usize> {
    let cells = line.split([';', '\t', '|', ',']).filter(|_| line.len() < 100 && !line.contains('{'));
    cells.map(delimited::heading).find_map(|heading| SECTIONS.iter().position(|(title, _)| *title == heading))
}

/// The rows as `key;value`, if a spreadsheet has moved those columns or added another. The device's row shows where they are.
fn rearranged(text: &str, delimiter: char) -> Option<String> {
    let cells = |line: &str| delimited::cells(line, delimiter as u8);
    let is_key = |cell: &String| delimited::heading(cell) == "targetdevice";
    let anchor =
        parse::lines(text).filter(|line| line.len() < 200).map(cells).find(|cells| cells.iter().any(is_key))?;
    let key = anchor.iter().position(is_key)?;
    let is_device = |cell: &String| cell.len() >= 3 && cell.bytes().take(3).all(|byte| byte.is_ascii_uppercase());
    let value =
        (0..anchor.len()).filter(|&at| at != key && is_device(&anchor[at])).min_by_key(|at| at.abs_diff(key))?;
    let row = |line: &str| {
        let cell = |at: usize| cells(line).get(at).cloned().unwrap_or_default();
        section_of(line).map_or_else(|| format!("{}{delimiter}{}\n", cell(key), cell(value)), |_| format!("{line}\n"))
    };
    ((key, value) != (0, 1) || anchor.iter().skip(2).any(|cell| !cell.is_empty()))
        .then(|| parse::lines(text).map(row).collect())
}

pub(crate) fn parse_csv(text: &str) -> Result<Report, Damage> {
    let (mut sections, mut section, mut is_in_groups) = (<[Properties; 3]>::default(), None, false);
    // A spreadsheet may have changed it.
    let delimiter = [';', '\t', '|', ',']
        .into_iter()
        .find(|&it| text.matches(it).count() * 3 > parse::lines(text).count())
        .unwrap_or(';');
    let rearranged = rearranged(text, delimiter);
    let text = rearranged.as_deref().unwrap_or(text);
    let mut lines = parse::lines(text);
    while let Some(line) = lines.next() {
        let clean = |cell: &str| cell.trim_end_matches([delimiter, '\r']).trim().trim_matches('"').to_owned();
        if let Some(next) = section_of(line) {
            (section, is_in_groups) = (Some(next), false);
        } else if delimited::heading(line) == "grouplatencies" {
            is_in_groups = true;
        } else if is_in_groups {
            let row = clean(line);
            let cells: Vec<&str> = row.rsplitn(5, delimiter).collect();
            if let [max, min, average, median, shape] = cells[..]
                && delimited::decimal(median).is_some()
            {
                sections[2].extend(group(&clean(shape), [median, average, min, max].map(clean)));
            }
        } else if let Some((section, (key, value))) = section.zip(line.split_once(delimiter)) {
            let (key, mut value) = (clean(key), clean(value));
            if key == "error" {
                let rest = lines.by_ref().map(clean).filter(|line| !line.is_empty());
                value = [value].into_iter().chain(rest).collect::<Vec<_>>().join("\n");
            }
            sections[section].extend((!key.is_empty()).then_some((key, value)));
        }
    }
    Report::of(sections)
}

pub(crate) fn parse_json(text: &str) -> Result<Report, Damage> {
    let file: Value = serde_json::from_str(text)?;
    let pairs =
        |key: &str| file[key].as_object().into_iter().flatten().map(|(key, value)| (key.clone(), json::text(value)));
    let mut sections: [Properties; 3] = SECTIONS.map(|(_, key)| pairs(key).collect());
    // The C++ app puts them among the results, and Python's beside.
    sections[2].retain(|(key, _)| key != GROUPS);
    for it in [&file[GROUPS], &file["execution_results"][GROUPS]].into_iter().filter_map(Value::as_array).flatten() {
        let times = STATISTICS.map(|name| json::text(&it[format!("latency_{name}")]));
        sections[2].extend(group(&json::text(&it["data_shape"]), times));
    }
    Report::of(sections)
}

/// The latencies of one input shape, as results.
fn group(shape: &str, times: [String; 4]) -> impl Iterator<Item = (String, String)> + use<> {
    STATISTICS.map(|name| format!("group {shape} {name} (ms)")).into_iter().zip(times)
}

impl Report {
    fn of([options, setup, results]: [Properties; 3]) -> Result<Self, Damage> {
        if results.is_empty() {
            return Err(Damage::new("ends before its execution results"));
        }
        // Of an option given twice, the last counts. Python's have dashes, and C++'s have none.
        let options = options.into_iter().rev().map(|(key, value)| (key.trim_start_matches('-').to_owned(), value));
        Ok(Self { options: options.collect(), setup, results })
    }

    pub(crate) fn error(&self) -> Option<&str> {
        first(&self.results, &["error"])
    }

    /// The device that was asked for.
    pub(crate) fn device(&self) -> Option<&str> {
        first(&self.setup, &["targetdevice"]).or_else(|| first(&self.options, &["d", "targetdevice"]))
    }

    /// The model file's stem. Converters call every topology `main_graph` or `Model0`.
    pub(crate) fn model(&self) -> Option<&str> {
        let file = first(&self.options, &["m", "pathtomodel"]).and_then(|path| path.rsplit(['/', '\\']).next());
        let stem =
            file.map(|file| file.rsplit_once('.').map_or(file, |(stem, _)| stem)).filter(|stem| !stem.is_empty());
        stem.or_else(|| first(&self.setup, &["topology"]))
    }

    pub(crate) fn wrote_no_counters(&self) -> bool {
        self.error().is_some() || first(&self.options, &["reporttype"]) == Some("no_counters")
    }

    pub(crate) fn option(&self, names: &[&str]) -> Option<&str> {
        first(&self.options, names)
    }

    pub(crate) fn latency(&self) -> Latency {
        let number = |keys: &[&str]| first(&self.results, keys).and_then(delimited::decimal);
        // The C++ app calls any percentile its median, and gives the percentile apart.
        let percentile = |wanted: f64, python_key: &str| {
            let is_wanted = number(&["percentileboundary"]).unwrap_or(50.0) == wanted;
            self.time(&[python_key]).or(self.time(&["medianlatencyms", "latencymedian"]).filter(|_| is_wanted))
        };
        Latency {
            inferences: number(&["totalnumberofiterations", "iterationsnum"])
                .filter(|n| (0.0..1e12).contains(n))
                .map(|n| n as i64),
            median_ns: percentile(50.0, "latencyms"),
            p95_ns: percentile(95.0, "latency95percentilems"),
            mean_ns: self.time(&["avglatency", "averagelatencyms", "latencyavg"]),
            min_ns: self.time(&["minlatency", "minlatencyms", "latencymin"]),
            max_ns: self.time(&["maxlatency", "maxlatencyms", "latencymax"]),
            first_ns: self.time(&["firstinferencetimems", "firstinferencetime"]),
            elapsed_ns: self.time(&["totalexecutiontimems", "executiontime"]),
            frames_per_s: number(&["throughput"]),
        }
    }

    /// What happens once, before the first inference.
    pub(crate) fn setup_times(&self) -> Vec<(String, i64)> {
        let time = |step: &str| {
            let old = if step == "compile" { "load" } else { step };
            let keys = [
                format!("{step}modeltimems"),
                format!("{step}modeltime"),
                format!("{old}networktimems"),
                format!("{old}networktime"),
            ];
            Some((format!("{step} model"), self.time(&keys.each_ref().map(String::as_str))?))
        };
        ["read", "reshape", "compile", "import"].into_iter().filter_map(time).collect()
    }

    fn time(&self, keys: &[&str]) -> Option<i64> {
        nanoseconds(delimited::decimal(first(&self.results, keys)?)?, MILLISECOND)
    }
}

/// Shape groups repeat some keys after those of the whole run.
fn first<'a>(pairs: &'a Properties, keys: &[&str]) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| keys.contains(&delimited::heading(key).as_str())).map(|(_, value)| value.as_str())
}
