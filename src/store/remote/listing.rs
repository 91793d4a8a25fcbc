//! The manifest of a store on S3: which objects make up each run. It is the only object that is ever overwritten.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Read};
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::store::tables::StoredFileRow;
use crate::store::{Entry, RunId};
use crate::table::{Row, Sum};

pub(super) const KEY: &str = "manifest.json.gz";
const FORMAT_VERSION: u64 = 1;
/// Over 100,000 runs.
const MOST_BYTES: u64 = 512 << 20;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(super) struct Listing {
    format_version: u64,
    pub(super) runs: Vec<Listed>,
    /// The user's own views, reports and devices, by their paths in a folder's store.
    pub(super) own_files: BTreeMap<String, String>,
    /// The uploads that readers may still need, with the service's time when they left. The next change learns that time.
    pub(super) retired: BTreeMap<String, Option<i64>>,
    /// How often unnamed objects were removed. An upload that began before that may have gone with them.
    pub(super) sweeps: u64,
    /// The last changes, by which a writer that got no answer learns whether its own was made.
    pub(super) changes: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Listed {
    pub(super) run_id: RunId,
    pub(super) files: Vec<ListedFile>,
    /// Where a copy of its packed files lies, one after the other.
    pub(super) pack: Token,
    pub(super) offset: u64,
    #[serde(flatten)]
    pub(super) facts: Facts,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct ListedFile {
    pub(super) table: Token,
    pub(super) upload: Token,
    pub(super) bytes: u64,
    pub(super) xxh3: String,
    pub(super) is_packed: bool,
}

/// What selectors need. Times are microseconds since 1970.
#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Facts {
    model: Option<String>,
    device: Option<String>,
    ingested_at: i64,
    captured_at: i64,
    fingerprint: String,
    content_hash: Option<String>,
    pub(super) members: Vec<RunId>,
    property_hashes: Option<Vec<String>>,
}

/// A name that is safe as part of a key and of a file's path.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Token(pub(super) String);

impl TryFrom<String> for Token {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, &'static str> {
        let is_safe = (1..=64).contains(&text.len()) && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
        if is_safe { Ok(Self(text)) } else { Err("a name is not as vaisql writes them") }
    }
}

impl Token {
    pub(super) fn random() -> Result<Self> {
        Ok(Self(crate::secret::random_token()?[..20].to_owned()))
    }

    pub(super) fn pack_key(&self) -> String {
        format!("packs/{}", self.0)
    }
}

/// The upload that made an object. None for one that vaisql did not write.
pub(super) fn upload_of(key: &str) -> Option<&str> {
    let in_a_table = || key.strip_prefix("data/")?.split_once('/')?.1.strip_suffix(".parquet");
    key.strip_prefix("packs/")
        .or_else(in_a_table)
        .filter(|it| it.len() == 20 && it.chars().all(|c| c.is_ascii_hexdigit()))
}

impl Listing {
    pub(super) fn decode(bytes: &[u8], address: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u64,
        }
        let damaged = |cause: &dyn std::error::Error| {
            Error::new(format!("{address}/{KEY} is damaged"))
                .found(cause.to_string())
                .help("restore its last version, if the bucket keeps versions")
        };
        let mut text = Vec::new();
        GzDecoder::new(bytes).take(MOST_BYTES).read_to_end(&mut text).map_err(|cause| damaged(&cause))?;
        match serde_json::from_slice::<Self>(&text) {
            Ok(mut listing) if listing.format_version <= FORMAT_VERSION => {
                listing.sort();
                Ok(listing)
            }
            Err(cause)
                if !serde_json::from_slice::<Version>(&text).is_ok_and(|it| it.format_version > FORMAT_VERSION) =>
            {
                Err(damaged(&cause))
            }
            _ => Err(Error::new(format!("the store {address} was written by a newer vaisql")).help("upgrade vaisql")),
        }
    }

    pub(super) fn encode(&mut self) -> io::Result<Vec<u8>> {
        self.format_version = FORMAT_VERSION;
        self.sort();
        let (text, mut packed) = (serde_json::to_vec(self)?, Vec::new());
        GzEncoder::new(text.as_slice(), Compression::fast()).read_to_end(&mut packed).map(|_| packed)
    }

    pub(super) fn sort(&mut self) {
        self.runs.sort_by(|a, b| a.run_id.cmp(&b.run_id));
    }

    pub(super) fn run(&self, id: &RunId) -> Option<&Listed> {
        self.runs.binary_search_by(|it| it.run_id.cmp(id)).ok().map(|at| &self.runs[at])
    }

    /// Of every object that it names.
    pub(super) fn keys(&self) -> BTreeSet<String> {
        self.runs.iter().flat_map(|run| run.files.iter().map(ListedFile::key).chain([run.pack.pack_key()])).collect()
    }
}

impl Listed {
    pub(super) fn file(&self, table: &str) -> Option<&ListedFile> {
        self.files.iter().find(|file| file.table.0 == table)
    }

    pub(super) fn packed(&self) -> impl Iterator<Item = &ListedFile> {
        self.files.iter().filter(|file| file.is_packed)
    }

    pub(super) fn packed_bytes(&self) -> u64 {
        self.packed().fold(0, |sum, file| sum.saturating_add(file.bytes))
    }

    pub(super) fn entry(&self) -> Entry {
        let time = |microseconds| SystemTime::from(DateTime::from_timestamp_micros(microseconds).unwrap_or_default());
        let hash = |text: &String| u64::from_str_radix(text, 16).unwrap_or_default();
        let Facts { model, device, ingested_at, captured_at, fingerprint, content_hash, members, property_hashes } =
            self.facts.clone();
        Entry {
            id: self.run_id.clone(),
            model,
            ingested_at: time(ingested_at),
            captured_at: time(captured_at),
            fingerprint,
            content_hash,
            device,
            members,
            version: self.file(StoredFileRow::TABLE.name).map_or(0, |list| hash(&list.xxh3)),
            pairs: property_hashes.map(|all| all.iter().map(|it| hash(it).to_be_bytes()).collect()),
            stamp: (0, SystemTime::UNIX_EPOCH),
        }
    }
}

impl From<Entry> for Facts {
    fn from(
        Entry { model, device, ingested_at, captured_at, fingerprint, content_hash, members, pairs, .. }: Entry,
    ) -> Self {
        let [ingested_at, captured_at] =
            [ingested_at, captured_at].map(|time| DateTime::<Utc>::from(time).timestamp_micros());
        let property_hashes =
            pairs.map(|all| all.into_iter().map(|it| format!("{:x}", u64::from_be_bytes(it))).collect());
        Self { model, device, ingested_at, captured_at, fingerprint, content_hash, members, property_hashes }
    }
}

impl ListedFile {
    pub(super) fn key(&self) -> String {
        format!("data/{}/{}.parquet", self.table.0, self.upload.0)
    }

    pub(super) fn sum(&self) -> Sum {
        Sum { bytes: self.bytes as i64, hash: self.xxh3.clone() }
    }
}
