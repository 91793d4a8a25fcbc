//! PostgreSQL's patterns for dates, such as `YYYY-MM-DD`. DataFusion knows only `%Y-%m-%d`, and would
//! print the other as it stands.

use datafusion::sql::sqlparser::ast::{Expr, Function, Value};

use super::synonyms::{filled, parts_of, text_of};
use crate::engine::quote;
use crate::error::{Error, Result};

/// A pattern comes before any that it starts with. Those in capitals match in either case.
const PATTERNS: [(&str, &str); 25] = [
    ("YYYY", "%Y"),
    ("IYYY", "%G"),
    ("YY", "%y"),
    ("FMMonth", "%B"),
    ("FMDay", "%A"),
    ("FMMM", "%-m"),
    ("FMDD", "%-d"),
    ("Mon", "%b"),
    ("Dy", "%a"),
    ("MM", "%m"),
    ("DDD", "%j"),
    ("DD", "%d"),
    ("IW", "%V"),
    ("ID", "%u"),
    ("HH24", "%H"),
    ("HH12", "%I"),
    ("HH", "%I"),
    ("MI", "%M"),
    ("SS", "%S"),
    ("MS", "%3f"),
    ("US", "%6f"),
    ("TZH:TZM", "%:z"),
    ("AM", "%p"),
    ("PM", "%p"),
    ("Q", "%q"),
];

/// Those that DataFusion has no letter for, with the SQL that prints them. They are tried first.
const WORDS: [(&str, &str); 10] = [
    ("Month", "rpad(to_char($1, '%B'), 9)"),
    ("MONTH", "upper(rpad(to_char($1, '%B'), 9))"),
    ("month", "lower(rpad(to_char($1, '%B'), 9))"),
    ("MON", "upper(to_char($1, '%b'))"),
    ("mon", "lower(to_char($1, '%b'))"),
    ("Day", "rpad(to_char($1, '%A'), 9)"),
    ("DAY", "upper(rpad(to_char($1, '%A'), 9))"),
    ("day", "lower(rpad(to_char($1, '%A'), 9))"),
    ("DY", "upper(to_char($1, '%a'))"),
    ("WW", "lpad(CAST((date_part('doy', $1) + 6) / 7 AS TEXT), 2, '0')"),
];
const DAY_OF_THE_WEEK: &str = "CAST(date_part('dow', $1) + 1 AS TEXT)";
/// They start with one of the patterns and mean something else.
const LOOKALIKES: [&str; 3] = ["SSSS", "IDDD", "dy"];
/// What a text that is read may lack, any of the letters that would give it, and its value then.
const LEFT_OUT: [(&str, &str, &str); 4] =
    [("%m", "mbBjV", "01"), ("%d", "djV", "01"), ("%H", "HI", "00"), ("%M", "M", "00")];

enum Piece<'a> {
    Plain(&'a str),
    Word(&'static str),
}

pub(super) fn replacement(call: &Function) -> Result<Option<Expr>> {
    let Some((name, arguments)) = parts_of(call) else { return Ok(None) };
    let prints = ["to_char", "date_format"].contains(&name.as_str());
    let reads = ["to_date", "to_time", "to_unixtime"].contains(&name.as_str()) || name.starts_with("to_timestamp");
    // `pretty` and `ISO8601` choose how a duration is written.
    let is_theirs =
        |text: &&String| (prints || reads) && !text.contains('%') && !["pretty", "ISO8601"].contains(&text.as_str());
    let [(_, value), (_, pattern)] = arguments[..] else {
        return match arguments.iter().skip(1).find_map(|(_, it)| text_of(it).filter(is_theirs)) {
            Some(pattern) => Err(unsupported(pattern, pattern)),
            None => Ok(None),
        };
    };
    let Some(pattern) = text_of(pattern).filter(is_theirs) else { return Ok(None) };
    let (mut terms, mut plain) = (Vec::new(), String::new());
    for piece in pieces(pattern)? {
        match piece {
            Piece::Plain(text) => plain += text,
            Piece::Word(sql) if reads => {
                plain += ["%B", "%b", "%A", "%a"]
                    .iter()
                    .find(|it| sql.contains(*it))
                    .ok_or_else(|| unsupported(pattern, pattern))?
            }
            Piece::Word(sql) => {
                terms.extend([format!("to_char($1, {})", quote(&std::mem::take(&mut plain))), sql.to_owned()])
            }
        }
    }
    if prints {
        terms.push(format!("to_char($1, {})", quote(&plain)));
        return Ok(filled(&terms.join(" || "), &[value]));
    }
    let has = |letters: &str| {
        plain.split('%').skip(1).any(|it| it.trim_start_matches('-').starts_with(|c| letters.contains(c)))
    };
    let lacking = Vec::from_iter(LEFT_OUT.iter().filter(|(_, letters, _)| !has(letters)));
    let [more_pattern, more_text] =
        [0, 1].map(|side| String::from_iter(lacking.iter().map(|it| format!("|{}", [it.0, it.2][side]))));
    let pattern = Expr::value(Value::SingleQuotedString(plain + &more_pattern));
    Ok(filled(&format!("{name}($1 || '{more_text}', $2)"), &[value, &pattern]))
}

fn pieces(pattern: &str) -> Result<Vec<Piece<'_>>> {
    let (mut pieces, mut rest) = (Vec::new(), pattern);
    while let Some(next) = rest.chars().next() {
        let starts_with =
            |own: &str| rest.starts_with(own) || (own.to_uppercase() == own && rest.starts_with(&own.to_lowercase()));
        let plain = |(text, after)| (Piece::Plain(text), after);
        let (piece, after) = match (
            WORDS.iter().find(|(own, _)| rest.starts_with(own)),
            PATTERNS.iter().find(|(own, _)| starts_with(own)),
        ) {
            _ if LOOKALIKES.into_iter().any(starts_with) => return Err(unsupported(pattern, rest)),
            (Some((own, sql)), _) => (Piece::Word(sql), &rest[own.len()..]),
            (_, Some((_, "%p"))) if next.is_lowercase() => plain(("%P", &rest[2..])),
            (_, Some((own, chrono))) => plain((chrono, &rest[own.len()..])),
            _ if next == 'D' => (Piece::Word(DAY_OF_THE_WEEK), &rest[1..]),
            _ if next == '"' => plain(rest[1..].split_once('"').unwrap_or((&rest[1..], ""))),
            _ if !next.is_ascii_alphanumeric() => plain(rest.split_at(next.len_utf8())),
            _ => return Err(unsupported(pattern, rest)),
        };
        pieces.push(piece);
        rest = after;
    }
    Ok(pieces)
}

fn unsupported(pattern: &str, rest: &str) -> Error {
    Error::new(format!("the date pattern '{pattern}' is not supported from '{rest}' on"))
        .help("write it as in '%Y-%m-%d %H:%M:%S', or put plain text in double quotes")
}
