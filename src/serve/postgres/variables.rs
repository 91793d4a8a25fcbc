//! What `SET` changes. A value that would have no effect, and should have one, is refused.

use std::collections::BTreeMap;
use std::time::Duration;

use arrow::array::timezone::Tz;
use datafusion_postgres::pgwire::error::PgWireResult;

use super::refusal;
use crate::api::{self, QueryOptions};
use crate::error::{Error, Result};

const OURS: &str = "vaisql.";

type Accepts = fn(&str) -> bool;

/// PostgreSQL's variables: the name, the value at first, and the others that hold here. Those that
/// take any value concern messages, locks and writing, of which this server has none.
const KNOWN: [(&str, &str, Accepts); 28] = [
    ("timezone", "UTC", |zone| !zone.starts_with(['+', '-']) && zone.parse::<Tz>().is_ok()),
    ("statement_timeout", "0", |time| duration(time).is_some()),
    ("application_name", "", |_| true),
    ("client_min_messages", "notice", |_| true),
    ("default_transaction_read_only", "on", |_| true),
    ("transaction_read_only", "on", |_| true),
    ("lock_timeout", "0", |_| true),
    ("jit", "off", |_| true),
    ("idle_in_transaction_session_timeout", "0", |_| true),
    ("extra_float_digits", "1", |digits| ["1", "2", "3"].contains(&digits)),
    ("search_path", "public", |path| path.contains("public")),
    ("client_encoding", "UTF8", |name| ["utf-8", "unicode"].contains(&name.to_lowercase().as_str())),
    ("datestyle", "ISO, YMD", |style| style.to_lowercase().starts_with("iso")),
    ("intervalstyle", "postgres", |_| false),
    ("bytea_output", "hex", |_| false),
    ("standard_conforming_strings", "on", |_| false),
    ("transaction_isolation", "read committed", |_| false),
    ("default_transaction_isolation", "read committed", |_| false),
    ("server_encoding", "UTF8", |_| false),
    ("server_version", "16.6", |_| false),
    ("server_version_num", "160006", |_| false),
    ("session_authorization", "vaisql", |_| false),
    ("is_superuser", "off", |_| false),
    ("integer_datetimes", "on", |_| false),
    ("lc_collate", "C", |_| false),
    ("lc_ctype", "C", |_| false),
    ("max_identifier_length", "63", |_| false),
    ("max_index_keys", "32", |_| false),
];

type Values = BTreeMap<String, String>;

#[derive(Debug, Default, Clone)]
pub(super) struct Variables {
    at_login: Values,
    session: Values,
    /// Until the transaction ends.
    local: Values,
}

pub(super) fn is_known(name: &str) -> bool {
    KNOWN.iter().any(|(own, ..)| *own == name)
}

impl Variables {
    /// The parameters of a client's first message, with any `-c name=value` in its `options`.
    pub(super) fn at_login(parameters: &BTreeMap<String, String>) -> PgWireResult<Self> {
        let mut variables = Self::default();
        for (name, value) in parameters {
            match name.to_lowercase().as_str() {
                "user" => drop(variables.session.insert("session_authorization".to_owned(), value.clone())),
                // The server's answer says which encoding and style hold.
                "database" | "client_encoding" | "datestyle" => {}
                "options" => {
                    for option in value.replace("\\ ", "\0").split_whitespace().filter(|word| *word != "-c") {
                        let option = option.trim_start_matches("--").trim_start_matches("-c").replace('\0', " ");
                        let (name, value) = option.split_once('=').unwrap_or((&option, ""));
                        variables.set(&name.to_lowercase().replace('-', "_"), Some(value), false)?;
                    }
                }
                name => variables.set(name, Some(value), false)?,
            }
        }
        Ok(Self { at_login: std::mem::take(&mut variables.session), ..variables })
    }

    pub(super) fn set(&mut self, name: &str, value: Option<&str>, is_local: bool) -> PgWireResult<()> {
        const INVALID_VALUE: &str = "22023";
        let value =
            value.map(|value| if name == "timezone" && value.eq_ignore_ascii_case("utc") { "UTC" } else { value });
        check(name, value).map_err(|error| refusal(INVALID_VALUE, error))?;
        self.local.remove(name);
        let values = if is_local { &mut self.local } else { &mut self.session };
        match value {
            Some(value) => values.insert(name.to_owned(), value.to_owned()),
            None => values.remove(name),
        };
        Ok(())
    }

    pub(super) fn reset_all(&mut self) {
        self.session.clear();
        self.end_transaction();
    }

    pub(super) fn end_transaction(&mut self) {
        self.local.clear();
    }

    pub(super) fn get(&self, name: &str) -> &str {
        let set = [&self.local, &self.session, &self.at_login].into_iter().find_map(|values| values.get(name));
        set.map(String::as_str).or_else(|| KNOWN.iter().find(|it| it.0 == name).map(|it| it.1)).unwrap_or_default()
    }

    pub(super) fn all(&self) -> Values {
        let first = KNOWN.iter().map(|(name, value, _)| ((*name).to_owned(), (*value).to_owned()));
        first.chain([&self.at_login, &self.session, &self.local].into_iter().flat_map(Values::clone)).collect()
    }

    pub(super) fn statement_timeout(&self) -> Option<Duration> {
        duration(self.get("statement_timeout")).filter(|time| !time.is_zero())
    }

    /// The server's options, as this client has changed them.
    pub(super) fn applied_to(&self, options: &QueryOptions) -> QueryOptions {
        let all = [&self.at_login, &self.session, &self.local].into_iter().flatten();
        let own = all.filter_map(|(name, value)| Some((name.strip_prefix(OURS)?.to_owned(), value.clone())));
        QueryOptions {
            settings: options.settings.iter().cloned().chain(own).collect(),
            time_zone: Some(self.get("timezone").to_owned()).filter(|zone| zone != "UTC"),
            ..options.clone()
        }
    }
}

fn check(name: &str, value: Option<&str>) -> Result<()> {
    if let Some(setting) = name.strip_prefix(OURS) {
        return api::check_setting(setting, value.unwrap_or("0"));
    }
    let Some((_, first, accepts)) = KNOWN.iter().find(|it| it.0 == name) else {
        let help = match api::check_setting(name, "0") {
            Ok(()) => format!("write {OURS}{name}"),
            Err(_) => format!("you can set statement_timeout, the time zone, and thresholds such as {OURS}stall_pct"),
        };
        return Err(Error::new(format!("there is no variable named {name}")).help(help));
    };
    match value.filter(|value| !value.eq_ignore_ascii_case(first) && !accepts(value)) {
        Some(value) => Err(Error::new(format!("{name} cannot be '{value}' here")).help(match name {
            "timezone" => "give a zone's name, such as 'Asia/Tokyo'".to_owned(),
            "statement_timeout" => "give milliseconds, or a time such as '5s'".to_owned(),
            _ => format!("leave it at '{first}'"),
        })),
        None => Ok(()),
    }
}

fn duration(text: &str) -> Option<Duration> {
    text.parse().map(Duration::from_millis).ok().or_else(|| humantime::parse_duration(text).ok())
}
