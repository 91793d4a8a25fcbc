//! Long work: its progress bar when standard error is a terminal, and Ctrl-C.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::Context;
use crate::api::Store;
use crate::progress::Progress;
use crate::render::printable;
use crate::wording::some_of;

/// Work that ends sooner than this shows no bar.
const PATIENCE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// For an ingest, which counts bytes.
pub(super) fn while_showing<T>(context: &Context, paths: &[PathBuf], work: impl FnOnce(&Store) -> T) -> T {
    with_bar(context, "reading", "{bytes}/{total_bytes}", &some_of(paths.iter().map(|path| path.display())), work)
}

/// For work that counts processes.
pub(super) fn while_counting<T>(
    context: &Context,
    [verb, things]: [&'static str; 2],
    label: &str,
    work: impl FnOnce(&Store) -> T,
) -> T {
    with_bar(context, verb, &format!("{{pos}}/{{len}} {things}"), label, work)
}

fn with_bar<T>(context: &Context, verb: &'static str, amount: &str, label: &str, work: impl FnOnce(&Store) -> T) -> T {
    let progress = &*context.progress;
    let work = || work(&context.store.watched_by(&context.progress));
    if !io::stderr().is_terminal() {
        return work();
    }
    std::thread::scope(|scope| {
        let (_done, is_done) = mpsc::channel::<()>();
        scope.spawn(move || {
            let is_running = |wait| is_done.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
            if !is_running(PATIENCE) {
                return;
            }
            let style =
                ProgressStyle::with_template(&format!("{{spinner}} {{prefix:7}} {{bar:24}} {amount} {{wide_msg}}"));
            let bar = ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
            bar.set_message(printable(label).into_owned());
            while is_running(TICK) {
                let (done, total) = progress.position();
                bar.set_length(total);
                bar.set_position(done);
                bar.set_prefix(if total > 0 && done == total { "writing" } else { verb });
            }
            bar.finish_and_clear();
        });
        work()
    })
}

/// Listens until what it returns is dropped.
pub(super) fn cancel_at_interrupt(progress: &Arc<Progress>) -> io::Result<tokio::runtime::Runtime> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_io().build()?;
    let progress = Arc::clone(progress);
    runtime.spawn(async move { tokio::signal::ctrl_c().await.map(|()| progress.cancel()) });
    Ok(runtime)
}
