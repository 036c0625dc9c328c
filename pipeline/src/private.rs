//! Knows private keys and credentials, which no player should get.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rpak_archive::{AssetPath, Message};
use rpak_registry::Kind;

/// Keys and settings are small, so a larger file is judged by its name alone.
const LARGEST: u64 = 64 << 10;

const KEY: &str = "a private key";
const KEYSTORE: &str = "a keystore";
const CREDENTIALS: &str = "credentials";

#[rustfmt::skip]
const NAMES: [(&str, &str); 13] = [
    ("id_dsa", KEY), ("id_ecdsa", KEY), ("id_ed25519", KEY), ("id_rsa", KEY),
    ("butler_creds", CREDENTIALS), ("credentials", CREDENTIALS), ("credentials.json", CREDENTIALS),
    ("credentials.toml", CREDENTIALS), ("key.properties", CREDENTIALS), ("keystore.properties", CREDENTIALS),
    ("_netrc", CREDENTIALS), (".netrc", CREDENTIALS), (".git-credentials", CREDENTIALS),
];
const KEYSTORES: [&str; 7] = ["bks", "jks", "kdbx", "keychain", "keystore", "p12", "pfx"];

/// The files that most often hold keys. They are opened at every build, and others only when they are new.
#[rustfmt::skip]
const OPENED: [&str; 22] = [
    "asc", "backup", "cfg", "conf", "crt", "der", "env", "ini", "json", "key", "old", "p8", "pem", "pk8", "ppk", "priv",
    "private", "properties", "toml", "txt", "yaml", "yml",
];

/// In lower case and without `_`. Each ends the name of a setting that only a credentials file has.
const SETTINGS: [&str; 4] = [
    "butlerapikey",
    "clientsecret",
    "secretaccesskey",
    "storepassword",
];

/// What the file at `place`, which would ship as `path`, holds that is private.
pub fn in_file(path: &AssetPath, place: &Path, size: u64) -> Option<&'static str> {
    holds(path, || File::open(place).ok().filter(|_| size <= LARGEST))
}

/// Whether an unchanged file of this name is worth another look.
pub(crate) fn is_likely(path: &AssetPath) -> bool {
    holds(path, || None::<File>).is_some()
        || path.extension().is_none()
        || path.has_extension(&OPENED)
}

/// As [`in_file`], for a file that `open` gives.
pub fn holds<R: Read>(path: &AssetPath, open: impl FnOnce() -> Option<R>) -> Option<&'static str> {
    let name = path.file_name().to_lowercase();
    if let Some((_, what)) = NAMES.iter().find(|(known, _)| *known == name) {
        return Some(what);
    }
    if path.has_extension(&KEYSTORES) {
        return Some(KEYSTORE);
    }
    if ![Kind::Other, Kind::Scene, Kind::Script].contains(&Kind::of(path)) {
        return None;
    }
    let mut bytes = Vec::new();
    open()?.take(LARGEST).read_to_end(&mut bytes).ok()?;
    if bytes.starts_with(b"\xfe\xed\xfe\xed") {
        return Some(KEYSTORE);
    }
    // All that is looked for is ASCII, and most of these files are binary, which this encoding reads fastest.
    let text = encoding_rs::WINDOWS_1252.decode(&bytes).0;
    let text = text.to_ascii_lowercase();
    if is_der_key(&bytes) || is_text_key(&text) {
        return Some(KEY);
    }
    // `sky.env.ron` is a game's own data, and `prod.env.local` is not.
    let is_env = name.split('.').skip(1).any(|part| part == "env")
        && !path.has_extension(&["json", "ron", "toml", "xml", "yaml", "yml"]);
    // A script's variable may have such a name.
    let is_settings = Kind::of(path) != Kind::Script && sets_secret(&text);
    (is_settings || is_env && text.lines().any(sets_variable)).then_some(CREDENTIALS)
}

/// The text of an error about such a file.
pub fn refusal(what: &str) -> Message {
    Message::new(
        format!("it holds {what}, which players must not get"),
        "move it away or exclude it, \
        or allow `private-file` for it if it is meant to be public",
    )
}

fn is_text_key(text: &str) -> bool {
    // Code that reads keys has the first line too, but no lines after it.
    let blocks = text.split("-----begin ").skip(1);
    let mut blocks = blocks.filter_map(|it| it.split_once("-----"));
    blocks
        .any(|(label, rest)| label.contains("private key") && rest.starts_with(['\r', '\n', '\\']))
        || text.starts_with("putty-user-key-file-")
        || text.contains("age-secret-key-1")
}

/// PKCS #1, PKCS #8 and SEC 1 keys are a sequence that fills the file and starts with the version 0 or 1.
/// So is PKCS #12, which is what `keytool` writes, with the version 3.
fn is_der_key(bytes: &[u8]) -> bool {
    let (len, content) = match bytes {
        [0x30, 0x82, high, low, rest @ ..] => {
            (usize::from(u16::from_be_bytes([*high, *low])), rest)
        }
        [0x30, 0x81, len, rest @ ..] | [0x30, len @ ..=0x7f, rest @ ..] => {
            (usize::from(*len), rest)
        }
        _ => return false,
    };
    len == content.len() && matches!(content, [0x02, 0x01, 0 | 1 | 3, ..])
}

/// `NAME=value`, as an environment file has it.
fn sets_variable(line: &str) -> bool {
    let line = line.trim().trim_start_matches("export ");
    line.split_once('=').is_some_and(|(name, value)| {
        let name = name.trim_end();
        let is_plain = |it: char| it.is_ascii_alphanumeric() || it == '_';
        name.chars().all(is_plain) && !name.is_empty() && !value.is_empty()
    })
}

fn sets_secret(text: &str) -> bool {
    let text = text.replace('_', "");
    let is_filler = |it: char| it.is_whitespace() || it == '"' || it == '\'';
    let has_value = |rest: &str| {
        let value = rest.trim_start_matches(is_filler).strip_prefix(['=', ':']);
        let value = value.unwrap_or_default().trim_start();
        let value = value.strip_prefix(['"', '\'']).unwrap_or(value);
        let value = value.split(['"', '\'', ',', '\r', '\n']).next();
        let value = value.unwrap_or_default().trim_end();
        // A label in a translation has spaces, and a template has none of the value yet.
        !value.contains([' ', '$', '<']) && !["", "none", "null"].contains(&value)
    };
    let mut settings = SETTINGS.iter();
    settings.any(|name| text.split(name).skip(1).any(has_value))
        || text.contains("access key id,secret access key")
}

#[test]
fn keys_and_credentials_are_told_from_a_games_data() {
    let folder = tempfile::tempdir().unwrap();
    let pem = "-----BEGIN EC PRIVATE KEY-----\nAAAA\n-----END EC PRIVATE KEY-----\n";
    let utf16 = pem.bytes().flat_map(|it| [it, 0]);
    let utf16 = Vec::from_iter([0xff, 0xfe].into_iter().chain(utf16));
    let account = br#"{"private_key": "-----BEGIN PRIVATE KEY-----\nAA"}"#;
    let keys: &[(&str, &[u8])] = &[
        ("api.example.com", pem.as_bytes()),
        ("server.pem", pem.as_bytes()),
        ("notes.txt", &utf16),
        ("account.json", account),
        ("upload.pk8", b"\x30\x05\x02\x01\x00\x05\x00"),
        ("a/ID_RSA", b""),
    ];
    let keystores: &[(&str, &[u8])] = &[
        ("release.KeyStore", b""),
        ("upload", b"\xfe\xed\xfe\xed\0\0\0\x02"),
    ];
    let credentials: &[(&str, &[u8])] = &[
        ("oauth.ron", b"(client_secret:\n  \"_a1\")"),
        ("ci.csv", b"Access key ID,Secret access key\nA,B"),
        ("gradle.properties", b"RELEASE_STORE_PASSWORD=abc"),
        ("prod.env", b"# Ours\nexport TOKEN=abc\n"),
        ("aws.ini", b"[default]\naws_secret_access_key = abc"),
        ("oauth.json", br#"{"client_secret":"abc"}"#),
    ];
    let harmless: &[(&str, &[u8])] = &[
        ("en.json", br#"{"storePassword": "Enter a password"}"#),
        ("pem.js", b"if (it == '-----BEGIN PRIVATE KEY-----') {}"),
        ("oauth.json", br#"{"client_secret": ""}"#),
        ("roots.pem", b"-----BEGIN CERTIFICATE-----\nAAAA"),
        ("gold.key", b"(opens: \"door\")"),
        (
            "sky.env",
            b"\x86\x16\x87\x96\xf6\xd6\x96\x36{\"version\":2}",
        ),
        ("cave.env.toml", b"fog = 3"),
        ("secrets.json", br#"{"level": 9, "password": "swordfish"}"#),
    ];
    let place = folder.path().join("file");
    for (cases, expected) in [
        (keys, Some(KEY)),
        (keystores, Some(KEYSTORE)),
        (credentials, Some(CREDENTIALS)),
        (harmless, None),
    ] {
        for (name, bytes) in cases {
            std::fs::write(&place, bytes).unwrap();
            let found = in_file(&name.parse().unwrap(), &place, bytes.len() as u64);
            assert_eq!(found, expected, "{name}");
        }
    }
}
