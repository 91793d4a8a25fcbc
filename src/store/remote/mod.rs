//! A store on S3, which has no rename and no lock.
//!
//! ```text
//! manifest.json.gz               which objects make up each run; replaced only by a conditional put
//! data/<table>/<upload>.parquet  one run's rows, never overwritten
//! packs/<upload>                 copies of many runs' small files, so that a few requests fetch them all
//! ```
//!
//! A snapshot is one manifest. A change uploads its objects, and then names them in the next manifest.

mod bucket;
mod cache;
mod change;
mod commit;
mod connect;
mod listing;
mod packs;
mod read;
mod sweep;

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};
use std::time::{Duration, Instant};

use bucket::{Bucket, Fetched};
use cache::Cache;
use listing::Listing;
pub(crate) use sweep::Swept;

use super::index::Index;
use crate::error::{Error, Result};

/// A query asks for the store again and again while it is planned. For so long, it is given the same state.
const SHARED_FOR: Duration = Duration::from_secs(3);

pub(super) struct Remote {
    bucket: Bucket,
    cache: Cache,
    /// The last that was fetched or written.
    latest: Mutex<Arc<State>>,
    /// Alive while the snapshot that fetched the latest is.
    lease: Mutex<(Weak<()>, Instant)>,
    is_fit_for_writing: OnceLock<()>,
}

#[derive(Debug, Default)]
pub(super) struct State {
    listing: Listing,
    /// None if there is no manifest yet.
    version: Option<String>,
    /// When it was written, by the service's clock. Its writer does not know.
    written_at: Option<i64>,
    index: OnceLock<Arc<Index>>,
}

/// The store as one manifest has it.
#[derive(Debug, Clone)]
pub(super) struct View {
    remote: Arc<Remote>,
    state: Arc<State>,
}

impl Remote {
    pub(super) fn open(address: &str) -> Result<Arc<Self>> {
        let bucket = Bucket::at(address)?;
        let (cache, lease) = (Cache::of(&bucket.address)?, Mutex::new((Weak::new(), Instant::now())));
        let remote =
            Arc::new(Self { bucket, cache, latest: Mutex::default(), lease, is_fit_for_writing: OnceLock::new() });
        // The first writer makes the manifest before any other object, so it is asked for again after the list.
        if !remote.fresh()?.exists()
            && let Some(key) = remote.bucket.any_object()?
            && !remote.fresh()?.exists()
        {
            let help = match listing::upload_of(&key) {
                Some(_) => "restore the manifest's last version, if the bucket keeps versions",
                None => "give --store an empty prefix; `vaisql push` copies a folder's runs there",
            };
            let error = Error::new(format!("{} is not a vaisql store", remote.address()));
            return Err(error.found(format!("it holds {key}, and no {}", listing::KEY)).help(help));
        }
        Ok(remote)
    }

    pub(super) fn address(&self) -> &str {
        &self.bucket.address
    }

    pub(super) fn cache_folder(&self) -> &std::path::Path {
        &self.cache.folder
    }

    pub(super) fn latest(self: &Arc<Self>) -> View {
        View {
            remote: Arc::clone(self),
            state: Arc::clone(&self.latest.lock().unwrap_or_else(PoisonError::into_inner)),
        }
    }

    /// For a reader, with a lease to hold while it reads.
    pub(super) fn current(self: &Arc<Self>) -> Result<(View, Arc<()>)> {
        let mut lease = self.lease.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(shared) = lease.0.upgrade().filter(|_| lease.1.elapsed() < SHARED_FOR) {
            return Ok((self.latest(), shared));
        }
        let (view, own) = (self.fresh()?, Arc::new(()));
        *lease = (Arc::downgrade(&own), Instant::now());
        Ok((view, own))
    }

    fn fresh(self: &Arc<Self>) -> Result<View> {
        // Held throughout, so that a slow answer cannot replace a later one.
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        // Only a manifest that is sent says when it was written.
        let lacks_a_time = latest.written_at.is_none() && latest.listing.retired.values().any(Option::is_none);
        match self.bucket.fetch(listing::KEY, latest.version.clone().filter(|_| !lacks_a_time))? {
            Fetched::Unchanged => {}
            Fetched::Missing => *latest = Arc::default(),
            Fetched::New(bytes, about) => {
                let (listing, written_at) =
                    (Listing::decode(&bytes, self.address())?, Some(about.last_modified.timestamp()));
                *latest = Arc::new(State {
                    listing,
                    version: Some(about.e_tag.unwrap_or_default()),
                    written_at,
                    index: OnceLock::new(),
                });
            }
        }
        Ok(View { remote: Arc::clone(self), state: Arc::clone(&latest) })
    }
}

impl View {
    pub(super) fn exists(&self) -> bool {
        self.state.version.is_some()
    }

    pub(super) fn index(&self) -> Arc<Index> {
        Arc::clone(
            self.state
                .index
                .get_or_init(|| Arc::new(Index::of_entries(self.listing().runs.iter().map(|run| run.entry())))),
        )
    }

    fn listing(&self) -> &Listing {
        &self.state.listing
    }
}

impl fmt::Debug for Remote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.address())
    }
}
