//! Names that are too long for their place. The terminal and the pages shorten them by this one rule.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::text::shorten;
use crate::readers::habits;

const WORD_ENDS: [char; 4] = ['/', '(', '_', '.'];

/// As far as is needed: without what compilers wrap around them, then as `cut` leaves them.
pub(super) fn fit(names: &[String], width: usize) -> Vec<String> {
    if all_fit(names, width) { names.to_vec() } else { cut(&unwrapped(names), width) }
}

/// Without the start and then the end that all share, and then without their middles. `…` marks each gap.
pub(super) fn cut(texts: &[String], width: usize) -> Vec<String> {
    let mut texts = texts.to_vec();
    let Some(first) = texts.first().filter(|first| texts.iter().any(|it| it != *first)).cloned() else {
        return shorten_apart(&texts, width);
    };
    let starts = first.match_indices(WORD_ENDS).map(|(at, _)| &first[..=at]);
    let start =
        starts.take_while(|start| texts.iter().all(|it| it.len() > start.len() && it.starts_with(start))).last();
    if let Some(start) = start.filter(|start| start.len() > 3 && !all_fit(&texts, width)) {
        texts.iter_mut().for_each(|it| it.replace_range(..start.len(), "…"));
    }
    let ends = first.rmatch_indices(WORD_ENDS).map(|(at, _)| &first[at..]);
    let end =
        ends.take_while(|end| texts.iter().all(|it| it.len() > end.len() + '…'.len_utf8() && it.ends_with(end))).last();
    if let Some(end) = end.filter(|end| end.len() > 3 && !all_fit(&texts, width)) {
        texts.iter_mut().for_each(|it| it.replace_range(it.len() - end.len().., "…"));
    }
    shorten_apart(&texts, width)
}

/// Two names that differ only in their wrappers keep them.
pub(super) fn unwrapped(names: &[String]) -> Vec<String> {
    static WRAPPERS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
        habits(|it| it.wrappers).map(|it| Regex::new(it).expect("the readers' patterns are valid")).collect()
    });
    let bare = |name: &String| WRAPPERS.iter().fold(name.clone(), |name, it| it.replace_all(&name, "$1").into_owned());
    let (bare, mut owners) = (Vec::from_iter(names.iter().map(bare)), HashMap::new());
    for (name, bare) in names.iter().zip(&bare) {
        owners
            .entry(bare)
            .and_modify(|own: &mut Option<_>| *own = own.filter(|own| *own == name))
            .or_insert(Some(name));
    }
    names
        .iter()
        .zip(&bare)
        .map(|(name, bare)| if owners[bare].is_some() && !bare.is_empty() { bare } else { name }.clone())
        .collect()
}

fn all_fit(texts: &[String], width: usize) -> bool {
    texts.iter().all(|it| it.width() <= width)
}

/// Shortens each, and where two would then read alike, shows the part in which they differ.
fn shorten_apart(texts: &[String], width: usize) -> Vec<String> {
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
        let word_before =
            |end: usize| Some(first[..end].rfind(marks).map_or(0, |at| at + 1)).filter(|at| before - at <= width / 2);
        let start = word_before(before).unwrap_or(before);
        let tail = first[end..]
            .find(marks)
            .filter(|at| *at <= width / 4)
            .map_or(first.len() - end, |at| first.len() - end - at);
        // One name may only lack what another has, and a bare number says little.
        let is_mute = |&at: &usize| !texts[at][start..texts[at].len() - tail].contains(char::is_alphabetic);
        let earlier = first[..start].strip_suffix(marks).filter(|_| own.iter().any(is_mute));
        let start = earlier.and_then(|it| word_before(it.len())).unwrap_or(start);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_names_are_cut_to_the_same_text() {
        let name =
            |n: usize| format!("/encoder/layer.{}/attention/{}/dense/MatMul", n / 3, ["key", "query", "välue"][n % 3]);
        let names = Vec::from_iter((0..36).map(name));
        for width in 12..50 {
            let short = fit(&names, width);
            assert!(short.iter().all(|it| it.width() <= width), "{short:?}");
            assert_eq!(std::collections::HashSet::<_>::from_iter(&short).len(), names.len(), "{short:?}");
        }
        assert!(shorten_apart(&[name(3), name(6)], 28)[1].contains("layer.2"));
    }

    #[test]
    fn a_name_that_only_lacks_a_part_of_another_keeps_a_word() {
        let names =
            ["", "1_"].map(|more| format!("/a/very/long/model.22/Concat_{more}output_0_DequantizeLinear_Output"));
        assert_eq!(shorten_apart(&names, 20), ["…Concat_…", "…Concat_1_…"]);
    }

    #[test]
    fn wrappers_go_first_and_then_what_all_share() {
        let names =
            ["subgraph_(/net/a/Conv_output_0_vaip_3)", "subgraph_(/net/b/Conv_output_0_vaip_17)"].map(str::to_owned);
        assert_eq!(fit(&names, 40), names);
        assert_eq!(fit(&names, 30), ["/net/a/Conv", "/net/b/Conv"]);
        assert_eq!(fit(&names, 8), ["…a/Conv", "…b/Conv"]);
        assert_eq!(fit(&names, 5), ["…a…", "…b…"]);
        let twins = ["conv_vaip_1", "conv_vaip_2"].map(str::to_owned);
        assert_eq!(unwrapped(&twins), twins);
    }
}
