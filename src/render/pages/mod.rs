//! The web pages. The server and `export html` build the same ones, and differ only in their links.
//!
//! A page is a list of panels. A panel is one query, from `sql/reports/` or `sql/panels/`, and one
//! way to draw its rows.
//!
//! A page's state is its address. What the server must know comes after the `?`, and what only
//! the browser needs, such as a search or a zoom, after the `#`. Controls are drawn from it, and
//! they change nothing but it.

mod brief;
mod compare;
mod document;
mod hardware;
mod layer;
mod model;
mod panel;
mod run;
mod runs;
mod sql;
mod timeline;

use std::cell::RefCell;
use std::collections::HashMap;

use maud::{Markup, html};

pub(crate) use document::bare;
pub(crate) use sql::Answer;

use crate::engine::{Engine, Engines};
use crate::error::{Error, Result};
use crate::render::html;
use crate::store::RunId;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tab {
    Runs,
    /// The first page of an exported file.
    Brief,
    Overview,
    Model,
    Partitioning,
    Insights,
    Performance,
    /// Reached by a layer's name, and not by a tab.
    Layer,
    Boundness,
    Hardware,
    Compare,
    Sql,
}

/// Each tab's path and title.
const TABS: [(Tab, &str, &str); 12] = [
    (Tab::Runs, "runs", "Runs"),
    (Tab::Brief, "summary", "Summary"),
    (Tab::Overview, "overview", "Overview"),
    (Tab::Model, "model", "Model"),
    (Tab::Partitioning, "partitioning", "Partitioning"),
    (Tab::Insights, "insights", "NPU insights"),
    (Tab::Performance, "performance", "Performance"),
    (Tab::Layer, "layer", "Layer"),
    (Tab::Boundness, "boundness", "Boundness"),
    (Tab::Hardware, "hardware", "Hardware"),
    (Tab::Compare, "compare", "Compare"),
    (Tab::Sql, "sql", "SQL"),
];

impl Tab {
    pub(crate) fn at(path: &str) -> Option<Self> {
        TABS.iter().find(|(_, own, _)| *own == path).map(|(tab, ..)| *tab).filter(|tab| *tab != Self::Brief)
    }

    fn path(self) -> &'static str {
        TABS[self as usize].1
    }

    fn title(self) -> &'static str {
        TABS[self as usize].2
    }

    fn is_about_a_run(self) -> bool {
        !matches!(self, Self::Runs | Self::Compare | Self::Sql)
    }
}

/// What an address asks for after its `?`.
pub(crate) type Parameters = HashMap<String, String>;

/// The pages of one request, or of one exported file.
struct Site<'a> {
    engine: &'a Engine,
    parameters: &'a Parameters,
    /// On the Compare page, the candidate. Only an empty store has none.
    run: Option<RunId>,
    /// Otherwise all pages are in one file, with no server behind it.
    is_served: bool,
    /// The titles of the page's panels that have no rows, and why.
    lacking: RefCell<Vec<(String, String)>>,
}

/// What every link to another page of the same run keeps.
const CARRIED: [&str; 3] = ["base", "member", "inference"];

/// One page for the server. `answer` is that to the SQL page's query.
pub(crate) fn serve(engines: &Engines, tab: Tab, parameters: &Parameters, answer: Option<&Answer>) -> Result<Markup> {
    let store = engines.store().snapshot()?;
    let engines = engines.on(&store);
    let chosen = ["candidate", "run"].iter().find_map(|name| parameters.get(*name));
    let run = match store.select(chosen.map_or("latest", String::as_str)) {
        Err(error) if tab.is_about_a_run() || (tab == Tab::Compare && chosen.is_some()) => return Err(error),
        run => run.ok(),
    };
    engines.together(&Vec::from_iter(run.as_ref().filter(|_| tab.is_about_a_run())), |engine| {
        let site = Site { engine: &engine, parameters, run: run.clone(), is_served: true, lacking: RefCell::default() };
        let content = if tab == Tab::Sql { site.sql(answer) } else { site.content(tab) };
        site.document(&site.tabs(), &[(tab, content?)])
    })
}

/// A run's pages in one file, with a comparison if the parameters name a `base`.
pub(crate) fn export(engines: &Engines, run: &RunId, parameters: &Parameters) -> Result<String> {
    let is_wanted = |tab: &Tab| tab.is_about_a_run() || (*tab == Tab::Compare && parameters.contains_key("base"));
    engines.together(&[], |ref engine| {
        let site = Site { engine, parameters, run: Some(run.clone()), is_served: false, lacking: RefCell::default() };
        let tabs: Vec<Tab> = site.tabs().into_iter().filter(is_wanted).collect();
        let pages = tabs.iter().map(|&tab| Ok((tab, site.content(tab)?))).collect::<Result<Vec<_>>>()?;
        site.document(&tabs, &pages).map(Markup::into_string)
    })
}

/// For a client that has the token, and asked for this path.
pub(crate) fn failure(error: &Error, path: &str) -> Markup {
    let up = "../".repeat(path.matches('/').count().saturating_sub(1));
    bare(html! { (html::error(error)) p { a href={ (up) "runs" } { "Back to the runs" } } })
}

impl Site<'_> {
    fn tabs(&self) -> Vec<Tab> {
        let is_offered = |tab: &Tab| match tab {
            Tab::Brief => !self.is_served,
            Tab::Layer => false,
            Tab::Hardware => self.has_hardware_page(),
            _ => true,
        };
        TABS.iter().map(|(tab, ..)| *tab).filter(is_offered).collect()
    }

    fn content(&self, tab: Tab) -> Result<Markup> {
        let panels = match tab {
            Tab::Runs => self.runs(),
            Tab::Brief => self.brief(),
            Tab::Overview => self.overview(),
            Tab::Model => self.model(),
            Tab::Partitioning => self.partitioning(),
            Tab::Insights => self.insights(),
            Tab::Performance => self.performance(),
            Tab::Layer => self.layer(),
            Tab::Boundness => self.boundness(),
            Tab::Hardware => self.hardware(),
            Tab::Compare => self.compare(),
            Tab::Sql => self.sql(None),
        }?;
        Ok(html! { (panels) (self.what_is_lacking(panels.0.is_empty())) })
    }

    fn parameter(&self, name: &str) -> Option<&str> {
        self.parameters.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The address of one of this run's pages, with a table searched for `name` if one is given.
    fn link(&self, tab: Tab, name: Option<&str>) -> String {
        let find = name.map(|name| ("find", name));
        if !self.is_served {
            return format!("#{}", encode([("page", tab.path())].into_iter().chain(find)));
        }
        let page = self.address_with(tab, &[]);
        if find.is_some() { format!("{page}#{}", encode(find)) } else { page }
    }

    /// The address of a page of this run, with these parameters changed. An empty one is dropped.
    fn address_with(&self, tab: Tab, changed: &[(&str, &str)]) -> String {
        let run = self.run.as_ref().map(|run| ("run", run.as_str()));
        let kept = run.into_iter().chain(CARRIED.into_iter().filter_map(|name| Some((name, self.parameter(name)?))));
        let kept = kept.filter(|(name, _)| changed.iter().all(|(own, _)| own != name));
        address(tab, &Vec::from_iter(kept.chain(changed.iter().copied().filter(|(_, value)| !value.is_empty()))))
    }

    /// The same parameters for a form, but for those that it has controls for.
    fn carried_fields(&self, own: &[&str]) -> Markup {
        html! {
            @if let Some(run) = &self.run { input type="hidden" name="run" value=(run); }
            @for name in CARRIED.iter().filter(|name| !own.contains(name)) {
                @if let Some(value) = self.parameter(name) { input type="hidden" name=(name) value=(value); }
            }
        }
    }
}

fn address(tab: Tab, parameters: &[(&str, &str)]) -> String {
    let query = encode(parameters.iter().copied());
    if query.is_empty() { tab.path().to_owned() } else { format!("{}?{query}", tab.path()) }
}

fn encode<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}
