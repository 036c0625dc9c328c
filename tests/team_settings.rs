//! Mistakes in a bucket's settings and permissions, against a small server on loopback.
#![cfg(feature = "s3")]

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use crate::models::TRIANGLE;
use crate::run::{Run, assert_has};
use crate::scratch::Scratch;
use crate::team::use_loopback;

const NO_KEYS: [(&str, &str); 2] = [("AWS_ACCESS_KEY_ID", ""), ("AWS_SECRET_ACCESS_KEY", "")];
const ROLE: &str = r#"{"AccessKeyId": "role-key", "SecretAccessKey": "s", "Token": "t", "Expiration": "2999-01-01T00:00:00Z"}"#;
const WEB_ROLE: &str = r#"<Response xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><Credentials>
<AccessKeyId>web-key</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>
</Credentials></Response>"#;

/// A bucket that does not allow `s3:ListBucket`, and the services that hand out a role's keys.
#[derive(Default)]
struct Bucket {
    objects: HashMap<String, Vec<u8>>,
    /// The code with which every read is refused.
    refusal: Option<&'static str>,
    /// How many requests are still to be told to slow down.
    busy_for: u32,
    /// The headers of all requests, and the forms that were posted.
    heard: String,
}

impl Bucket {
    fn answer(&mut self, mut stream: &TcpStream) -> io::Result<()> {
        let (mut reader, mut head) = (BufReader::new(stream), String::new());
        while reader.read_line(&mut head)? > 2 {}
        let length = head
            .lines()
            .find_map(|it| it.strip_prefix("content-length: "));
        let mut sent = vec![0; length.map_or(0, |it| it.parse().unwrap())];
        reader.read_exact(&mut sent)?;
        self.heard += &head;
        let mut words = head.split(' ');
        let (method, path) = (words.next().unwrap(), words.next().unwrap_or_default());
        let (status, body) = if self.busy_for > 0 {
            self.busy_for -= 1;
            (503, Vec::new())
        } else if method == "POST" {
            self.heard += &String::from_utf8_lossy(&sent);
            (200, WEB_ROLE.into())
        } else if path.ends_with("/security-credentials/role") {
            (200, ROLE.into())
        } else if path.starts_with("/latest/") {
            (200, "role".into())
        } else if method == "PUT" {
            self.objects.insert(path.into(), sent);
            (200, Vec::new())
        } else if let (Some(object), None) = (self.objects.get(path), self.refusal) {
            (200, object.clone())
        } else {
            let code = self.refusal.unwrap_or("AccessDenied");
            (403, format!("<Error><Code>{code}</Code></Error>").into())
        };
        let length = body.len();
        write!(
            stream,
            "HTTP/1.1 {status} -\r\netag: \"1\"\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n"
        )?;
        stream.write_all(if method == "HEAD" { &[] } else { &body })
    }
}

struct Server {
    port: u16,
    bucket: Arc<Mutex<Bucket>>,
}

impl Server {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let bucket = Arc::<Mutex<Bucket>>::default();
        let shared = bucket.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                _ = shared.lock().unwrap().answer(&stream);
            }
        });
        Self { port, bucket }
    }

    /// Builds a fresh project of one model. Gives how many were converted, and the warnings.
    #[track_caller]
    fn build(&self, variables: &[(&str, &str)]) -> (u64, String) {
        let scratch = Scratch::with(&[("a.obj", TRIANGLE)]);
        let mut command = scratch.command("build --json --deny-warnings");
        use_loopback(&mut command, self.port);
        command.env("RPAK_CACHE", "s3://art/game");
        command.envs(variables.iter().copied());
        let result = Run::of(&mut command).exits(0).json();
        assert_eq!(scratch.listed("game.rpak"), ["a.glb"]);
        (
            result["converted"].as_u64().unwrap(),
            result["warnings"].to_string(),
        )
    }
}

#[test]
fn a_mistake_costs_a_warning_that_names_it_and_sends_nothing() {
    let server = Server::start();
    let bare = format!("127.0.0.1:{}", server.port);
    let (url, spaced) = (format!("http://{bare}"), format!("http://{bare}/a b"));
    let check = |variables: &[(&str, &str)], words: &str| {
        let (converted, warnings) = server.build(variables);
        assert!(converted == 1 && warnings.contains(words), "{warnings}");
        assert!(!warnings.contains("sesame"), "{warnings}");
    };
    for (name, value) in [
        ("AWS_ENDPOINT", &*bare),
        ("AWS_ENDPOINT", &spaced),
        ("AWS_ENDPOINT", "http://127.0.0.1:99999"),
        ("AWS_ENDPOINT_URL_S3", &bare),
        ("AWS_METADATA_ENDPOINT", &bare),
        ("AWS_ACCESS_KEY_ID", "sesame\r"),
        ("AWS_ACCESS_KEY_ID", ""),
        ("AWS_SECRET_ACCESS_KEY", "sesame\r"),
        ("AWS_SECRET_ACCESS_KEY", ""),
        ("AWS_SESSION_TOKEN", "open\nsesame"),
        ("AWS_REGION", "eu west"),
    ] {
        check(&[(name, value)], name);
    }
    for cache in ["s3://", "s3://my art", "s4://art"] {
        check(&[("RPAK_CACHE", cache)], "s3://BUCKET/PREFIX");
    }
    for (half, missing) in [
        (("AWS_WEB_IDENTITY_TOKEN_FILE", "token"), "AWS_ROLE_ARN"),
        (
            ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &*url),
            "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
        ),
    ] {
        check(&[half, NO_KEYS[0], NO_KEYS[1]], missing);
    }
    assert_eq!(server.bucket.lock().unwrap().heard, "");
}

#[test]
fn empty_variables_are_unset_and_a_profile_is_named() {
    let server = Server::start();
    let empty = [
        "AWS_ACCESS_KEY_ID",
        "AWS_SECRET_ACCESS_KEY",
        "AWS_SESSION_TOKEN",
        "AWS_REGION",
        "AWS_PROFILE",
    ];
    assert_eq!(
        server.build(&empty.map(|name| (name, ""))),
        (1, "[]".into())
    );
    let heard = server.bucket.lock().unwrap().heard.clone();
    assert_has(&heard, &["Credential=role-key/"]);
    let (converted, warnings) = server.build(&[("AWS_PROFILE", "studio")]);
    assert!(
        converted == 0 && warnings.contains("AWS_PROFILE"),
        "{warnings}"
    );
}

#[test]
fn a_token_file_is_traded_for_the_keys_of_a_role() {
    let (server, secrets) = (Server::start(), Scratch::with(&[("token", "a+b\n")]));
    let file = secrets.path("token");
    let file = file.to_str().unwrap();
    let url = format!("http://127.0.0.1:{}/security-credentials/role", server.port);
    let web_identity = [
        ("AWS_WEB_IDENTITY_TOKEN_FILE", file),
        ("AWS_ROLE_ARN", "arn:art"),
    ];
    let container = [
        ("AWS_CONTAINER_CREDENTIALS_FULL_URI", &*url),
        ("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", file),
    ];
    for (variables, token, key) in [
        (
            web_identity,
            "WebIdentityToken=a%2Bb",
            "Credential=web-key/",
        ),
        (container, "authorization: a+b\r", "Credential=role-key/"),
    ] {
        assert_eq!(server.build(&[NO_KEYS, variables].concat()).1, "[]");
        let heard = std::mem::take(&mut server.bucket.lock().unwrap().heard);
        assert_eq!(heard.matches(token).count(), 1, "{heard}");
        assert!(heard.contains(key), "{heard}");
        assert!(heard.contains("x-amz-security-token: t\r"), "{heard}");
    }
}

#[test]
fn a_busy_server_is_asked_twice_more() {
    let server = Server::start();
    server.bucket.lock().unwrap().busy_for = 2;
    assert_eq!(server.build(&[]), (1, "[]".into()));
    server.bucket.lock().unwrap().busy_for = 3;
    let (converted, warnings) = server.build(&[]);
    assert!(converted == 1 && warnings.contains("503"), "{warnings}");
}

#[test]
#[cfg(target_os = "linux")]
fn only_https_needs_certificates() {
    let (server, store) = (Server::start(), Scratch::with(&[("none.pem", "")]));
    let (file, folder) = (store.path("none.pem"), store.path(""));
    let mut variables = vec![
        ("SSL_CERT_FILE", file.to_str().unwrap()),
        ("SSL_CERT_DIR", folder.to_str().unwrap()),
    ];
    assert_eq!(server.build(&variables), (1, "[]".into()));
    let secure = format!("https://127.0.0.1:{}", server.port);
    variables.push(("AWS_ENDPOINT", &secure));
    let (_, warnings) = server.build(&variables);
    assert!(warnings.contains("CA certificates"), "{warnings}");
}

#[test]
fn a_denied_read_is_a_miss_and_warns_only_if_all_are_denied() {
    let server = Server::start();
    assert_eq!(server.build(&[]), (1, "[]".into()));
    assert_eq!(server.build(&[]), (0, "[]".into()));
    for (code, words) in [
        ("AccessDenied", "s3:GetObject"),
        ("InvalidAccessKeyId", "InvalidAccessKeyId"),
    ] {
        server.bucket.lock().unwrap().refusal = Some(code);
        let (converted, warnings) = server.build(&[]);
        assert!(converted == 1 && warnings.contains(words), "{warnings}");
    }
}
