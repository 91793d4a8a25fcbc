//! One query's rows under a title, with its SQL at hand.

use maud::{Markup, html};

use super::{Site, Tab, address};
use crate::engine::SqlFile;
use crate::error::Result;
use crate::render::html::{self, Bars, Link, Width};
use crate::render::{Look, Page};
use crate::store::RunId;

pub(super) struct Panel<'a> {
    file: &'a SqlFile,
    title: &'a str,
    sql: String,
    why_empty: String,
    is_served: bool,
    pub(super) page: Page,
    /// What stands between the title and the rows, even if there are none.
    pub(super) lead: Markup,
}

impl Site<'_> {
    /// A panel or a report about this run.
    pub(super) fn panel(&self, name: &str) -> Result<Panel<'_>> {
        self.panel_about(name, &Vec::from_iter(self.run.iter().map(|run| ("run", run))), &[], usize::MAX)
    }

    /// Only the files of `runs` are opened, or all if there are none.
    pub(super) fn panel_about(
        &self,
        name: &str,
        runs: &[(&str, &RunId)],
        others: &[(&str, &str)],
        most_rows: usize,
    ) -> Result<Panel<'_>> {
        let file = self.engine.library().panel(name)?;
        let arguments = runs.iter().map(|(name, run)| (*name, run.as_str())).chain(others.iter().copied());
        let sql = file.with(&Vec::from_iter(arguments));
        let about = Vec::from_iter(runs.iter().map(|(_, run)| *run));
        let rows = if most_rows == usize::MAX {
            self.engine.summarised(&sql, &about)
        } else {
            self.engine.query(&sql, &about)
        }?;
        let title = file.directive("title").unwrap_or(file.name);
        Ok(Panel {
            file,
            title,
            sql,
            why_empty: self.engine.why_empty(file, about.first().copied()),
            is_served: self.is_served,
            page: Page::read(rows.first(most_rows))?,
            lead: html! {},
        })
    }
}

impl<'a> Panel<'a> {
    /// A report's title may say too little among other panels.
    pub(super) fn titled(self, title: &'a str) -> Self {
        Self { title, ..self }
    }

    pub(super) fn show(&self, width: Width, draw: impl FnOnce(&Page) -> Markup) -> Markup {
        let (text, sql) = (|name| self.file.directive(name), self.sql.trim());
        html! {
            section.panel.half[width == Width::Half] id=(self.file.name) {
                h2 { (self.title) }
                (self.lead)
                @if self.page.rows.is_empty() {
                    p.empty { (html::prose(&self.why_empty)) }
                } @else {
                    (draw(&self.page))
                    @if let Some(footnote) = text("footnote") { p.footnote { (html::prose(footnote)) } }
                }
                details.sql {
                    summary { "SQL" }
                    pre { (sql) }
                    @if self.is_served { a href=(address(Tab::Sql, &[("q", sql)])) { "Open in the editor" } }
                }
            }
        }
    }

    pub(super) fn look(&self) -> Look {
        Look::of(self.file)
    }

    pub(super) fn table(&self, link: Link) -> Markup {
        self.show(Width::Full, |page| html::table(page, &self.look(), link, &[]))
    }

    pub(super) fn notes(&self, link: Link) -> Markup {
        self.show(Width::Full, |page| html::notes(page, &self.look(), link))
    }

    /// A chart per timeline.
    pub(super) fn bars(&self, width: Width, bars: Bars, link: Link) -> Markup {
        self.show(width, |page| html::per_group(page, &["timeline"], |page| bars.draw(page, width, link)))
    }
}
