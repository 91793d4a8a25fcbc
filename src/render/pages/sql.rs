//! The SQL editor, its result, and the schema.

use maud::{Markup, html};

use super::{Site, Tab, encode};
use crate::engine::quote;
use crate::error::Result;
use crate::render::html::{self, NO_LINK};
use crate::render::{Look, Page};
use crate::wording::count;

/// A query's first rows, and whether it has more; or why it failed.
pub(crate) type Answer = Result<(Page, bool)>;

impl Site<'_> {
    pub(super) fn sql(&self, answer: Option<&Answer>) -> Result<Markup> {
        let filter =
            self.run.as_ref().map(|run| format!("\nWHERE run_id = {}", quote(run.as_str()))).unwrap_or_default();
        let example =
            format!("SELECT layer, op_type, median_us, share_pct\nFROM layer_stats{filter}\nORDER BY share_pct DESC");
        let sql = self.parameter("q").unwrap_or(&example);
        Ok(html! {
            div.workbench {
                div {
                    form.panel #editor action=(Tab::Sql.path()) autocomplete="off" {
                        (self.carried_fields(&[]))
                        textarea name="q" rows=(sql.lines().count().clamp(6, 24)) spellcheck="false" aria-label="SQL" autofocus { "\n" (sql) }
                        p.actions { button.primary { "Run" } span.footnote { "Ctrl+Enter runs it. The store is read-only here." } }
                    }
                    @if let Some(answer) = answer { section.panel #result { (result(answer, sql)) } }
                }
                aside.panel #schema { (self.schema(&filter)) }
            }
        })
    }

    fn schema(&self, filter: &str) -> Markup {
        let relations = self.engine.library().relations();
        html! {
            h2 { "Schema" }
            div.tools { input type="search" autocomplete="off" placeholder="Search names and meanings" aria-label="Search the schema"; }
            div.scroll.tall {
                @for (kind, title) in [("view", "Views"), ("function", "Table functions"), ("table", "Tables")] {
                    h3 { (title) }
                    @for relation in relations.iter().filter(|relation| relation.kind == kind) {
                        @let has_runs = relation.columns.iter().any(|(name, _)| *name == "run_id");
                        @let tail = if kind == "function" { "('previous', 'latest')" } else if has_runs { filter } else { "" };
                        details {
                            summary { code { (relation.name) } }
                            p { (html::prose(&relation.description)) " " a target="_blank" href=(self.address_with(Tab::Sql, &[("q", &format!("SELECT *\nFROM {}{tail}", relation.name))])) { "Show rows in a new tab" } }
                            dl { @for (name, meaning) in &relation.columns { dt { code { (name) } } dd { (html::prose(meaning)) } } }
                        }
                    }
                }
            }
        }
    }
}

fn result(answer: &Answer, sql: &str) -> Markup {
    html! {
        @match answer {
            Err(error) => (html::error(error)),
            Ok((page, has_more)) => {
                h2 {
                    @if *has_more { "The first " } (count(page.rows.len(), "row"))
                    a.aside href=(format!("sql.csv?{}", encode([("q", sql)]))) { "Download CSV" }
                }
                @if *has_more { p.caution { "There are more rows. Sorting and searching here see only these; for the true first or last, add ORDER BY." } }
                (html::table(page, &Look::default(), NO_LINK, &[]))
            }
        }
    }
}
