//! Ten times as much along each axis may take ten times as long, and no more. Nothing here has summaries to read.

use crate::measure::{Cost, Target, in_turn, remove};
use crate::sessions::{CULPRIT, Capture};
use crate::tools::{self, Server, vaisql};

const WORKS: [&str; 6] = ["ingest", "`summary`", "`layers`", "`compare`", "the gate", "the pages"];
const PAGES: &str = "{overview,partitioning,insights,performance,compare}?run=candidate&base=base";

/// A capture, and how many of its kind make a side.
type OfSize<'a> = &'a dyn Fn(usize) -> (Capture, usize);

pub(crate) fn growth() {
    let small = Capture { layers: 20, ..Capture::USUAL };
    let axes: [(&str, usize, OfSize); 5] = [
        ("layers", 2000, &|layers| (Capture { layers, ..small }, 1)),
        ("inferences", 2000, &|inferences| (Capture { inferences, ..small }, 1)),
        ("sessions", 30, &|sessions| (Capture { sessions, ..small }, 1)),
        ("shapes", 100, &|shapes| (Capture { shapes, ..small }, 1)),
        ("merged members", 10, &|members| (small, members)),
    ];
    for (axis, usual, capture) in axes {
        let [large, usual_costs] = [10 * usual, usual].map(|size| costs(capture(size)));
        let ratio = |at: &usize| large[*at].seconds / usual_costs[*at].seconds;
        let worst = (0..WORKS.len()).max_by(|a, b| ratio(a).total_cmp(&ratio(b))).unwrap();
        let work = format!("{} {axis}: the steepest is {}", 10 * usual, WORKS[worst]);
        Target::within(12.0, "a tenth as many").print(&work, [large[worst], usual_costs[worst]]);
        if axis == "layers" {
            let both = Cost { seconds: 2.0 * large[0].seconds, ..large[0] };
            Target::within(1.0, "ingesting both sides").print("`compare` of 20,000 layers", [large[3], both]);
        }
    }
}

fn costs((capture, members): (Capture, usize)) -> [Cost; 6] {
    ["base", "candidate"].into_iter().for_each(remove);
    for (side, is_slower) in [("base", false), ("candidate", true)] {
        for member in 0..members {
            let seed = (2 * member + usize::from(is_slower)) as u64;
            Capture { seed, is_slower, ..capture }.write(&tools::folder().join(format!("{side}/{side}{member}")));
        }
    }
    let ingest =
        |side| vaisql("store", &[&["ingest", side, "--run", side], &["--merge"][..usize::from(members > 1)]].concat());
    let [ingested] = in_turn(1, [&ingest("base").without(&["store"])]);
    ingest("candidate").run();

    let verdicts = vaisql("store", &["compare", "base", "candidate", "--format", "json"]).rows();
    assert_eq!(verdicts.len(), capture.layers * capture.sessions * capture.shapes);
    for row in &verdicts {
        assert_eq!(row["verdict"] == "slower", row["layer"].as_str().unwrap().ends_with(CULPRIT), "{row}");
    }
    let (afresh, server) = (|arguments: &[&str]| vaisql("store", arguments).afresh("store"), Server::start("store"));
    // This way round, the gate passes.
    let [compare, gate] =
        [&[][..], &["--fail-on-regression"]].map(|it| afresh(&[&["compare", "candidate", "base"], it].concat()));
    let works = [
        afresh(&["report", "summary"]),
        afresh(&["report", "layers"]),
        compare,
        gate,
        server.get(PAGES).afresh("store"),
    ];
    let [summary, layers, compare, gate, pages] = works.map(|work| work.run());
    [ingested, summary, layers, compare, gate, pages]
}
