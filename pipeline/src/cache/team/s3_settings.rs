//! Reads the `AWS_*` variables, and names a mistake in them. `object_store` panics on some, and takes
//! others as a reason to ask a cloud machine's metadata service.

use std::ffi::OsString;

use object_store::ClientConfigKey;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Key};

/// Settings that are of no use without each other.
const PAIRS: [[Key; 2]; 3] = [
    [Key::AccessKeyId, Key::SecretAccessKey],
    [Key::WebIdentityTokenFile, Key::RoleArn],
    [
        Key::ContainerCredentialsFullUri,
        Key::ContainerAuthorizationTokenFile,
    ],
];

/// An empty variable is unset, since that is what CI gives for a secret that it lacks.
/// No error shows a value, which may be a secret.
pub(super) fn read(
    bucket: &str,
    variables: impl IntoIterator<Item = (OsString, OsString)>,
) -> Result<AmazonS3Builder, String> {
    if !is_name(bucket) {
        return Err("its URL names no valid bucket; write s3://BUCKET/PREFIX".into());
    }
    let (mut builder, mut names_https) = (AmazonS3Builder::new(), false);
    for (name, value) in variables {
        let name = name.to_string_lossy();
        let key = name.to_ascii_lowercase().parse::<Key>().ok();
        let Some(key) = key.filter(|_| name.starts_with("AWS_")) else {
            continue;
        };
        let value = (value.to_str()).ok_or_else(|| format!("{name} is not UTF-8; set it again"))?;
        if value.trim().is_empty() {
            continue;
        }
        if let Some(mistake) = mistake(key, value) {
            return Err(format!("{name} {mistake}"));
        }
        names_https |= value.to_ascii_lowercase().starts_with("https://");
        builder = builder.with_config(key, value);
    }

    let has = |key: Key| builder.get_config_value(&key).is_some();
    let is_anonymous = !has_credentials(has)?;
    let has_endpoint = has(Key::Endpoint) || has(Key::S3Endpoint);
    // A small container has no CA certificates, and plain HTTP needs none.
    if has_endpoint && !names_https && !has(Key::WebIdentityTokenFile) {
        builder = builder.with_config(Key::Client(ClientConfigKey::NoSystemCertificates), "true");
    }
    if is_anonymous {
        builder = builder.with_skip_signature(true);
    }
    Ok(builder.with_bucket_name(bucket))
}

/// Whether the settings give a whole source of credentials. Half of one is a mistake, unless keys
/// or another pair make it needless.
fn has_credentials(has: impl Fn(Key) -> bool) -> Result<bool, String> {
    let name = |key: Key| key.as_ref().to_ascii_uppercase();
    for [first, second] in PAIRS {
        let (set, unset) = match (has(first), has(second)) {
            (true, true) => return Ok(true),
            (true, false) => (first, second),
            (false, true) if second == Key::SecretAccessKey => (second, first),
            (false, _) => continue,
        };
        return Err(format!(
            "{} is set and {} is not; set both or neither",
            name(set),
            name(unset)
        ));
    }
    Ok(has(Key::ContainerCredentialsRelativeUri) || has(Key::MetadataEndpoint))
}

fn mistake(key: Key, value: &str) -> Option<&'static str> {
    match key {
        Key::Client(ClientConfigKey::ProxyCaCertificate) => None,
        _ if value.contains(char::is_control) || value.trim() != value => {
            Some("has a line break or another control character, or a space at an end; remove it")
        }
        Key::Endpoint
        | Key::S3Endpoint
        | Key::StsEndpoint
        | Key::MetadataEndpoint
        | Key::ContainerCredentialsFullUri
            if !is_url(value) =>
        {
            Some("is not a URL; write it as https://HOST or http://HOST:PORT")
        }
        Key::ContainerCredentialsRelativeUri
            if !value.starts_with('/') || value.parse::<http::Uri>().is_err() =>
        {
            Some("is not the path of a URL; start it with /")
        }
        Key::Region | Key::DefaultRegion if !is_name(value) => {
            Some("is not a region; write it like eu-west-1")
        }
        _ => None,
    }
}

/// A request goes through both parsers, and each refuses text that the other takes.
fn is_url(text: &str) -> bool {
    let is_web = |uri: http::Uri| matches!(uri.scheme_str(), Some("http" | "https"));
    text.parse().is_ok_and(is_web) && reqwest::Url::parse(text).is_ok()
}

fn is_name(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    !text.is_empty() && text.chars().all(is_plain)
}

#[test]
fn empty_variables_are_no_credentials() {
    let skips_signature = |value: &str| {
        let names = [
            "AWS_ACCESS_KEY_ID",
            "AWS_SECRET_ACCESS_KEY",
            "AWS_WEB_IDENTITY_TOKEN_FILE",
        ];
        let builder = read("art", names.map(|name| (name.into(), value.into()))).unwrap();
        builder.get_config_value(&Key::SkipSignature).unwrap()
    };
    assert_eq!(
        ["", "\r", "key"].map(skips_signature),
        ["true", "true", "false"]
    );
}
