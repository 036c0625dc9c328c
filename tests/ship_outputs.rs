//! An export replaces and deletes only what rpak wrote.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::projects::built_game;
use crate::ship_contents::SHIP;
use crate::zips::write_zip_of_one;

#[test]
fn a_file_of_the_users_is_never_replaced() {
    let scratch = built_game(&[
        ("docs/index.html", "<p>Mine"),
        ("packaging/game.desktop", "Mine"),
        ("project.toml", "[rpak.ship]\nicon = 'art/game.png'"),
    ]);
    scratch.write_image("art/game.png", image::RgbImage::new(300, 300));
    let today = zip::DateTime::from_date_and_time(2020, 1, 1, 0, 0, 0).unwrap();
    let options = zip::write::SimpleFileOptions::default().last_modified_time(today);
    write_zip_of_one(&scratch, "art.zip", "a", b"a", options);

    scratch.refuses(
        "ship web --runtime .built/web -o docs",
        &["index.html", "did not write"],
    );
    for (output, words) in [
        ("packaging", ["game.desktop", "did not write"]),
        ("art", ["game.png", "an input"]),
        ("art.zip", ["art.zip", "did not write"]),
    ] {
        scratch.refuses(&format!("{SHIP} -o {output}"), &words);
    }

    let line = "ship web --runtime .built/web -o site";
    scratch.ok(line);
    let edited = "<script src=rpak-loader.js></script>Edited";
    scratch.write("site/index.html", edited);
    scratch.refuses(line, &["index.html", "was changed"]);
}

#[test]
fn a_file_that_no_longer_ships_leaves_the_folder() {
    let settings = "[rpak.ship]\nfiles = ['beta.txt', 'notes.txt', 'manual']";
    let scratch = built_game(&[
        ("beta.txt", ""),
        ("notes.txt", ""),
        ("manual/a.txt", ""),
        ("project.toml", settings),
    ]);
    let line = format!("{SHIP} -o out");
    scratch.ok(&line);
    scratch.write("out/notes.txt", "Edited");
    scratch.write("out/save.dat", "");
    scratch.set_config("");
    let run = scratch.ok(&line);
    run.says(&["notes.txt is there already"]);
    assert!(
        run.stdout
            .starts_with(b"Removed what no longer ships: beta.txt, manual/a.txt")
    );
    assert_eq!(
        scratch.files("out"),
        ["game", "game.desktop", "game.rpak", "notes.txt", "save.dat"]
    );

    // Without its list, rpak still knows the folder for this game's, and names what it cannot vouch for.
    scratch.remove_folder(".rpak");
    scratch.set_config("[rpak.ship]\nfiles = ['notes.txt']");
    scratch.refuses(&line, &["notes.txt", "did not write"]);
    scratch.set_config("name = 'Renamed'");
    scratch.ok(&line).says(&["save.dat is there already"]);
    assert!(scratch.text("out/game.desktop").contains("Renamed"));
}

#[test]
fn the_export_for_another_platform_stays_in_the_folder() {
    let scratch = built_game(&[]);
    for _ in 0..2 {
        scratch.ok(&format!("{SHIP} -o out"));
        scratch.ok("ship web --runtime .built/web -o out");
        assert!(scratch.exists("out/game.rpak"));
    }
}

#[test]
fn an_output_that_cannot_be_what_its_name_says_is_refused() {
    let scratch = built_game(&[]);
    for name in ["x.AppImage", "x.tar.xz", "x.apk", "x.exe", "x.app", "x.gz"] {
        scratch.refuses(&format!("{SHIP} -o {name}"), &[name, "rpak writes no"]);
    }
    scratch.refuses(
        "ship android --runtime .built/game -o x.tar.gz",
        &["an .apk"],
    );
    scratch.refuses(&format!("{SHIP} -o .rpak/ship"), &["inside .rpak/"]);
    scratch.ok(&format!("{SHIP} -o game-1.2"));
}

#[test]
fn a_run_that_waits_says_so() {
    let scratch = built_game(&[(".rpak/lock", ""), (".out.rpak.rpak-tmp", "")]);
    for (lock, line) in [
        (".rpak/lock", "build -q"),
        (".out.rpak.rpak-tmp", "pack assets -o out.rpak"),
    ] {
        let held = scratch.open_for_writing(lock);
        held.lock().unwrap();
        let mut command = scratch.command(line);
        command.stderr(Stdio::piped()).stdout(Stdio::null());
        let mut run = command.spawn().unwrap();
        let mut lines = BufReader::new(run.stderr.take().unwrap()).lines();
        let said = lines.next().unwrap().unwrap();
        assert!(
            said.starts_with("Waiting for another run"),
            "{line}: {said}"
        );
        drop(held);
        assert!(run.wait().unwrap().success());
    }
}
