//! One query's rows under a title, with its SQL at hand.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::{Site, Tab};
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
    site: &'a Site<'a>,
    /// That it has no rows is itself worth seeing.
    pub(super) is_always_shown: bool,
    pub(super) page: Page,
    /// What stands between the title and the rows.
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
            site: self,
            is_always_shown: false,
            page: Page::read(rows.first(most_rows))?,
            lead: html! {},
        })
    }

    /// Why panels were left out. If all were, that is the page, and the first reason says enough.
    pub(super) fn what_is_lacking(&self, is_all: bool) -> Markup {
        let mut titles = IndexMap::<_, Vec<_>>::new();
        self.lacking.take().into_iter().for_each(|(title, reason)| titles.entry(reason).or_default().push(title));
        html! {
            @match titles.first() {
                None => {}
                Some((reason, _)) if is_all => div.panel { p.empty { (html::prose(reason)) } },
                Some(_) => details.lacking {
                    summary { "Not shown, for lack of data: " (Vec::from_iter(titles.values().map(|it| it.join(", "))).join(", ")) }
                    @for (reason, own) in &titles { p.empty { strong { (own.join(", ")) ". " } (html::prose(reason)) } }
                },
            }
        }
    }
}

impl<'a> Panel<'a> {
    /// A report's title may say too little among other panels.
    pub(super) fn titled(self, title: &'a str) -> Self {
        Self { title, ..self }
    }

    /// Its absence then needs no reason.
    pub(super) fn optional(self) -> Self {
        Self { why_empty: String::new(), ..self }
    }

    /// With no rows it draws nothing, and the end of the page says why.
    pub(super) fn show(&self, width: Width, draw: impl FnOnce(&Page) -> Markup) -> Markup {
        let sql = self.sql.trim();
        if self.page.rows.is_empty() && !self.is_always_shown {
            let has_a_reason = self.file.directive("empty").is_some() && !self.why_empty.is_empty();
            self.site
                .lacking
                .borrow_mut()
                .extend(has_a_reason.then(|| (self.title.to_owned(), self.why_empty.clone())));
            return html! {};
        }
        html! {
            section.panel.half[width == Width::Half] id=(self.file.name) {
                h2 { (self.title) }
                details.sql {
                    summary { "SQL" }
                    pre { (sql) }
                    @if self.site.is_served { a href=(self.site.address_with(Tab::Sql, &[("q", sql)])) { "Open in the editor" } }
                }
                (self.lead)
                @if self.page.rows.is_empty() { p.empty { (html::prose(&self.why_empty)) } } @else { (draw(&self.page)) }
                @if let Some(footnote) = self.page.footnote(self.file) { p.footnote { (html::prose(footnote)) } }
            }
        }
    }

    /// The table that a link to this page searches.
    pub(super) fn main_table(&self, link: Link) -> Markup {
        self.show(Width::Full, |page| html! { div.found { (html::table(page, &self.look(), link, &[])) } })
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
