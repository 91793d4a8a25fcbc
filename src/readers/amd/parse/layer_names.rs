//! `layer_names.csv`: a user's names for timer ids, as typed or as a spreadsheet saves them.

use std::collections::BTreeMap;

use crate::parse::delimited::{self, heading};
use crate::parse::{self, Damage, Head};

/// Names by timer id.
pub(crate) type NameTable = BTreeMap<i64, Name>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Name {
    pub(crate) name: String,
    pub(crate) op_type: Option<String>,
}

/// `id` and `name` head many tables, so content alone counts only with `op_type` and nothing else.
pub(crate) fn recognise(head: &Head) -> bool {
    Layout::find(&head.text).is_some_and(|layout| layout.op_type.is_some() && layout.columns == 3)
}

pub(crate) fn parse(text: &str) -> Result<NameTable, Damage> {
    let layout = Layout::find(text).ok_or_else(|| Damage::new("has no header row with the columns `id` and `name`"))?;
    let body = Vec::from_iter(parse::lines(text).skip(layout.line + 1)).join("\n");
    let mut table = NameTable::new();
    for row in delimited::rows(&body, layout.delimiter) {
        let line = layout.line as u64 + 1 + row.position().map_or(0, csv::Position::line);
        let cell = |column| row.get(column).filter(|cell| !cell.is_empty());
        let (Some(id), Some(name)) = (cell(layout.id), cell(layout.name)) else { continue };
        if id.starts_with('#') || heading(id) == "id" {
            continue;
        }
        if row.iter().skip(layout.columns).any(|cell| !cell.is_empty()) {
            return Err(Damage::new(format!("has more cells on line {line} than its header; put the name in quotes")));
        }
        if name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Damage::new(format!("has a name on line {line} that is not UTF-8; save it as CSV UTF-8")));
        }
        let id = parse_id(id)
            .ok_or_else(|| Damage::new(format!("has the id `{id}` on line {line}, which is no whole number")))?;
        let name = Name { name: name.to_owned(), op_type: layout.op_type.and_then(cell).map(str::to_owned) };
        if table.insert(id, name.clone()).is_some_and(|earlier| earlier != name) {
            return Err(Damage::new(format!("names id {id} a second time, and differently, on line {line}")));
        }
    }
    if table.is_empty() { Err(Damage::new("has a header but names no id")) } else { Ok(table) }
}

/// Decimal or `0x` hexadecimal. Spreadsheets add `.0` to ids, and group the digits of long ones.
fn parse_id(cell: &str) -> Option<i64> {
    if let Some(hexadecimal) = cell.strip_prefix("0x") {
        return i64::from_str_radix(hexadecimal, 16).ok();
    }
    let whole = [".0", ".00", ",0", ",00"].iter().find_map(|zero| cell.strip_suffix(zero)).unwrap_or(cell);
    let groups: Vec<&str> = whole.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'']).collect();
    groups[1..]
        .iter()
        .all(|group| group.len() == 3)
        .then(|| groups.concat().parse::<u32>().ok())
        .flatten()
        .map(i64::from)
}

struct Layout {
    /// The header's line, from 0. Titles may stand above it.
    line: usize,
    delimiter: u8,
    columns: usize,
    id: usize,
    name: usize,
    op_type: Option<usize>,
}

impl Layout {
    fn find(text: &str) -> Option<Self> {
        let lines = parse::lines(text)
            .take(20)
            .enumerate()
            .filter(|(_, line)| line.len() < 1000 && heading(line).contains("name"));
        lines.flat_map(|line| b",;\t|".map(|delimiter| (line, delimiter))).find_map(|((line, text), delimiter)| {
            let headings: Vec<String> = delimited::rows(text, delimiter).next()?.iter().map(heading).collect();
            let column = |name: &str| headings.iter().position(|heading| heading == name);
            let (id, name, op_type) = (column("id")?, column("name")?, column("optype"));
            Some(Self { line, delimiter, columns: headings.len(), id, name, op_type })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spreadsheet_s_version_reads_like_the_plain_one() {
        let plain = parse("id,name,op_type\n1,\"a,b\",Conv\n4130817,c,\n").unwrap();
        assert_eq!(plain[&1], Name { name: "a,b".into(), op_type: Some("Conv".into()) });
        assert_eq!(plain[&4_130_817], Name { name: "c".into(), op_type: None });
        let saved = "Layers of my model;;\r\n\r\nName;ID;Op Type\r\na,b;1,0;Conv\r\n;;\r\n c ;4.130.817;\r\n";
        assert_eq!(parse(saved).unwrap(), plain);
    }

    #[test]
    fn faults_name_their_line() {
        assert!(parse("id,name\n1,a\nx,b\n").unwrap_err().to_string().contains("`x` on line 3"));
        assert!(parse("id,name\n1,a\n1,b\n").unwrap_err().to_string().contains("id 1 a second time"));
        assert!(parse("id,name\n1,a,b\n").unwrap_err().to_string().contains("more cells on line 2"));
        assert!(parse("1,a\n").unwrap_err().to_string().contains("no header"));
    }
}
