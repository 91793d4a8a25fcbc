//! Checking the name of a device before a run is given it.

use super::Store;
use crate::error::{Error, Result};
use crate::render::Page;
use crate::wording::nearest;

impl Store {
    /// `NAME` or `NAME:COLUMNS` as the view `devices` spells it.
    pub(super) fn known_device(&self, typed: &str) -> Result<String> {
        let spelt = typed.trim().to_lowercase();
        let (name, columns) =
            spelt.split_once(':').map_or((spelt.as_str(), None), |(name, columns)| (name, Some(columns)));
        let devices = self.reading(|_, engines| {
            engines.together(&[], |engine| Page::read(engine.query("SELECT name, columns FROM devices", &[])?))
        })?;
        let names = Vec::from_iter(devices.rows.iter().map(|row| row[0].to_text()));
        let Some(row) = names.iter().position(|it| it == name).map(|at| &devices.rows[at]) else {
            let near = nearest(name, names.iter().map(String::as_str)).map(|near| format!("did you mean {near}? "));
            let help = "`vaisql report devices` lists them, and says how to add your own";
            return Err(Error::new(format!("there is no device named {typed}")).help(near.unwrap_or_default() + help));
        };
        let most = row[1].as_f64().unwrap_or(1.0);
        match columns.map(|it| it.parse::<u32>().ok().filter(|it| (1.0..=most).contains(&f64::from(*it)))) {
            Some(None) => Err(Error::new(format!("{typed} is no partition of {name}"))
                .help(format!("after the colon, give the columns that the model got, from 1 to {most}"))),
            _ => Ok(spelt),
        }
    }
}
