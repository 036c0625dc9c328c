//! The order of the layers, and the order in which the pack is sought.

use std::fs;
use std::io::{ErrorKind, Read};

use rpak_vfs::{Error, Layer, Outcome, Vfs};

use crate::scratch::{Scratch, names, text};

#[test]
fn each_layer_serves_once_those_above_lack_the_file() {
    let steps = [
        ("bin/game.rpak", Layer::Rpak),
        ("project/assets/a.txt", Layer::Project),
        ("project/.rpak/imported/a.txt", Layer::Project),
        ("bin/assets/a.txt", Layer::Exe),
        ("assets/a.txt", Layer::Cwd),
    ];
    let scratch = Scratch::new();
    scratch.pack(steps[0].0, &[("a.txt", steps[0].0)]);
    for (file, _) in &steps[1..] {
        scratch.write(file, file);
    }
    for (index, (file, layer)) in steps.into_iter().enumerate() {
        let vfs = scratch.project();
        assert_eq!(text(&vfs, "a.txt"), file);
        let resolution = vfs.resolve("./a.txt").unwrap();
        assert_eq!(resolution.layer, Some(layer));
        // The executable itself comes first.
        assert_eq!(resolution.tried.len(), index + 2);
        let last = resolution.tried.last().unwrap();
        assert_eq!(last.outcome, Outcome::Found);
        assert_eq!(last.place, scratch.path(file).to_str().unwrap());
        drop(vfs);
        fs::remove_file(scratch.path(file)).unwrap();
    }
    let vfs = scratch.project();
    assert_eq!(vfs.resolve("a.txt").unwrap().layer, None);
    let message = vfs.read("a.txt").unwrap_err().to_string();
    for (file, _) in steps {
        let place = scratch.path(file);
        assert!(message.contains(place.to_str().unwrap()), "{message}");
    }
}

#[test]
fn an_absolute_path_is_read_as_it_is() {
    let scratch = Scratch::new();
    let vfs = scratch.vfs();
    let file = scratch.write("elsewhere/a.txt", "absolute");
    let path = file.to_str().unwrap();
    assert_eq!(text(&vfs, path), "absolute");
    assert_eq!(vfs.resolve(path).unwrap().layer, Some(Layer::Absolute));
    fs::remove_file(&file).unwrap();
    assert!(matches!(vfs.read(path), Err(Error::NotFound(_))));
    assert!(matches!(vfs.read("../bin/game"), Err(Error::Path(_))));
}

#[test]
fn each_place_gives_the_pack_once_those_before_have_none() {
    const EXE: &str = "Game.app/Contents/MacOS/game.bin";
    const BESIDE: &str = "Game.app/Contents/MacOS/game.rpak";
    const BUNDLED: &str = "Game.app/Contents/Resources/game.rpak";
    let scratch = Scratch::new();
    scratch.pack("named.rpak", &[("a", "named")]);
    scratch.pack(BESIDE, &[("a", "beside")]);
    scratch.pack(BUNDLED, &[("a", "bundled")]);
    scratch.embed(EXE, &[("a", "embedded")]);
    scratch.write("assets/a", "loose");
    let served = |args: &[&str]| text(&scratch.builder().exe(EXE).args(args).build().unwrap(), "a");

    assert_eq!(served(&["--level", "3", "--rpak", "named.rpak"]), "named");
    assert_eq!(served(&["--rpak=named.rpak"]), "named");
    assert_eq!(served(&["--rpak=named.rpak", "--no-rpak"]), "loose");
    assert_eq!(served(&["--no-rpak"]), "loose");
    assert_eq!(served(&["--", "--no-rpak"]), "embedded");
    scratch.write(EXE, "#!/bin/sh\n");
    assert_eq!(served(&[]), "beside");
    fs::remove_file(scratch.path(BESIDE)).unwrap();
    assert_eq!(served(&[]), "bundled");
    fs::remove_file(scratch.path(BUNDLED)).unwrap();
    assert_eq!(served(&[]), "loose");
}

#[test]
fn the_last_pack_wins_and_listings_merge() {
    let scratch = Scratch::new();
    scratch.pack("1.rpak", &[("d/a", "1"), ("d/b", "1"), ("x/y", "1")]);
    scratch.pack("2.rpak", &[("d/b", "2"), ("x", "2")]);
    scratch.write("assets/d/a", "loose");
    scratch.write("assets/d/c/e", "loose");
    let builder = scratch.builder().pack("1.rpak").pack("2.rpak");
    let vfs = builder.build().unwrap();
    assert_eq!([text(&vfs, "d/a"), text(&vfs, "d/b")], ["1", "2"]);
    assert_eq!(names(&vfs, "d"), ["d/a", "d/b", "d/c/"]);
    assert_eq!(names(&vfs, ""), ["d/", "x"]);
    assert!(!vfs.is_dir("x").unwrap());
}

#[test]
fn a_pack_that_is_named_or_present_must_open() {
    let scratch = Scratch::new();
    let error = scratch.builder().pack("gone.rpak").build().unwrap_err();
    assert!(error.to_string().contains("gone.rpak"), "{error}");
    for args in [&["--rpak"][..], &["--rpak="], &["--rpak", "--windowed"]] {
        let result = scratch.builder().args(args).build();
        assert!(matches!(result, Err(Error::MissingPackPath)), "{args:?}");
    }
    let file = scratch.pack("bin/game.rpak", &[("a", "packed")]);
    let whole = fs::read(&file).unwrap();
    for bytes in [&whole[..whole.len() / 2], b"", b"not a pack"] {
        fs::write(&file, bytes).unwrap();
        let error = scratch.builder().build().unwrap_err();
        assert!(error.to_string().contains("game.rpak"), "{error}");
    }
}

#[test]
fn damage_never_falls_through() {
    let scratch = Scratch::new();
    scratch.write("assets/a.txt", "loose");
    let file = scratch.pack("bin/game.rpak", &[("a.txt", "packed")]);
    let whole = fs::read(&file).unwrap();
    let mut failed_reads = 0;
    for index in 0..whole.len() {
        let mut bytes = whole.clone();
        bytes[index] ^= 1;
        fs::write(&file, bytes).unwrap();
        let Ok(vfs) = scratch.builder().build() else {
            continue;
        };
        let Err(error) = vfs.read("a.txt") else {
            assert_eq!(text(&vfs, "a.txt"), "packed", "byte {index}");
            continue;
        };
        assert!(error.to_string().contains("corrupt"), "{index}: {error}");
        let streamed = (vfs.open("a.txt").map_err(Into::into))
            .and_then(|mut file| file.read_to_end(&mut Vec::new()));
        assert_eq!(streamed.unwrap_err().kind(), ErrorKind::InvalidData);
        failed_reads += 1;
    }
    assert!(failed_reads > 0);
}

#[test]
fn pack_only_serves_nothing_else() {
    let scratch = Scratch::new();
    let loose = scratch.write("assets/loose", "loose");
    let builder = scratch.builder().project(".").pack_only();
    let error = builder.clone().build().unwrap_err();
    assert!(error.to_string().contains("game.rpak"), "{error}");

    scratch.pack("bin/game.rpak", &[("a", "packed")]);
    let vfs = builder.clone().build().unwrap();
    assert_eq!(names(&vfs, ""), ["a"]);
    for path in ["loose", loose.to_str().unwrap()] {
        assert!(matches!(vfs.read(path), Err(Error::NotFound(_))), "{path}");
    }
    assert!(matches!(builder.no_packs().build(), Err(Error::NoPack(_))));
}

#[test]
fn a_clone_reads_from_another_thread() {
    let scratch = Scratch::new();
    scratch.write("assets/a", "loose");
    let vfs: Vfs = scratch.vfs().clone();
    let read = std::thread::scope(|scope| scope.spawn(|| text(&vfs, "a")).join());
    assert_eq!(read.unwrap(), "loose");
}
