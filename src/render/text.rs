//! Text from a capture, made safe to show and cut to fit.

use std::borrow::Cow;

use anstyle::{AnsiColor, Style};
use textwrap::WordSplitter;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();

pub(crate) fn severity_style(severity: &str) -> Style {
    match severity {
        "error" => AnsiColor::Red.on_default().bold(),
        "warning" => AnsiColor::Yellow.on_default().bold(),
        _ => AnsiColor::Cyan.on_default(),
    }
}

/// A character that a terminal obeys, or that reorders the text around it.
pub(super) fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The text with each control character spelled out, as `\n` or `\u{1b}`.
pub(crate) fn printable(text: &str) -> Cow<'_, str> {
    spell_out(text, is_control)
}

pub(super) fn spell_out(text: &str, is_unwanted: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.contains(&is_unwanted) {
        return text.into();
    }
    text.chars()
        .map(|c| if is_unwanted(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect::<String>()
        .into()
}

/// Text that Markdown shows as it is, on one line and within one table cell.
pub(crate) fn markdown(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let mut escaped = String::with_capacity(text.len());
    for (at, &c) in chars.iter().enumerate() {
        let is_inside_a_word =
            at > 0 && chars[at - 1].is_alphanumeric() && chars.get(at + 1).is_some_and(|c| c.is_alphanumeric());
        match c {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if is_inside_a_word => escaped.push(c),
            '\\' | '|' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => escaped.extend(['\\', c]),
            _ => escaped.push(c),
        }
    }
    escaped
}

/// Cuts the middle out, since generated names differ at both ends.
pub(super) fn shorten(text: &str, width: usize) -> Cow<'_, str> {
    if text.width() <= width {
        return text.into();
    }
    fn fitting(chars: impl Iterator<Item = char>, width: usize) -> Vec<char> {
        let widths = chars.scan(0, |used, c| {
            *used += c.width().unwrap_or(0);
            Some((c, *used))
        });
        widths.take_while(|(_, used)| *used <= width).map(|(c, _)| c).collect()
    }
    let room = width.saturating_sub(1);
    let (head, tail) = (fitting(text.chars(), room / 2), fitting(text.chars().rev(), room - room / 2));
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect::<String>().into()
}

/// Breaks text at spaces. `lead` starts the first line, and later lines are indented as far.
pub(crate) fn wrap(lead: &str, text: &str, width: Option<usize>) -> String {
    let (Some(width), false) = (width, text.is_empty()) else { return format!("{lead}{text}") };
    let indent = " ".repeat(textwrap::core::display_width(lead));
    let whole_words = textwrap::Options::new(width).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(text, whole_words.initial_indent(lead).subsequent_indent(&indent))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_defused_shortened_and_wrapped() {
        assert_eq!(printable("a\x1b[31m\n\u{9b}\u{202e}é"), "a\\u{1b}[31m\\n\\u{9b}\\u{202e}é");
        assert_eq!(markdown("<b>|a_b _c_"), "&lt;b&gt;\\|a_b \\_c\\_");
        assert_eq!(shorten("abcdefghij", 5), "ab…ij");
        assert_eq!(shorten("卷积卷积卷积", 7), "卷…积");
        assert_eq!(wrap("> ", "one two three", Some(10)), "> one two\n  three");
    }
}
