//! From `s3://BUCKET/PREFIX` and AWS's usual variables to a client.

use std::sync::Arc;

use object_store::ObjectStore;

use crate::error::{Error, Result};

pub(super) fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub(super) fn endpoint() -> Option<String> {
    ["AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "AWS_ENDPOINT"].into_iter().find_map(variable)
}

/// The bucket and the prefix. No error repeats the address, in case a key was written into it.
pub(super) fn parts(address: &str) -> Result<(&str, object_store::path::Path)> {
    let rest = address.split_once("://").map_or("", |(_, rest)| rest);
    let (bucket, prefix) = rest.split_once('/').unwrap_or((rest, ""));
    let is_a_name = !bucket.is_empty() && bucket.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c));
    let prefix =
        object_store::path::Path::parse(prefix).ok().filter(|_| is_a_name && !prefix.contains(['?', '#', '@']));
    prefix.map(|prefix| (bucket, prefix)).ok_or_else(|| {
        Error::new("the store's address is not of the form s3://BUCKET/PREFIX")
            .found("it needs both slashes and a bucket, and a prefix has no ?, #, @ or empty part")
            .help("write it so; keys go in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and another service in AWS_ENDPOINT_URL")
    })
}

#[cfg(feature = "s3")]
pub(super) fn client(bucket: &str) -> Result<Arc<dyn ObjectStore>> {
    use std::time::Duration;

    use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey};
    use object_store::{BackoffConfig, ClientConfigKey, RetryConfig};

    check_variables()?;
    let backoff = BackoffConfig { max_backoff: Duration::from_secs(1), ..BackoffConfig::default() };
    let mut builder = AmazonS3Builder::new()
        .with_retry(RetryConfig { backoff, max_retries: 10, retry_timeout: Duration::from_secs(120) })
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::ConnectTimeout), "4s")
        .with_config(AmazonS3ConfigKey::Client(ClientConfigKey::Timeout), "60s")
        .with_allow_http(endpoint().is_some_and(|it| it.starts_with("http://")));
    // The library would take an empty variable, which CI services give for a secret that is not set, for a value.
    let names = std::env::vars_os()
        .filter_map(|(name, _)| name.into_string().ok())
        .filter(|name| name.starts_with("AWS_") && name != "AWS_REGION");
    for name in names.chain(["AWS_REGION".to_owned()]) {
        if let Some((key, value)) = name.to_lowercase().parse().ok().zip(variable(&name)) {
            builder = builder.with_config(key, value);
        }
    }
    let built = builder
        .with_bucket_name(bucket)
        .build()
        .map_err(|cause| Error::new("the AWS variables do not fit together").found(cause.to_string()));
    Ok(Arc::new(built.map_err(|error| error.help("set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"))?))
}

#[cfg(not(feature = "s3"))]
pub(super) fn client(_: &str) -> Result<Arc<dyn ObjectStore>> {
    Err(Error::new("this build cannot open a store on S3").help("build it with the feature `s3`"))
}

/// With no keys, the library would ask the network for some, unbidden.
fn check_variables() -> Result<()> {
    let keys = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
    let is_set = |name: &&str| variable(name).is_some();
    let is = |name, value: &str| variable(name).is_some_and(|own| own.eq_ignore_ascii_case(value));
    let sources = [
        &keys[..1],
        &["AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN"],
        &["AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"],
        &["AWS_CONTAINER_CREDENTIALS_FULL_URI", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"],
    ];
    if !sources.iter().any(|all| all.iter().all(is_set))
        && !is("AWS_EC2_METADATA_DISABLED", "false")
        && !is("AWS_SKIP_SIGNATURE", "true")
    {
        return Err(Error::new("there are no credentials for S3").help(
            "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, which `aws configure export-credentials --format env` prints for a profile; for an EC2 machine's role, set AWS_EC2_METADATA_DISABLED=false",
        ));
    }
    if let Some(name) = keys
        .iter()
        .chain(&["AWS_REGION"])
        .find(|name| variable(name).is_some_and(|it| !it.chars().all(|c| c.is_ascii_graphic())))
    {
        return Err(Error::new(format!("{name} holds a space, a line break or another odd character"))
            .help("set it again, to the value alone"));
    }
    let is_plain = |url: &str| {
        ["http://", "https://"].iter().any(|it| url.starts_with(it))
            && url.chars().all(|c| c.is_ascii_graphic() && c != '@')
    };
    match endpoint() {
        Some(url) if !is_plain(&url) => Err(Error::new("AWS_ENDPOINT_URL is no plain address")
            .help("give http://HOST:PORT or https://HOST, with no user or key")),
        _ => Ok(()),
    }
}
