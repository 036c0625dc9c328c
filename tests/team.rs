//! A team's cache, in a folder and in a real S3 server, and `rpak cache`.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::models::TRIANGLE;
use crate::programs::installed;
use crate::run::{Background, Run};
use crate::scratch::Scratch;

fn checkout() -> Scratch {
    let scratch = Scratch::with_demo(".");
    let cooking = if cfg!(feature = "textures") {
        "max_size = 8"
    } else {
        ""
    };
    scratch.set_config(format!("[[rpak.rule]]\nmatch = 'textures/**'\n{cooking}"));
    scratch
}

/// Sets keys, and points every address that a build could ask at one port of this machine.
pub fn use_loopback(command: &mut Command, port: u16) {
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().starts_with("AWS_") {
            command.env_remove(name);
        }
    }
    for name in [
        "AWS_ENDPOINT",
        "AWS_METADATA_ENDPOINT",
        "AWS_ENDPOINT_URL_STS",
        "HTTP_PROXY",
        "HTTPS_PROXY",
    ] {
        command.env(name, format!("http://127.0.0.1:{port}"));
    }
    command.envs([
        ("AWS_ACCESS_KEY_ID", "tester"),
        ("AWS_SECRET_ACCESS_KEY", "password"),
        ("NO_PROXY", "127.0.0.1"),
    ]);
}

/// Builds a fresh checkout, and gives its result and its pack.
fn build(cache: &str, flags: &str, port: u16) -> (Value, Option<Vec<u8>>) {
    let scratch = checkout();
    let mut command = scratch.command(&format!("build --json {flags}"));
    use_loopback(&mut command, port);
    let run = Run::of(command.env("RPAK_CACHE", cache)).exits(0);
    (run.json(), fs::read(scratch.path("game.rpak")).ok())
}

#[track_caller]
fn assert_shared(cache: &str, port: u16) {
    let (plain, pack) = build("", "", port);
    let whole = format!("{cache}/whole");
    assert_eq!(
        build(&whole, "--cache-read-only", port).0["converted"],
        plain["converted"]
    );
    assert_eq!(build(&whole, "", port).0["converted"], plain["converted"]);
    let (shards, mut converted) = (format!("{cache}/shards"), 0);
    for shard in 1..=3 {
        let (result, pack) = build(&shards, &format!("--shard {shard}/3"), port);
        converted += result["converted"].as_u64().unwrap();
        assert!(pack.is_none() && result["converted"] != plain["converted"]);
    }
    assert_eq!(plain["converted"], converted);
    for cache in [whole, shards] {
        let (result, again) = build(&cache, "--cache-read-only", port);
        assert_eq!(
            (&result["converted"], &result["warnings"]),
            (&0.into(), &plain["warnings"])
        );
        assert!(again == pack);
    }
}

#[test]
fn a_folder_serves_a_second_checkout_and_damage_costs_only_a_warning() {
    let folder = Scratch::new();
    assert_shared(folder.path("").to_str().unwrap(), 0);
    let (whole, pack) = (folder.path("whole"), build("", "", 0).1);
    for kind in ["blobs", "entries"] {
        // Each file gets another's bytes, which are sound in themselves.
        let files = folder.tree(whole.join(kind)).into_iter();
        let files = Vec::from_iter(files.filter_map(|it| Some((it.0, it.1?))));
        for ((name, _), (_, bytes)) in files.iter().zip(files.iter().cycle().skip(1)) {
            fs::write(whole.join(kind).join(name), bytes).unwrap();
        }
        let (result, again) = build(whole.to_str().unwrap(), "--deny-warnings", 0);
        assert!(result["warnings"][0].as_str().unwrap().contains("damaged") && again == pack);
        assert_eq!(build(whole.to_str().unwrap(), "", 0).0["converted"], 0);
    }
}

#[test]
fn what_was_converted_before_the_cache_was_named_is_shared_too() {
    let (first, second) = (checkout(), checkout());
    first.ok("build");
    first.ok("build --cache team");
    fs::rename(first.path("team"), second.path("team")).unwrap();
    assert_eq!(second.json("build --cache team")["converted"], 0);
}

#[test]
#[cfg(feature = "s3")]
fn a_bucket_serves_a_second_checkout_and_a_dead_one_costs_only_a_warning() {
    if !installed("minio") {
        return;
    }
    let (data, listen) = (Scratch::new(), || TcpListener::bind("127.0.0.1:0").unwrap());
    fs::create_dir(data.path("art")).unwrap();
    let port = listen().local_addr().unwrap().port();
    let mut minio = Command::new("minio");
    minio
        .args(["server", "--address", &format!("127.0.0.1:{port}")])
        .arg(data.path(""));
    minio.envs([
        ("MINIO_ROOT_USER", "tester"),
        ("MINIO_ROOT_PASSWORD", "password"),
    ]);
    minio
        .envs([("MINIO_UPDATE", "off"), ("MINIO_BROWSER", "off")])
        .env("HOME", data.path(""));
    let server = Background::silent(&mut minio);
    let start = Instant::now();
    while TcpStream::connect(("127.0.0.1", port)).is_err()
        || build("s3://art/ready", "", port).0["warnings"][0].is_string()
    {
        assert!(
            start.elapsed() < Duration::from_secs(120),
            "MinIO did not start"
        );
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_shared("s3://art/a game+é", port);

    let pack = build("", "", 0).1;
    let assert_warns = |url, port, words| {
        let (result, again) = build(url, "", port);
        assert!(
            result["warnings"][0].as_str().unwrap().contains(words) && again == pack,
            "{result}"
        );
    };
    assert_warns("s3://absent", port, "NoSuchBucket");
    drop(server);
    assert_warns("s3://art", port, "cannot be read");
    let silent = listen();
    assert_warns("s3://art", silent.local_addr().unwrap().port(), "no answer");
}

#[test]
fn trimming_keeps_what_was_used_last() {
    let scratch = checkout();
    assert_eq!(scratch.json("cache")["bytes"], 0);
    scratch.ok("build");
    let size = scratch.json("cache")["bytes"].as_u64().unwrap();
    scratch.write("assets/old.obj", TRIANGLE);
    scratch.ok("build");
    scratch.remove("assets/old.obj");
    for name in scratch.files(".rpak/cache/entries") {
        scratch.set_modified(format!(".rpak/cache/entries/{name}"), std::time::UNIX_EPOCH);
    }
    scratch.ok("build");
    assert_eq!(scratch.json(&format!("cache --trim {size}"))["bytes"], size);
    assert_eq!(scratch.json("build")["converted"], 0);
    assert_eq!(scratch.json("cache --trim 0")["bytes"], 0);
    assert_ne!(scratch.json("build")["converted"], 0);
}

#[test]
fn a_cache_folder_among_the_assets_does_not_ship() {
    for (manifest, flag) in [("[rpak.cache]\nurl = 'team'", ""), ("", "--cache team")] {
        let scratch = Scratch::with(&[("project.toml", manifest), ("a.obj", TRIANGLE)]);
        for _ in 0..2 {
            scratch.ok(&format!("build {flag}"));
            assert_eq!(scratch.listed("game.rpak"), ["a.glb", "project.toml"]);
        }
        assert!(scratch.path("team/blobs").is_dir());
    }
}
