//! Reads and seeks through Bevy's `Reader`.

use std::io::{Cursor, ErrorKind, Read, Seek, SeekFrom};

use bevy_asset::io::Reader;
use futures_lite::future::{block_on, poll_once};
use futures_lite::{AsyncReadExt, AsyncSeekExt};

use crate::game::{Scratch, app, loose_and_packed, open, server};

/// Several frames that compress, with no two places alike.
fn track() -> Vec<u8> {
    (0..250_000u32)
        .flat_map(|n| (n / 2).to_be_bytes())
        .collect()
}

#[test]
fn seeks_and_reads_match_a_cursor() {
    let track = track();
    let size = track.len() as i64;
    loose_and_packed(&[("track", &track[..]), ("empty", b"")], |app| {
        let server = &server(app);
        let mut rng = fastrand::Rng::with_seed(1);
        let mut model = Cursor::new(&track);
        let mut stream = open(server, "track");
        let stream = stream.seekable().unwrap();
        for step in 0..200 {
            let delta = rng.i64(-size - 9..size + 9);
            let start = SeekFrom::Start(delta.unsigned_abs());
            let to = [start, SeekFrom::Current(delta / 8), SeekFrom::End(delta)][step % 3];
            assert_eq!(block_on(stream.seek(to)).ok(), model.seek(to).ok());

            let (mut got, mut expected) = (vec![7], vec![7]);
            if step % 10 == 0 {
                let count = block_on(Reader::read_to_end(stream, &mut got)).unwrap();
                assert_eq!(count, model.read_to_end(&mut expected).unwrap());
            } else {
                let limit = rng.u64(..100_000);
                block_on((&mut *stream).take(limit).read_to_end(&mut got)).unwrap();
                let mut part = model.by_ref().take(limit);
                part.read_to_end(&mut expected).unwrap();
            }
            assert!(got == expected, "step {step}");
        }
        assert_eq!(block_on(open(server, "empty").read(&mut [0])).unwrap(), 0);
    });
}

#[test]
fn an_abandoned_read_leaves_the_stream_sound() {
    let track = track();
    loose_and_packed(&[("track", &track)], |app| {
        let server = &server(app);
        let mut stream = open(server, "track");
        let stream = stream.seekable().unwrap();
        let mut bytes = [0; 8];
        block_on(poll_once(stream.read(&mut bytes)));
        block_on(stream.seek(SeekFrom::Start(900_000))).unwrap();
        block_on(stream.read_exact(&mut bytes)).unwrap();
        assert_eq!(bytes, track[900_000..][..8]);
    });
}

/// With a middle frame damaged, reaching the end shows that a seek skips what lies between.
#[test]
fn a_seek_reads_only_its_frame_and_damage_is_an_error() {
    let (track, scratch) = (track(), Scratch::new());
    let settings = scratch.pack("game.rpak", &[("track", &track)]);
    let file = scratch.path("game.rpak");
    let mut bytes = std::fs::read(&file).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    std::fs::write(&file, bytes).unwrap();

    let app = app(settings);
    let server = server(&app);
    let mut stream = open(&server, "track");
    let stream = stream.seekable().unwrap();
    let error = block_on(Reader::read_to_end(stream, &mut Vec::new())).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::InvalidData);
    assert!(error.to_string().contains("corrupt"), "{error}");

    let mut end = [0; 8];
    block_on(stream.seek(SeekFrom::End(-8))).unwrap();
    block_on(stream.read_exact(&mut end)).unwrap();
    assert!(track.ends_with(&end));
}
