//! The keys that sign requests: the user's own, or those of a role, which a service hands out.

use std::fs;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use percent_encoding::utf8_percent_encode;
use serde::Deserialize;
use ureq::http::Request;
use ureq::http::request::Builder;

use super::RESERVED;
use super::client::{Answer, Client};

/// AWS hands out a role's next keys at least five minutes before the last ones expire.
const REUSE: Duration = Duration::from_secs(4 * 60);

#[derive(Clone, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub(super) struct Keys {
    pub access_key_id: String,
    pub secret_access_key: String,
    pub token: Option<String>,
}

pub(super) enum Source {
    Keys(Keys),
    /// A token from CI or Kubernetes, which the security token service at `url` trades for keys.
    WebIdentity {
        url: String,
        token_file: String,
        role: String,
        session: String,
    },
    /// The role of an ECS task or an EKS pod.
    Container {
        url: String,
        token_file: Option<String>,
    },
    /// The role of an EC2 instance, from its metadata service.
    Instance {
        url: String,
    },
}

pub(super) struct Provider {
    source: Source,
    /// A failure is kept too, so that the threads that waited for it do not each ask again.
    last: Mutex<Option<(Instant, Result<Keys, String>)>>,
}

impl Provider {
    pub fn new(source: Source) -> Self {
        let last = Mutex::default();
        Self { source, last }
    }

    pub fn keys(&self, client: &Client) -> Result<Keys, String> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((fetched, keys)) = &*last
            && fetched.elapsed() < REUSE
        {
            return keys.clone();
        }
        let keys = fetch(&self.source, client);
        let keys = keys.map_err(|cause| format!("cannot get the role's keys: {cause}"));
        *last = Some((Instant::now(), keys.clone()));
        keys
    }
}

fn fetch(source: &Source, client: &Client) -> Result<Keys, String> {
    let ask = |request: Builder| client.send(request, Vec::new())?.successful();
    match source {
        Source::Keys(keys) => Ok(keys.clone()),
        Source::WebIdentity {
            url,
            token_file,
            role,
            session,
        } => {
            let token = read_token(token_file)?;
            let [token, role, session] =
                [&token, role, session].map(|value| utf8_percent_encode(value, RESERVED));
            let form = format!(
                "Action=AssumeRoleWithWebIdentity&Version=2011-06-15\
                 &RoleArn={role}&RoleSessionName={session}&WebIdentityToken={token}"
            );
            let request =
                Request::post(url).header("content-type", "application/x-www-form-urlencoded");
            let answer = client.send(request, form.into())?.successful()?;
            keys_in_xml(&answer).ok_or(NO_KEYS.into())
        }
        Source::Container { url, token_file } => {
            let mut request = Request::get(url);
            if let Some(file) = token_file {
                request = request.header("authorization", read_token(file)?);
            }
            keys_in_json(&ask(request)?)
        }
        Source::Instance { url } => {
            let request = Request::put(format!("{url}/latest/api/token"));
            let token = ask(request.header("x-aws-ec2-metadata-token-ttl-seconds", 600))?.text();
            let get = |role: &str| {
                let url = format!("{url}/latest/meta-data/iam/security-credentials/{role}");
                ask(Request::get(url).header("x-aws-ec2-metadata-token", &token))
            };
            let role = get("")?.text();
            keys_in_json(&get(&role)?)
        }
    }
}

/// A parser's own message could show a secret.
const NO_KEYS: &str = "the answer holds no keys";

fn keys_in_json(answer: &Answer) -> Result<Keys, String> {
    serde_json::from_slice(&answer.body).map_err(|_| NO_KEYS.into())
}

fn keys_in_xml(answer: &Answer) -> Option<Keys> {
    Some(Keys {
        access_key_id: answer.element("AccessKeyId")?,
        secret_access_key: answer.element("SecretAccessKey")?,
        token: answer.element("SessionToken"),
    })
}

fn read_token(file: &str) -> Result<String, String> {
    let text = fs::read_to_string(file).map_err(|cause| format!("{file}: {cause}"))?;
    Ok(text.trim().into())
}
