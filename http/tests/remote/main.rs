//! Packs from a host on loopback.

mod host;

use std::fs;
use std::time::Duration;

use host::{Fault, Host};
use rpak_archive::{Error, Opener, Pack, PackWriter, Part, Secret, SigningKey};
use rpak_http::Client;

const LARGE: usize = 2_000_000;

fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// 3,000 small files, and a large one among them.
fn writer(seed: u64) -> PackWriter {
    let mut writer = PackWriter::new();
    for number in 0..3000 {
        writer.add_bytes(
            format!("{number:04}.bin").parse().unwrap(),
            noise(number, 300),
        );
    }
    writer.add_bytes("1500/large".parse().unwrap(), noise(9999, LARGE));
    writer.add_bytes(
        "0700/texture".parse().unwrap(),
        noise(seed, 40_000 + seed as usize),
    );
    writer
}

fn output<T>(write: impl FnOnce(&std::path::Path) -> Result<T, Error>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("p")).unwrap();
    fs::read(folder.path().join("p")).unwrap()
}

fn packed(seed: u64) -> Vec<u8> {
    output(|file| writer(seed).write(file))
}

/// A host with one pack, and the URL of that.
fn hosted() -> (Host, String) {
    let host = Host::new();
    let url = host.put("game.rpak", packed(1));
    (host, url)
}

fn open(url: &str) -> Result<Pack, Error> {
    let mut client = Client::default();
    client.timeout = Duration::from_secs(2);
    client.open(&Opener::default(), url)
}

fn read(pack: &Pack, path: &str) -> Result<Vec<u8>, Error> {
    let entry = pack.entry(&path.parse().unwrap())?;
    Ok(entry.unwrap().read()?.into_vec())
}

#[test]
fn one_file_takes_few_requests_and_little_else_and_a_pass_over_all_merges_them() {
    let (host, url) = hosted();
    let len = packed(1).len();
    assert!(read(&open(&url).unwrap(), "1500/large").unwrap() == noise(9999, LARGE));
    let (requests, bytes) = host.traffic();
    assert!(
        requests <= 5 && bytes < LARGE + 20_000,
        "{requests} for {bytes}"
    );

    open(&url).unwrap().require_sound().unwrap();
    let (requests, bytes) = host.traffic();
    assert!(
        requests < 100 && bytes == len,
        "{requests} for {bytes} of {len}"
    );
}

#[test]
fn a_host_that_compresses_only_when_it_may_serves_plain_ranges() {
    let (host, url) = hosted();
    host.state().always = Some(Fault::RangesOfGzipIfAccepted);
    assert!(read(&open(&url).unwrap(), "0007.bin").unwrap() == noise(7, 300));
    assert!(host.traffic().1 < 100_000);
    assert!(host.state().log.iter().all(|it| it.1 == 206));
}

#[test]
fn a_host_without_usable_ranges_is_downloaded_from_once() {
    let (host, url) = hosted();
    let pack = packed(1);
    for fault in [
        Fault::NoRanges,
        Fault::NoContentRange,
        Fault::Gzip,
        Fault::GzipEachRange,
        Fault::RangesOfGzip(1),
    ] {
        host.state().always = Some(fault);
        open(&url).unwrap().require_sound().unwrap();
        let (requests, bytes) = host.traffic();
        assert!(
            requests <= 2 && bytes < pack.len() * 11 / 10,
            "{fault:?}: {requests} for {bytes}"
        );
    }
}

#[test]
fn a_read_gets_past_each_passing_fault() {
    use Fault::*;

    let (host, url) = hosted();
    for faults in [
        &[Redirect][..],
        &[Status(429), Status(503), Status(500)],
        &[Dropped; 9],
        &[Stalled],
        &[Flipped],
        &[NoRanges],
    ] {
        let entry = open(&url).unwrap().entry(&"1500/large".parse().unwrap());
        host.state().once.extend(faults);
        assert!(
            *entry.unwrap().unwrap().read().unwrap() == noise(9999, LARGE),
            "{faults:?}"
        );
        assert!(host.state().once.is_empty());
    }
}

#[test]
fn a_lasting_fault_is_an_error_that_names_it_and_is_never_an_absent_file() {
    let (host, url) = hosted();
    let pack = packed(1);
    let fails = |change: &dyn Fn(), words: &str| {
        host.state().always = None;
        host.put("game.rpak", pack.clone());
        let opened = open(&format!("{url}?token=hush")).unwrap();
        change();
        let error = read(&opened, "1500/large").map(drop).expect_err(words);
        let text = error.to_string();
        assert!(
            text.contains(words) && text.contains(&url) && !text.contains("hush"),
            "{text}"
        );
        assert_ne!(
            std::io::Error::from(error).kind(),
            std::io::ErrorKind::NotFound
        );
    };
    fails(&|| host.state().always = Some(Fault::Status(503)), "503");
    fails(
        &|| host.state().files.get_mut("/game.rpak").unwrap()[pack.len() / 2] ^= 1,
        "corrupt",
    );
    fails(&|| host.state().files.clear(), "no longer serves");
    fails(&|| host.state().always = Some(Fault::Replaced), "replaced");
    // Its texture is larger by enough to move the file that is read.
    fails(&|| _ = host.put("game.rpak", packed(30_000)), "replaced");
    let absent = open(&format!("{url}s")).unwrap_err().to_string();
    assert!(absent.contains("check the address"), "{absent}");
}

#[test]
fn a_pinned_address_takes_only_its_own_pack() {
    let (host, url) = hosted();
    let pinned = format!("{url}#{}", open(&url).unwrap().root_hash().unwrap());
    assert!(open(&pinned).is_ok());
    host.put("game.rpak", packed(2));
    let error = open(&pinned).unwrap_err();
    assert!(error.to_string().contains("not trusted"));
}

#[test]
fn signed_encrypted_split_and_patched_packs_work() {
    let (host, folder) = (Host::new(), tempfile::tempdir().unwrap());
    let secret: Secret = "07".repeat(32).parse().unwrap();
    let key: SigningKey = format!("rpak-private-signing-key-1 {}", "09".repeat(32))
        .parse()
        .unwrap();
    let (file, mut opener) = (folder.path().join("game.rpak"), Opener::default());
    opener.secrets.push(secret.clone());
    let part = Part::new("big");
    let part_of = |path: &rpak_archive::AssetPath| (path.as_str() == "1500/large").then_some(&part);
    writer(1)
        .encrypt(&secret)
        .write_split(&file, part_of, None)
        .unwrap();
    opener.open(&file).unwrap().sign(&key, &file).unwrap();
    opener.trusted.push(key.public());

    let url = host.put("game.rpak", fs::read(&file).unwrap());
    let open_with_keys = || Client::default().open(&opener, &url);
    let missing = open_with_keys().unwrap_err().to_string();
    assert!(
        missing.contains("game.big.rpak") && missing.contains("missing"),
        "{missing}"
    );
    host.put(
        "game.big.rpak",
        fs::read(file.with_extension("big.rpak")).unwrap(),
    );
    let pack = open_with_keys().unwrap();
    assert!(read(&pack, "1500/large").unwrap() == noise(9999, LARGE));

    let [old, new] =
        [1, 2].map(|seed| open(&host.put(&format!("{seed}.rpak"), packed(seed))).unwrap());
    let patch = host.put(
        "patch.rpak",
        output(|file| rpak_archive::patch(&old, &new, file)),
    );
    let (_, patched) = open(&patch).unwrap().over(&[old]).unwrap();
    assert!(read(&patched, "0700/texture").unwrap() == noise(2, 40_002));
}

#[test]
fn the_cache_saves_a_second_visit_and_all_that_an_update_left_alone_within_its_size() {
    let (host, folder) = (Host::new(), tempfile::tempdir().unwrap());
    let mut client = Client::default();
    client.cache = Some(folder.path().into());
    let visit = |client: &Client, seed: u64| {
        let url = host.put("game.rpak", packed(seed));
        let pack = client.open(&Opener::default(), &url).unwrap();
        assert!(read(&pack, "1500/large").unwrap() == noise(9999, LARGE));
        assert!(read(&pack, "0700/texture").unwrap() == noise(seed, 40_000 + seed as usize));
        host.traffic().1
    };
    let pieces = || {
        folder
            .path()
            .read_dir()
            .unwrap()
            .map(|it| it.unwrap().path())
    };
    assert!(visit(&client, 1) > LARGE);
    assert_eq!(visit(&client, 1), 160);
    assert!((40_000..60_000).contains(&visit(&client, 2)));

    for piece in pieces() {
        let len = piece.metadata().unwrap().len() as usize;
        fs::write(piece, vec![0; len]).unwrap();
    }
    assert!(visit(&client, 2) > LARGE);
    assert_eq!(visit(&client, 2), 160);

    fs::write(folder.path().join("notes.txt"), "").unwrap();
    client.cache_size = 1_100_000;
    visit(&client, 2);
    let size: u64 = pieces().map(|it| it.metadata().unwrap().len()).sum();
    assert!((1..=client.cache_size).contains(&size), "{size}");
    client.cache = Some(folder.path().join("notes.txt").canonicalize().unwrap());
    assert!(visit(&client, 2) > LARGE);
}
