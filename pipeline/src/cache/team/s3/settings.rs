//! Reads the `AWS_*` variables, and names a mistake in them.

use std::ffi::OsString;

use rpak_archive::Message;
use ureq::http::Uri;

use super::credentials::{Keys, Source};

/// Where ECS serves a task's role.
const ECS_HOST: &str = "http://169.254.170.2";

pub(super) struct Settings {
    /// The bucket's address.
    pub url: String,
    pub region: String,
    /// No service is asked for keys unless a variable names it.
    pub source: Option<Source>,
}

impl Settings {
    pub fn read(bucket: &str, variable: fn(&str) -> Option<OsString>) -> Result<Self, Message> {
        if !is_name(bucket) {
            let fix = "write s3://BUCKET/PREFIX";
            return Err(Message::new("its URL names no valid bucket", fix));
        }
        let variables = Variables(variable);
        let region = (variables.region("AWS_REGION")?)
            .or(variables.region("AWS_DEFAULT_REGION")?)
            .unwrap_or("us-east-1".into());
        let endpoint = (variables.url("AWS_ENDPOINT_URL_S3")?)
            .or(variables.url("AWS_ENDPOINT")?)
            .or(variables.url("AWS_ENDPOINT_URL")?)
            .unwrap_or(format!("https://s3.{region}.amazonaws.com"));
        Ok(Self {
            url: format!("{}/{bucket}", endpoint.trim_end_matches('/')),
            source: source(&variables, &region)?,
            region,
        })
    }
}

/// The first source of credentials that is set. Half of one is a mistake.
fn source(variables: &Variables, region: &str) -> Result<Option<Source>, Message> {
    let instance = variables.url("AWS_METADATA_ENDPOINT")?;

    if variables.text("AWS_SECRET_ACCESS_KEY")?.is_some() {
        variables.partner("AWS_SECRET_ACCESS_KEY", "AWS_ACCESS_KEY_ID")?;
    }
    if let Some(access_key_id) = variables.text("AWS_ACCESS_KEY_ID")? {
        return Ok(Some(Source::Keys(Keys {
            access_key_id,
            secret_access_key: variables.partner("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")?,
            token: variables.text("AWS_SESSION_TOKEN")?,
        })));
    }
    if let Some(token_file) = variables.text("AWS_WEB_IDENTITY_TOKEN_FILE")? {
        let url = variables.url("AWS_ENDPOINT_URL_STS")?;
        let session = variables.text("AWS_ROLE_SESSION_NAME")?;
        return Ok(Some(Source::WebIdentity {
            url: url.unwrap_or(format!("https://sts.{region}.amazonaws.com")),
            token_file,
            role: variables.partner("AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN")?,
            session: session.unwrap_or("WebIdentitySession".into()),
        }));
    }
    if let Some(path) = variables.url_path("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")? {
        return Ok(Some(Source::Container {
            url: format!("{ECS_HOST}{path}"),
            token_file: None,
        }));
    }
    if let Some(url) = variables.url("AWS_CONTAINER_CREDENTIALS_FULL_URI")? {
        let token_file = Some(variables.partner(
            "AWS_CONTAINER_CREDENTIALS_FULL_URI",
            "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
        )?);
        return Ok(Some(Source::Container { url, token_file }));
    }
    Ok(instance.map(|url| Source::Instance {
        url: url.trim_end_matches('/').into(),
    }))
}

/// No error shows a value, which may be a secret.
struct Variables(fn(&str) -> Option<OsString>);

impl Variables {
    /// An empty variable is unset, since that is what CI gives for a secret that it lacks.
    fn text(&self, name: &str) -> Result<Option<String>, Message> {
        let value = self.0(name).unwrap_or_default().into_string();
        let value =
            value.map_err(|_| Message::new(format!("{name} is not UTF-8"), "set it again"))?;
        if value.trim().is_empty() {
            return Ok(None);
        }
        if value.contains(char::is_control) || value.trim() != value {
            let cause = "has a line break or another control character, or a space at an end";
            return Err(Message::new(format!("{name} {cause}"), "remove it"));
        }
        Ok(Some(value))
    }

    /// A variable without which the variable `set` is of no use.
    fn partner(&self, set: &str, name: &str) -> Result<String, Message> {
        let cause = format!("{set} is set and {name} is not");
        let value = self.text(name)?;
        value.ok_or(Message::new(cause, "set both or neither"))
    }

    fn url(&self, name: &str) -> Result<Option<String>, Message> {
        let fix = "write it as https://HOST or http://HOST:PORT";
        self.checked(name, is_url, "a URL", fix)
    }

    fn url_path(&self, name: &str) -> Result<Option<String>, Message> {
        let is_path = |text: &str| text.starts_with('/') && text.parse::<Uri>().is_ok();
        self.checked(name, is_path, "the path of a URL", "start it with /")
    }

    fn region(&self, name: &str) -> Result<Option<String>, Message> {
        self.checked(name, is_name, "a region", "write it like eu-west-1")
    }

    fn checked(
        &self,
        name: &str,
        is_valid: fn(&str) -> bool,
        expected: &str,
        fix: &str,
    ) -> Result<Option<String>, Message> {
        match self.text(name)? {
            Some(value) if !is_valid(&value) => {
                Err(Message::new(format!("{name} is not {expected}"), fix))
            }
            value => Ok(value),
        }
    }
}

fn is_url(text: &str) -> bool {
    let Ok(uri) = text.parse::<Uri>() else {
        return false;
    };
    // `Uri` passes over a port that is no number, and the request would then go to the default one.
    let host = uri.host().unwrap_or_default();
    let has_valid_port = uri.port().is_some() || uri.authority().is_some_and(|it| it == host);
    matches!(uri.scheme_str(), Some("http" | "https")) && !host.is_empty() && has_valid_port
}

fn is_name(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    !text.is_empty() && text.chars().all(is_plain)
}

#[test]
fn empty_variables_are_no_credentials() {
    let settings = Settings::read("art", |_| Some("\r".into())).unwrap();
    assert!(settings.source.is_none());
    assert_eq!(settings.url, "https://s3.us-east-1.amazonaws.com/art");
}
