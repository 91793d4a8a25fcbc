//! Watching an operation from another thread, and stopping it.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio_util::sync::CancellationToken;

use crate::error::{Error, ErrorKind, Result};

/// How far an ingest or a profile has come, and the means to cancel any operation. Give it to [`Store::watched_by`](crate::Store::watched_by).
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    pub(crate) cancellation: CancellationToken,
}

impl Progress {
    /// Ends each operation that this watches, now or later, with [`ErrorKind::Cancelled`].
    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// Whether `cancel` has been called.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// How much is done, and how much there is in all: bytes for an ingest, and processes for a profile.
    pub fn position(&self) -> (u64, u64) {
        let total = self.total.load(Ordering::Relaxed);
        (self.done.load(Ordering::Relaxed).min(total), total)
    }

    pub(crate) fn check_wanted(&self) -> Result<()> {
        let error = Error::new("it was cancelled, and nothing was changed").of_kind(ErrorKind::Cancelled);
        if self.is_cancelled() { Err(error) } else { Ok(()) }
    }

    /// One that is cancelled with this one, and can be cancelled alone.
    pub(crate) fn child(&self) -> Self {
        Self { cancellation: self.cancellation.child_token(), ..Self::default() }
    }

    pub(crate) fn restart(&self, total_bytes: u64) {
        self.done.store(0, Ordering::Relaxed);
        self.total.store(total_bytes, Ordering::Relaxed);
    }

    pub(crate) fn advance(&self, bytes: u64) {
        self.done.fetch_add(bytes, Ordering::Relaxed);
    }
}
