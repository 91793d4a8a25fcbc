//! Replacing the manifest, while other writers do too and answers get lost.

use std::sync::{Arc, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use super::bucket::PROBE;
use super::listing::{self, Listing, Token};
use super::{Remote, State, View};
use crate::error::{Error, Result};

const CHANGES_KEPT: usize = 200;
/// How long the manifest remembers when an upload left, and so the longest that a sweep can wait for readers.
pub(super) const RETIRED_FOR: Duration = Duration::from_secs(7 * 86_400);
const MOST_FAILURES: usize = 8;
const LONGEST_WAIT: Duration = Duration::from_secs(600);

impl Remote {
    /// For a writer. It makes the store if there is none.
    pub(in crate::store) fn for_a_change(self: &Arc<Self>) -> Result<View> {
        if self.is_fit_for_writing.get().is_none() {
            self.check_conditional_puts()?;
            self.is_fit_for_writing.get_or_init(|| ());
        }
        let view = self.fresh()?;
        if view.exists() { Ok(view) } else { view.commit(|_| Ok(())) }
    }

    /// Where they are ignored, two writers would each be told that their run is stored, and one would be lost.
    fn check_conditional_puts(&self) -> Result<()> {
        let takes = |version: Option<&str>| {
            let put = || self.bucket.put_if(PROBE, Vec::new(), version.map(str::to_owned));
            (1..MOST_FAILURES / 2).fold(put(), |outcome, _| outcome.or_else(|_| put())).map(|it| it.is_some())
        };
        if (takes(None)? && takes(None)?) || takes(Some("\"0123456789abcdef0123456789abcdef\""))? {
            return Err(Error::new(format!(
                "the service behind {} ignores conditional puts, so it cannot be written safely",
                self.address()
            ))
            .help("use a service, and any proxy, that heeds If-Match and If-None-Match; this one can still be read"));
        }
        Ok(())
    }
}

impl View {
    /// `edit` is given the manifest as it is at each attempt.
    pub(super) fn commit(&self, edit: impl Fn(&mut Listing) -> Result<()>) -> Result<Self> {
        let (id, started, remote) = (Token::random()?.0, Instant::now(), &self.remote);
        let (mut now, mut failures) = (self.clone(), Vec::new());
        for attempt in 1.. {
            let mut next = now.listing().clone();
            edit(&mut next)?;
            now.note_the_change(&mut next, &id);
            let content =
                next.encode().map_err(|cause| Error::new("cannot write the manifest").found(cause.to_string()))?;
            let began = Instant::now();
            match remote.bucket.put_if(listing::KEY, content, now.state.version.clone()) {
                Ok(Some(version)) => {
                    return Ok(now.succeeded_by(State {
                        listing: next,
                        version: Some(version),
                        written_at: None,
                        index: OnceLock::new(),
                    }));
                }
                Ok(None) => {}
                Err(error) => failures.push(error),
            }
            std::thread::sleep(
                (began.elapsed().clamp(Duration::from_millis(10), Duration::from_millis(500)) * attempt.min(8))
                    .mul_f64(fastrand::f64()),
            );
            // The put may have been made though no answer said so.
            now = remote.fresh().map_err(|error| error.found("the change may or may not have been made"))?;
            if now.listing().changes.contains(&id) {
                break;
            }
            if failures.len() == MOST_FAILURES || started.elapsed() > LONGEST_WAIT {
                return Err(failures
                    .pop()
                    .unwrap_or_else(|| Error::new("other writers came first for ten minutes").help("try again")));
            }
        }
        Ok(now)
    }

    fn note_the_change(&self, next: &mut Listing, id: &str) {
        let written_at = self.state.written_at;
        next.retired.values_mut().for_each(|time| *time = time.or(written_at));
        next.retired.retain(|_, time| {
            time.zip(written_at).is_none_or(|(then, now)| now - then <= RETIRED_FOR.as_secs() as i64)
        });
        let (before, after) = (self.listing().keys(), next.keys());
        next.retired
            .extend(before.difference(&after).filter_map(|key| Some((listing::upload_of(key)?.to_owned(), None))));
        next.changes.push(id.to_owned());
        next.changes.drain(..next.changes.len().saturating_sub(CHANGES_KEPT));
    }

    fn succeeded_by(&self, state: State) -> Self {
        let (state, mut latest) = (Arc::new(state), self.remote.latest.lock().unwrap_or_else(PoisonError::into_inner));
        if latest.version == self.state.version {
            *latest = Arc::clone(&state);
        }
        Self { remote: Arc::clone(&self.remote), state }
    }

    /// Refuses a change whose uploads a sweep may have taken for leftovers.
    pub(super) fn check_not_swept(&self, now: &Listing) -> Result<()> {
        if now.sweeps == self.listing().sweeps {
            Ok(())
        } else {
            Err(Error::overtaken("the store was repaired meanwhile"))
        }
    }
}
