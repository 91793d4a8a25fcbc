//! What surrounds a page: the head, the navigation, the styles and the scripts. Nothing is fetched.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Site, Tab, address};
use crate::error::Result;
use crate::render::{names, printable};
use crate::store::{Entry, RunId};

const STYLES: &str = include_str!("assets/pages.css");
const ADDRESS: &str = include_str!("assets/address.js");
const SCRIPTS: [&str; 4] =
    [ADDRESS, include_str!("assets/tables.js"), include_str!("assets/timeline.js"), include_str!("assets/pages.js")];
/// The characters of a run's name that a menu has room for.
const MENU_WIDTH: usize = 28;
const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E%3Cpath fill='%233b82d6' d='M1 2h14v3H1zM1 6.500h9v3H1z'/%3E%3Cpath fill='%23e8862e' d='M1 11h5v3H1z'/%3E%3C/svg%3E";

impl Site<'_> {
    /// `tabs` are offered, and `pages` are here.
    pub(super) fn document(&self, tabs: &[Tab], pages: &[(Tab, Markup)]) -> Result<Markup> {
        let (first, run) = (pages[0].0, self.run.as_ref().map(RunId::as_str));
        let title = match run {
            Some(run) if !self.is_served => format!("{} · vaisql", printable(self.parameter("title").unwrap_or(run))),
            Some(run) if first.is_about_a_run() => format!("{} · {run} · vaisql", first.title()),
            _ => format!("{} · vaisql", first.title()),
        };
        let body = html! {
            header.top {
                span.brand { img src=(ICON) alt=""; "vaisql" }
                nav { @for &tab in tabs { a href=(self.link(tab, None)) aria-current=[(tab == first).then_some("page")] data-page=(tab.path()) { (tab.title()) } } }
                @if self.is_served && first.is_about_a_run() { (self.run_menu("run", self.run.as_ref(), |run| address(if first == Tab::Layer { Tab::Performance } else { first }, &[("run", run.id.as_str())]))?) }
                button #theme type="button" aria-label="Switch between light and dark" title="Light or dark" { "◐" }
            }
            @for (tab, content) in pages {
                main data-page=(tab.path()) hidden[*tab != first] {
                    h1 { (self.heading(*tab)?) @if tab.is_about_a_run() { " " span { (self.describe_run()?) } } }
                    (content)
                }
            }
            footer { "vaisql " (env!("CARGO_PKG_VERSION")) }
            div #tip hidden {}
        };
        Ok(shell(&title, &SCRIPTS, body))
    }

    /// A menu of all runs, the newest first. Each leads to an address.
    pub(super) fn run_menu(&self, name: &str, chosen: Option<&RunId>, to: impl Fn(&Entry) -> String) -> Result<Markup> {
        let store = self.engine.store().snapshot()?;
        let runs = store.runs()?;
        let labels = names::cut(&Vec::from_iter(runs.iter().map(|run| run.id.to_string())), MENU_WIDTH);
        Ok(html! {
            select name=(name) aria-label=(name) autocomplete="off" {
                @if chosen.is_none() { option value="" { "Choose a run" } }
                @for (run, label) in runs.iter().zip(&labels).rev() { option value=(run.id) data-address=(to(run)) selected[Some(&run.id) == chosen] { (label) } }
            }
        })
    }

    fn heading(&self, tab: Tab) -> Result<String> {
        let Some(run) = self.run.as_ref().filter(|_| tab == Tab::Brief) else { return Ok(tab.title().to_owned()) };
        let model = self.engine.store().snapshot()?.run(run)?.model;
        Ok(printable(self.parameter("title").or(model.as_deref()).unwrap_or(tab.title())).into_owned())
    }

    fn describe_run(&self) -> Result<String> {
        let Some(id) = &self.run else { return Ok(String::new()) };
        let run = self.engine.store().snapshot()?.run(id)?;
        let captured = run.captured_at.map(|time| time.format("captured %Y-%m-%d %H:%M UTC").to_string());
        let reported = Vec::from_iter(self.panel("run_devices")?.page.rows.iter().map(|row| row[0].to_text()));
        let device = if reported.len() > 1 { Some(reported.join(", ")) } else { run.device };
        let facts: Vec<String> = [Some(id.to_string()), run.model, device, captured].into_iter().flatten().collect();
        Ok(printable(&facts.join(" · ")).into_owned())
    }
}

/// A page that says nothing about the store.
pub(crate) fn bare(content: Markup) -> Markup {
    shell("vaisql", &[ADDRESS], html! { main { div.panel { (content) } } })
}

fn shell(title: &str, scripts: &[&str], body: Markup) -> Markup {
    // Were some text to slip past escaping, it could not know this, and so could not run. With none, no script does.
    let nonce = crate::secret::random_token().unwrap_or_default();
    let policy = format!(
        "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'self'; script-src 'nonce-{nonce}'"
    );
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(policy);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href=(ICON);
                style { (PreEscaped(STYLES)) }
            }
            body { (body) script type="module" nonce=(nonce) { @for script in scripts { (PreEscaped(script)) } } }
        }
    }
}
