//! Whole loads through `AssetServer`, with a loader that has settings and labels.

use bevy_app::App;
use bevy_asset::{Handle, LoadedFolder};
use bevy_reflect::TypePath;
use bevy_rpak::vfs::VfsBuilder;

use crate::game::{Note, NoteLoader, Scratch, app, loose_and_packed, note, server, wait};

/// Each note under the folder, as `path=text`.
fn folder(app: &mut App, path: &'static str) -> Vec<String> {
    let handle: Handle<LoadedFolder> = server(app).load_folder(path);
    let handles = wait(app, &handle).unwrap().handles.clone();
    let notes = handles.into_iter().map(|handle| {
        let handle = handle.typed::<Note>();
        let text = &wait(app, &handle).unwrap().0;
        format!("{}={text}", handle.path().unwrap())
    });
    notes.collect()
}

/// Packs `packed`, and writes `loose` into the project in the same folder.
fn layers(scratch: &Scratch, packed: &[(&str, &[u8])], loose: &[(&str, &[u8])]) -> VfsBuilder {
    for (path, bytes) in loose {
        scratch.write(path, bytes);
    }
    scratch.pack("game.rpak", packed)
}

#[test]
fn a_meta_file_chooses_the_loader_and_its_settings() {
    let meta = format!(
        r#"(meta_format_version: "1.0", asset: Load(loader: "{}", settings: "dear "))"#,
        NoteLoader::type_path()
    );
    let files: &[(_, &[u8])] = &[
        ("plain.note", b"Ann"),
        ("set.note", b"Bo"),
        ("set.note.meta", meta.as_bytes()),
        ("bare", b"Cy"),
        ("bare.meta", meta.as_bytes()),
        ("bad.note", b"Di"),
        ("bad.note.meta", b"("),
    ];
    loose_and_packed(files, |app| {
        assert_eq!(note(app, "plain.note").unwrap(), "Ann");
        assert_eq!(note(app, "set.note").unwrap(), "dear Bo");
        assert_eq!(note(app, "bare").unwrap(), "dear Cy");
        let error = note(app, "bad.note").unwrap_err();
        assert!(
            error.contains("meta") && error.contains("bad.note"),
            "{error}"
        );
    });
}

#[test]
fn a_label_names_a_part_of_a_file() {
    loose_and_packed(&[("a/two.note", b"first\nsecond")], |app| {
        assert_eq!(note(app, "a/two.note#Line1").unwrap(), "second");
        // Bevy 0.18 only logs a missing label, and never ends that load.
        if cfg!(not(feature = "bevy-0-18")) {
            let error = note(app, "a/two.note#Line2").unwrap_err();
            assert!(error.contains("Line2"), "{error}");
        }
    });
}

#[test]
fn a_folder_loads_with_all_that_is_under_it() {
    let files: &[(_, &[u8])] = &[
        ("d/a.note", b"a"),
        ("d/sub/b.note", b"b"),
        ("e.note", b"e"),
        ("project.toml", b""),
    ];
    loose_and_packed(files, |app| {
        let all = ["d/a.note=a", "d/sub/b.note=b", "e.note=e"];
        assert_eq!(folder(app, "d"), all[..2]);
        assert_eq!(folder(app, "d/sub/"), all[1..2]);
        assert_eq!(folder(app, ""), all);
    });
}

#[test]
fn a_folder_merges_the_layers_unless_the_game_is_pack_only() {
    let scratch = Scratch::new();
    let packed: &[(_, &[u8])] = &[("d/a.note", b"pack"), ("d/sub/c.note", b"pack")];
    let loose: &[(_, &[u8])] = &[
        ("assets/d/a.note", b"hidden"),
        ("assets/d/b.note", b"project"),
        (".rpak/imported/d/b.note", b"hidden"),
        (".rpak/imported/d/sub/d.note", b"imported"),
    ];
    let settings = layers(&scratch, packed, loose);
    let merged = [
        "d/a.note=pack",
        "d/b.note=project",
        "d/sub/c.note=pack",
        "d/sub/d.note=imported",
    ];
    let mut game = app(settings.clone());
    assert_eq!(folder(&mut game, "d"), merged);

    let error = note(&mut game, "d/gone.note").unwrap_err();
    let places = [
        "game.rpak",
        "assets/d/gone.note",
        ".rpak/imported/d/gone.note",
    ];
    for place in places {
        assert!(error.replace('\\', "/").contains(place), "{error}");
    }

    let mut release = app(settings.pack_only());
    assert_eq!(folder(&mut release, "d"), [merged[0], merged[2]]);
    let error = note(&mut release, "d/b.note").unwrap_err();
    assert!(error.contains("game.rpak (absent)"), "{error}");
}

#[test]
fn a_folder_of_models_loads_as_its_pack_does_without_their_sources() {
    let scratch = Scratch::new();
    let packed: &[(_, &[u8])] = &[("m/pier.glb", b"model"), ("m/pier.note", b"note")];
    let loose: &[(_, &[u8])] = &[
        (".rpak/imported/m/pier.glb", b"model"),
        ("assets/m/pier.OBJ", b""),
        ("assets/m/pier.mtl", b""),
        ("assets/m/pier.note", b"note"),
    ];
    let settings = layers(&scratch, packed, loose);
    for settings in [settings.clone().no_packs(), settings.pack_only()] {
        let mut game = app(settings);
        assert_eq!(
            folder(&mut game, "m"),
            ["m/pier.glb=model", "m/pier.note=note"]
        );
    }
}

#[test]
fn a_load_in_the_wrong_letter_case_fails_with_the_near_name() {
    loose_and_packed(&[("Town/bell.note", b"ding")], |app| {
        for path in ["town/bell.note", "Town/Bell.note#Line0"] {
            let error = note(app, path).unwrap_err();
            assert!(error.contains("did you mean Town/bell.note?"), "{error}");
        }
    });
}

/// A pipe that takes a large file's place after the lookup stands for a disk that does not answer.
#[cfg(unix)]
#[test]
fn large_reads_that_are_stuck_do_not_stall_other_loads() {
    use std::fs;

    use futures_lite::future::{block_on, poll_once};

    use crate::game::open;

    let (scratch, large) = (Scratch::new(), vec![7; 4 << 20]);
    let packed: &[(_, &[u8])] = &[("packed.note", b"packed"), ("packed.bin", &large)];
    let loose: &[(_, &[u8])] = &[("assets/loose.note", b"loose"), ("assets/slow", &large)];
    let mut game = app(layers(&scratch, packed, loose));
    let server = server(&game);

    let mut streams = Vec::from_iter((0..100).map(|_| open(&server, "slow")));
    streams.push(open(&server, "packed.bin"));
    let slow = scratch.path("assets/slow");
    fs::remove_file(&slow).unwrap();
    let made = std::process::Command::new("mkfifo").arg(&slow).status();
    assert!(made.unwrap().success());
    let mut reads = Vec::new();
    for mut stream in streams {
        let mut read = Box::pin(async move { stream.read_to_end(&mut Vec::new()).await });
        // The packed file is not decoded on this thread either: it waits its turn.
        assert!(block_on(poll_once(&mut read)).is_none());
        reads.push(read);
    }

    let notes = ["loose.note", "packed.note"].map(|path| note(&mut game, path));

    // The reads are freed before the verdict, or a failure here would hang the other tests.
    let _writer = fs::File::options().write(true).open(slow).unwrap();
    let mut results = Vec::from_iter(reads.into_iter().map(block_on));
    assert_eq!(notes.map(Result::unwrap), ["loose", "packed"]);
    assert_eq!(results.pop().unwrap().unwrap(), large.len());
    assert!(results.iter().all(Result::is_err), "a pipe cannot seek");
}
