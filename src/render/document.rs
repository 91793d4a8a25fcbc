//! What an operation has to say, before it is known where the text will go.

use anstyle::Style;

use super::text::{BOLD, DIM, markdown, printable, wrap};
use super::{Format, Look, Page, Target};

#[derive(Default)]
pub(crate) struct Document(pub(crate) Vec<Block>);

pub(crate) enum Block {
    Title(String),
    /// The one line that a reader should not miss.
    Lead(String),
    Paragraph(String),
    Footnote(String),
    Table(Page, Look),
    /// A label, and text that wraps beside it.
    Labelled(&'static str, String),
    /// Whole lines, with styles. Anything from a capture is `printable` already.
    Styled(String),
    /// The outcome of a gate, and the rest of its sentence.
    Outcome(&'static str, Style, String),
    /// No part of the result. The command line sends it to standard error.
    Aside(Box<Block>),
}

impl Document {
    pub(crate) fn push(&mut self, block: Block) {
        self.0.push(block);
    }

    pub(crate) fn aside(&mut self, block: Block) {
        self.push(Block::Aside(Box::new(block)));
    }

    pub(crate) fn blank_line(&mut self) {
        self.push(Block::Styled("\n".to_owned()));
    }

    /// A further table under its title, unless it has no rows.
    pub(crate) fn section(&mut self, title: &str, page: Page, look: &Look) {
        if !page.rows.is_empty() {
            self.blank_line();
            self.0.extend([Block::Title(title.to_owned()), Block::Table(page, look.clone())]);
        }
    }
}

impl Block {
    /// In the table format it holds ANSI styles.
    pub(crate) fn draw(&self, target: Target) -> String {
        let is_markdown = target.format == Format::Markdown;
        let line = |text: &str, (before, after): (&str, &str), style: Style| match is_markdown {
            true => format!("{before}{}{after}\n", markdown(&printable(text))),
            false => format!("{style}{}{style:#}\n", wrap("", &printable(text), target.width)),
        };
        match self {
            Self::Title(text) => line(text, ("### ", "\n"), BOLD),
            Self::Lead(text) => line(text, ("**", "**\n"), BOLD),
            Self::Paragraph(text) => line(text, ("", ""), Style::new()),
            Self::Footnote(text) => format!("\n{}", line(text, ("", ""), DIM)),
            Self::Table(page, look) => page.draw(look, target),
            Self::Labelled(label, text) => wrap(label, &printable(text), target.width) + "\n",
            Self::Styled(text) => text.clone(),
            Self::Outcome(words, style, rest) if is_markdown => line(rest, (&format!("**{words}**"), ""), *style),
            Self::Outcome(words, style, rest) => line(&format!("{words}{rest}"), ("", ""), *style),
            Self::Aside(block) => block.draw(target),
        }
    }
}
