//! The requests that a store makes. Each blocks, and fails with an error that holds no credential.

use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, mpsc};
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use object_store::buffered::BufWriter;
use object_store::prefix::PrefixStore;
use object_store::{GetOptions, ObjectMeta, ObjectStore, ObjectStoreExt, PutMode, UpdateVersion};
use regex::Regex;
use tokio::io::AsyncWriteExt;

use super::connect;
use crate::error::{Error, ErrorKind, Result};
use crate::parallel::Runtime;
use crate::table::{Sum, Summed};

type Outcome<T> = object_store::Result<T>;
type Objects = Arc<dyn ObjectStore>;

/// For the manifest to start arriving. A service that is down is thus known soon.
const PATIENCE: Duration = Duration::from_secs(11);
const AT_ONCE: usize = 8;
/// Written only to learn what the service does, and its time.
pub(super) const PROBE: &str = "probe";

pub(super) struct Bucket {
    objects: Objects,
    pub(super) address: String,
    runtime: Runtime,
}

pub(super) enum Fetched {
    Missing,
    Unchanged,
    New(Bytes, ObjectMeta),
}

pub(super) enum Content {
    File(PathBuf),
    Bytes(Bytes),
}

impl Bucket {
    pub(super) fn at(address: &str) -> Result<Self> {
        let (bucket, prefix) = connect::parts(address)?;
        let objects = Arc::new(PrefixStore::new(connect::client(bucket)?, prefix));
        Ok(Self { objects, address: address.trim_end_matches('/').to_owned(), runtime: Runtime::new(Some(2))? })
    }

    pub(super) fn fetch(&self, key: &'static str, unless: Option<String>) -> Result<Fetched> {
        self.ask("read", move |objects| async move {
            let key = key.into();
            let asked = objects.get_opts(&key, GetOptions::new().with_if_none_match(unless));
            match tokio::time::timeout(PATIENCE, asked).await.map_err(|_| generic("it does not answer"))? {
                Err(object_store::Error::NotModified { .. }) => Ok(Fetched::Unchanged),
                found => match unless_missing(found)? {
                    Some(found) => {
                        let meta = found.meta.clone();
                        Ok(Fetched::New(found.bytes().await?, meta))
                    }
                    None => Ok(Fetched::Missing),
                },
            }
        })
    }

    /// Writes it if its version is still this one, or with none, if it does not exist. None if that is not so.
    pub(super) fn put_if(
        &self,
        key: &'static str,
        content: Vec<u8>,
        version: Option<String>,
    ) -> Result<Option<String>> {
        let mode =
            version.map_or(PutMode::Create, |tag| PutMode::Update(UpdateVersion { e_tag: Some(tag), version: None }));
        self.ask("write to", move |objects| async move {
            match objects.put_opts(&key.into(), content.into(), mode.into()).await {
                Err(object_store::Error::Precondition { .. } | object_store::Error::AlreadyExists { .. }) => Ok(None),
                outcome => Ok(Some(outcome?.e_tag.unwrap_or_default())),
            }
        })
    }

    pub(super) fn upload(&self, all: Vec<(String, Content)>) -> Result<()> {
        async fn one(objects: Objects, key: String, content: Content) -> Outcome<()> {
            let path = match content {
                Content::Bytes(bytes) => return objects.put(&key.into(), bytes.into()).await.map(drop),
                Content::File(path) => path,
            };
            let (mut file, mut out) = (
                tokio::fs::File::open(path).await.map_err(generic)?,
                BufWriter::new(objects, key.into()).with_max_concurrency(2),
            );
            tokio::io::copy(&mut file, &mut out).await.map_err(generic)?;
            out.shutdown().await.map_err(generic)
        }
        self.ask("write to", |objects| {
            stream::iter(all)
                .map(move |(key, content)| one(Arc::clone(&objects), key, content))
                .buffer_unordered(AT_ONCE)
                .try_collect()
        })
    }

    /// Writes an object to `out`, and returns its sum. None if there is no such object.
    pub(super) fn download(&self, key: &str, out: impl Write + Send + 'static) -> Result<Option<Sum>> {
        let key = key.into();
        self.ask("read", |objects| async move {
            let Some(found) = unless_missing(objects.get(&key).await)? else { return Ok(None) };
            let (mut pieces, mut out) = (found.into_stream(), Summed::new(out));
            while let Some(piece) = pieces.try_next().await? {
                out.write_all(&piece).map_err(generic)?;
            }
            Ok(Some(out.sum()))
        })
    }

    /// Ranges that lie near each other take one request. None if the object is missing, or too short.
    pub(super) fn ranges(&self, key: &str, ranges: Vec<Range<u64>>) -> Result<Option<Vec<Bytes>>> {
        let key = key.into();
        self.ask("read", |objects| async move {
            match objects.get_ranges(&key, &ranges).await {
                Err(cause) if cause.to_string().contains("InvalidRange") => Ok(None),
                outcome => unless_missing(outcome),
            }
        })
    }

    pub(super) fn list(&self) -> Result<Vec<ObjectMeta>> {
        self.ask("list", |objects| objects.list(None).try_collect())
    }

    /// The first of its objects that is not the probe.
    pub(super) fn any_object(&self) -> Result<Option<String>> {
        self.ask("list", |objects| async move {
            objects
                .list(None)
                .map_ok(|it| it.location.to_string())
                .try_filter(|key| std::future::ready(key != PROBE && !key.is_empty()))
                .try_next()
                .await
        })
    }

    pub(super) fn delete(&self, keys: Vec<String>) -> Result<()> {
        let one =
            |objects: Objects, key: String| async move { unless_missing(objects.delete(&key.into()).await).map(drop) };
        self.ask("delete from", move |objects| {
            stream::iter(keys).map(move |key| one(Arc::clone(&objects), key)).buffer_unordered(AT_ONCE).try_collect()
        })
    }

    /// By the service's own clock, in seconds. A board's may be years off.
    pub(super) fn time(&self) -> Result<i64> {
        self.ask("write to", |objects| async move {
            objects.put(&PROBE.into(), Bytes::new().into()).await?;
            Ok(objects.head(&PROBE.into()).await?.last_modified.timestamp())
        })
    }

    /// The caller's thread may belong to another async runtime, so the work goes to this one's.
    fn ask<T: Send + 'static, F: Future<Output = Outcome<T>> + Send + 'static>(
        &self,
        verb: &str,
        work: impl FnOnce(Objects) -> F,
    ) -> Result<T> {
        let ((sender, receiver), work) = (mpsc::channel(), work(Arc::clone(&self.objects)));
        self.runtime.spawn(async move { drop(sender.send(work.await)) });
        receiver
            .recv()
            .unwrap_or_else(|_| Err(generic("the request could not be made")))
            .map_err(|cause| self.explain(verb, &cause))
    }

    /// A service's answer can repeat the key and what was signed, so only its code is shown.
    fn explain(&self, verb: &str, cause: &object_store::Error) -> Error {
        static CODE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"<Code>(\w+)</Code>|status code: (\d+ [A-Za-z ]*)(?:: [^<]*)?$").expect("it is a valid pattern")
        });
        let root = std::iter::successors(Some(cause as &dyn std::error::Error), |it| it.source())
            .last()
            .map(ToString::to_string)
            .unwrap_or_default();
        let code = CODE.captures(&cause.to_string()).and_then(|it| Some(it.get(1).or(it.get(2))?.as_str().to_owned()));
        let is_refused =
            matches!(cause, object_store::Error::PermissionDenied { .. } | object_store::Error::Unauthenticated { .. });
        let help = match code.as_deref() {
            Some("NoSuchBucket") => "check the bucket's name, or make the bucket",
            Some("RequestTimeTooSkewed") => "set this machine's clock",
            Some("AuthorizationHeaderMalformed") => "set AWS_REGION to the bucket's region",
            _ if root.contains("redirect") => "set AWS_REGION to the bucket's region",
            _ if is_refused => {
                "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and what that key may do with the bucket"
            }
            _ => "check the network and AWS_ENDPOINT_URL, and try again",
        };
        let found = code.map_or_else(
            || root.split(['<', '{']).next().unwrap_or_default().to_owned(),
            |code| format!("the service says {code}"),
        );
        let service = connect::endpoint().map(|it| format!(" at {it}")).unwrap_or_default();
        Error::new(format!("cannot {verb} {}{service}", self.address)).found(found).help(help).of_kind(ErrorKind::Io)
    }
}

/// A bucket that is missing is another matter than an object.
fn unless_missing<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(cause @ object_store::Error::NotFound { .. }) if !cause.to_string().contains("NoSuchBucket") => Ok(None),
        outcome => outcome.map(Some),
    }
}

fn generic(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> object_store::Error {
    object_store::Error::Generic { store: "S3", source: cause.into() }
}
