//! Watching an operation from another thread, and stopping it.

use std::sync::atomic::{AtomicU64, Ordering};

use tokio_util::sync::CancellationToken;

/// How far an ingest has read, and the means to cancel any operation. Give it to [`Store::watched_by`](crate::Store::watched_by).
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    pub(crate) cancellation: CancellationToken,
}

impl Progress {
    /// Ends each operation that this watches, now or later, with [`ErrorKind::Cancelled`](crate::ErrorKind::Cancelled).
    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// Whether `cancel` has been called.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// Bytes read, and bytes to read in all.
    pub fn position(&self) -> (u64, u64) {
        let total = self.total.load(Ordering::Relaxed);
        (self.done.load(Ordering::Relaxed).min(total), total)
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
