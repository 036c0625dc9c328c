//! AWS Signature Version 4, for requests to S3 that have no query.

use ring::{digest, hmac};
use time::OffsetDateTime;
use ureq::http::request::Builder;

use super::credentials::Keys;

/// Adds the headers that sign `request`. A request with a mistake is left to report it when it is built.
pub(super) fn sign(
    mut request: Builder,
    body: &[u8],
    keys: &Keys,
    region: &str,
    now: OffsetDateTime,
) -> Builder {
    let (Some(method), Some(uri)) = (request.method_ref(), request.uri_ref().cloned()) else {
        return request;
    };
    let (year, month, day) = now.to_calendar_date();
    let (hour, minute, second) = now.to_hms();
    let date = format!("{year:04}{:02}{day:02}", u8::from(month));
    let time = format!("{date}T{hour:02}{minute:02}{second:02}Z");
    let body_hash = sha256(body);

    // These must be in the order of their names.
    let mut headers = vec![
        ("host", uri.authority().map_or("", |host| host.as_str())),
        ("x-amz-content-sha256", &body_hash),
        ("x-amz-date", &time),
    ];
    if let Some(token) = &keys.token {
        headers.push(("x-amz-security-token", token));
    }
    let names = Vec::from_iter(headers.iter().map(|(name, _)| *name)).join(";");
    let line = |(name, value): &(&str, &str)| format!("{name}:{value}\n");
    let lines = String::from_iter(headers.iter().map(line));
    let canonical = format!("{method}\n{}\n\n{lines}\n{names}\n{body_hash}", uri.path());

    let scope = format!("{date}/{region}/s3/aws4_request");
    let mut key = format!("AWS4{}", keys.secret_access_key).into_bytes();
    for part in scope.split('/') {
        key = hmac_sha256(&key, part);
    }
    let request_hash = sha256(canonical.as_bytes());
    let message = format!("AWS4-HMAC-SHA256\n{time}\n{scope}\n{request_hash}");
    let authorization = format!(
        "AWS4-HMAC-SHA256 Credential={}/{scope}, SignedHeaders={names}, Signature={}",
        keys.access_key_id,
        hex(&hmac_sha256(&key, &message))
    );

    for (name, value) in headers {
        request = request.header(name, value);
    }
    request.header("authorization", authorization)
}

fn sha256(bytes: &[u8]) -> String {
    hex(digest::digest(&digest::SHA256, bytes).as_ref())
}

fn hmac_sha256(key: &[u8], message: &str) -> Vec<u8> {
    let key = hmac::Key::new(hmac::HMAC_SHA256, key);
    hmac::sign(&key, message.as_bytes()).as_ref().to_vec()
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
