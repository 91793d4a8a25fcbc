//! Boxes and arrows, placed by `layout-rs`.

use std::collections::{BTreeSet, HashMap};

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;
use maud::{Markup, html};

use super::chart::{self, GREY, RED, colour, css, number};
use super::{Link, cell};
use crate::engine::Value;
use crate::render::{Page, names, text};

/// With more, nobody could read it, and the layout would take long.
const MOST_BOXES: usize = 200;
const NODE_SIZE: Point = Point { x: 190.0, y: 44.0 };
const REGION_SIZE: Point = Point { x: 330.0, y: 76.0 };
/// The library leaves more room between ranks than a long chain can afford.
const SQUEEZE: f64 = 26.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Colours {
    ByDevice,
    /// Or by MACs, where nothing is timed.
    ByTime,
}

/// The rows are those of the panel `graph` or `model_graph`.
pub(crate) fn graph(page: &Page, colours: Colours, link: Link) -> Markup {
    if page.rows.len() > MOST_BOXES {
        return html! { p.empty { "Even folded, the graph has " (page.rows.len()) " parts, too many to draw. The tables below list them." } };
    }
    let is_folded = |row: &[Value]| page.get(row, "is_folded").to_text() == "true";
    let size = |row: &[Value]| if is_folded(row) { REGION_SIZE } else { NODE_SIZE };
    let mut graph = VisualGraph::new(Orientation::TopToBottom);
    let add = |row: &Vec<Value>| {
        let mut element =
            Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::TopToBottom, size(row));
        element.pos =
            layout::core::geometry::Position::new(Point::zero(), size(row), Point::zero(), Point::splat(SQUEEZE));
        (page.get(row, "box").to_text(), graph.add_node(element))
    };
    let boxes: HashMap<String, _> = page.rows.iter().map(add).collect();
    let own = |row: &[Value]| boxes[&page.get(row, "box").to_text()];
    let fed = |row: &Vec<Value>| {
        BTreeSet::from_iter(
            page.get(row, "feeds").to_text().split(' ').filter_map(|name| Some(boxes.get(name)?.get_index())),
        )
    };
    let mut feeds = Vec::from_iter(page.rows.iter().map(fed));
    if colours == Colours::ByTime && page.rows.iter().any(|row| is_folded(row)) {
        drop_shortcuts(&mut feeds);
    }
    for (row, fed) in page.rows.iter().zip(feeds) {
        fed.into_iter().for_each(|to| graph.add_edge(Arrow::simple(""), own(row), own(&page.rows[to])));
    }
    let mut arrows = Arrows::default();
    graph.do_it(false, false, false, &mut arrows);

    let corners = graph.iter_nodes().map(|node| graph.pos(node).bbox(true).1);
    let (width, height) = corners.fold((0.0, 0.0), |(x, y): (f64, f64), corner| (x.max(corner.x), y.max(corner.y)));
    let most = |column| {
        page.rows.iter().filter_map(|row| number(page, row, column)).reduce(f64::max).map(|most| (column, most))
    };
    let hottest = most("mean_us").or(most("macs"));
    let style =
        |row: &[Value]| match (colours, hottest.and_then(|(column, most)| Some(number(page, row, column)? / most))) {
            (Colours::ByDevice, _) => format!("--colour:{}", css(colour(&cell("device", page.get(row, "device"))))),
            (Colours::ByTime, Some(heat @ 0.02..)) => format!("--colour:{};--heat:{:.0}%", css(RED), 4.0 + 56.0 * heat),
            (Colours::ByTime, _) => format!("--colour:{};--heat:6%", css(GREY)),
        };
    let name = |row: &Vec<Value>| if is_folded(row) { String::new() } else { cell("name", page.get(row, "name")) };
    let names = names::fit(&Vec::from_iter(page.rows.iter().map(name)), (NODE_SIZE.x / 6.6) as usize - 1);
    html! {
        @if colours == Colours::ByDevice { (chart::legend(page.rows.iter().map(|row| cell("device", page.get(row, "device"))))) }
        div.scroll.tall {
            svg.graph width=(width.ceil()) height=(height.ceil()) viewBox=(format!("0 0 {width:.0} {height:.0}")) {
                marker #arrowhead viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto" { path d="M0 0 8 4 0 8z" {} }
                @for path in &arrows.0 { path.arrow d=(path) marker-end="url(#arrowhead)" {} }
                @for (row, name) in page.rows.iter().zip(names) {
                    (chart::hit_area(page, row, link, draw_box(page, row, is_folded(row), name, &style(row), graph.pos(own(row)).center(), size(row))))
                }
            }
        }
    }
}

/// Leaves out each arrow that a longer path implies. A mask that feeds every block would fill the picture. All point forwards.
fn drop_shortcuts(feeds: &mut [BTreeSet<usize>]) {
    let mut reached = vec![BTreeSet::new(); feeds.len()];
    for from in (0..feeds.len()).rev() {
        let beyond = BTreeSet::from_iter(feeds[from].iter().flat_map(|&to| &reached[to]).copied());
        feeds[from].retain(|to| !beyond.contains(to));
        reached[from] = &beyond | &feeds[from];
    }
}

fn draw_box(
    page: &Page,
    row: &[Value],
    is_folded: bool,
    name: String,
    style: &str,
    centre: Point,
    size: Point,
) -> Markup {
    let text = |column: &str| cell(column, page.get(row, column));
    let known = |column: &str, unit: &str| (*page.get(row, column) != Value::Null).then(|| text(column) + unit);
    let lines = if is_folded {
        let facts: Vec<String> = [
            known("nodes", if text("nodes") == "1" { " node" } else { " nodes" }),
            known("macs", "MACs"),
            known("mean_us", ""),
        ]
        .into_iter()
        .flatten()
        .collect();
        vec![text("name"), facts.join(" · "), text("operators")]
    } else {
        vec![text("operators"), name]
    };
    let (left, top) = (-size.x / 2.0, -size.y / 2.0);
    html! {
        g transform=(format!("translate({:.0} {:.0})", centre.x, centre.y)) style=(style) {
            @if is_folded { rect x=(left + 5.0) y=(top + 5.0) width=(size.x) height=(size.y) rx="7" {} }
            rect x=(left) y=(top) width=(size.x) height=(size.y) rx="7" {}
            @for (at, line) in lines.iter().enumerate() {
                text.first[at == 0] y=((at as f64 - (lines.len() - 1) as f64 / 2.0) * 18.0) { (text::shorten(line, (size.x / if at == 0 { 7.6 } else { 6.6 }) as usize - 1)) }
            }
        }
    }
}

/// Keeps the arrows' paths. The boxes are drawn from their positions.
#[derive(Default)]
struct Arrows(Vec<String>);

impl RenderBackend for Arrows {
    /// The first pair is the start and its control point; each other is a control point and an end.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        _: bool,
        _: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let step = |(at, (a, b)): (usize, &(Point, Point))| {
            let (before, between) = [("M", " C"), ("", ""), ("S", "")][at.min(2)];
            format!("{before}{:.0} {:.0}{between} {:.0} {:.0} ", a.x, a.y, b.x, b.y)
        };
        self.0.push(path.iter().enumerate().map(step).collect());
    }

    fn draw_rect(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>, _: Option<ClipHandle>) {}

    fn draw_line(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Point, _: Point, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Point, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}
