//! Text from a capture, made safe to show and cut to fit.

use std::borrow::Cow;
use std::collections::HashMap;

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

/// Shortens each, and where two would then read alike, shows the part in which they differ.
pub(super) fn shorten_apart(texts: &[String], width: usize) -> Vec<String> {
    let mut short = Vec::from_iter(texts.iter().map(|text| shorten(text, width).into_owned()));
    let mut alike = HashMap::<_, Vec<usize>>::new();
    short
        .iter()
        .enumerate()
        .filter(|(at, it)| **it != texts[*at])
        .for_each(|(at, it)| alike.entry(it.clone()).or_default().push(at));
    for own in alike.into_values() {
        let first = texts[own[0]].as_str();
        let others = || own.iter().map(|&at| texts[at].as_str()).filter(|it| *it != first);
        let Some(before) = others().map(|it| common_bytes(first.chars().zip(it.chars()))).min() else { continue };
        let after =
            others().map(|it| common_bytes(first[before..].chars().rev().zip(it[before..].chars().rev()))).min();
        // Whole words stay, as far as they are short.
        let (marks, end) = (['/', '(', ')', '_', ' '], first.len() - after.unwrap_or(0));
        let start =
            first[..before].rfind(marks).map(|at| at + 1).filter(|at| before - at <= width / 2).unwrap_or(before);
        let tail = first[end..]
            .find(marks)
            .filter(|at| *at <= width / 4)
            .map_or(first.len() - end, |at| first.len() - end - at);
        let [lead, trail] = [start, tail].map(|cut| if cut > 0 { "…" } else { "" });
        if start + tail > 0 && width > 4 {
            let cores = Vec::from_iter(own.iter().map(|&at| texts[at][start..texts[at].len() - tail].to_owned()));
            for (&at, core) in own.iter().zip(shorten_apart(&cores, width - 2)) {
                short[at] = format!("{lead}{core}{trail}").replace("……", "…");
            }
        }
    }
    // What was cut anew can now read like a name of another group.
    let mut owners = HashMap::new();
    for (text, short) in texts.iter().zip(&mut short) {
        for number in 2.. {
            if *owners.entry(short.clone()).or_insert(text) == text {
                break;
            }
            let mark = format!(" #{number}");
            *short = format!("{}{mark}", shorten(text, width.saturating_sub(mark.len())));
        }
    }
    short
}

fn common_bytes(pairs: impl Iterator<Item = (char, char)>) -> usize {
    pairs.take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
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
    fn no_two_names_are_cut_to_the_same_text() {
        let name =
            |n: usize| format!("/encoder/layer.{}/attention/{}/dense/MatMul", n / 3, ["key", "query", "välue"][n % 3]);
        let names = Vec::from_iter((0..36).map(name));
        for width in 12..50 {
            let short = shorten_apart(&names, width);
            assert!(short.iter().all(|it| it.width() <= width), "{short:?}");
            assert_eq!(std::collections::HashSet::<_>::from_iter(&short).len(), names.len(), "{short:?}");
        }
        assert!(shorten_apart(&[name(3), name(6)], 28)[1].contains("layer.2"));
    }

    #[test]
    fn text_is_defused_shortened_and_wrapped() {
        assert_eq!(printable("a\x1b[31m\n\u{9b}\u{202e}é"), "a\\u{1b}[31m\\n\\u{9b}\\u{202e}é");
        assert_eq!(markdown("<b>|a_b _c_"), "&lt;b&gt;\\|a_b \\_c\\_");
        assert_eq!(shorten("abcdefghij", 5), "ab…ij");
        assert_eq!(shorten("卷积卷积卷积", 7), "卷…积");
        assert_eq!(wrap("> ", "one two three", Some(10)), "> one two\n  three");
    }
}
