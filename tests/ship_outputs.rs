//! An export replaces and deletes only what rpak wrote.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::export_desktop::files;
use crate::ship_contents::{SHIP, game};

#[test]
fn a_file_of_the_users_is_never_replaced() {
    let scratch = game(&[
        ("docs/index.html", "<p>Mine"),
        ("packaging/game.desktop", "Mine"),
        ("project.toml", "[rpak.ship]\nicon = 'art/game.png'"),
    ]);
    fs::create_dir(scratch.path("art")).unwrap();
    image::RgbImage::new(300, 300)
        .save(scratch.path("art/game.png"))
        .unwrap();
    let mut zip = zip::ZipWriter::new(File::create(scratch.path("art.zip")).unwrap());
    let today = zip::DateTime::from_date_and_time(2020, 1, 1, 0, 0, 0).unwrap();
    zip.start_file(
        "a",
        zip::write::SimpleFileOptions::default().last_modified_time(today),
    )
    .unwrap();
    zip.write_all(b"a").unwrap();
    zip.finish().unwrap();

    scratch.refuses(
        "ship web --runtime .built/web -o docs",
        &["index.html", "did not write"],
    );
    scratch.refuses(
        &format!("{SHIP} -o packaging"),
        &["game.desktop", "did not write"],
    );
    scratch.refuses(&format!("{SHIP} -o art"), &["game.png", "an input"]);
    scratch.refuses(&format!("{SHIP} -o art.zip"), &["art.zip", "did not write"]);

    scratch.ok("ship web --runtime .built/web -o site");
    scratch.write(
        "site/index.html",
        "<script src=rpak-loader.js></script>Edited",
    );
    scratch.refuses(
        "ship web --runtime .built/web -o site",
        &["index.html", "was changed"],
    );
}

#[test]
fn a_file_that_no_longer_ships_leaves_the_folder() {
    let settings = "[rpak.ship]\nfiles = ['beta.txt', 'notes.txt', 'manual']";
    let scratch = game(&[
        ("beta.txt", ""),
        ("notes.txt", ""),
        ("manual/a.txt", ""),
        ("project.toml", settings),
    ]);
    let line = format!("{SHIP} -o out");
    scratch.ok(&line);
    scratch.write("out/notes.txt", "Edited");
    scratch.write("out/save.dat", "");
    scratch.write("project.toml", "");
    let run = scratch.ok(&line);
    run.says(&["notes.txt is there already"]);
    assert!(
        run.stdout
            .starts_with(b"Removed what no longer ships: beta.txt, manual/a.txt")
    );
    assert_eq!(
        files(&scratch, "out"),
        ["game", "game.desktop", "game.rpak", "notes.txt", "save.dat"]
    );

    // Without its list, rpak still knows the folder for this game's, and names what it cannot vouch for.
    fs::remove_dir_all(scratch.path(".rpak")).unwrap();
    scratch.write("project.toml", "[rpak.ship]\nfiles = ['notes.txt']");
    scratch.refuses(&line, &["notes.txt", "did not write"]);
    scratch.write("project.toml", "name = 'Renamed'");
    scratch.ok(&line).says(&["save.dat is there already"]);
    assert!(
        String::from_utf8(scratch.read("out/game.desktop"))
            .unwrap()
            .contains("Renamed")
    );
}

#[test]
fn the_export_for_another_platform_stays_in_the_folder() {
    let scratch = game(&[]);
    for _ in 0..2 {
        scratch.ok(&format!("{SHIP} -o out"));
        scratch.ok("ship web --runtime .built/web -o out");
        assert!(scratch.path("out/game.rpak").exists());
    }
}

#[test]
fn an_output_that_cannot_be_what_its_name_says_is_refused() {
    let scratch = game(&[]);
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
    let scratch = game(&[(".rpak/lock", ""), (".out.rpak.rpak-tmp", "")]);
    for (lock, line) in [
        (".rpak/lock", "build -q"),
        (".out.rpak.rpak-tmp", "pack assets -o out.rpak"),
    ] {
        let held = File::options()
            .write(true)
            .open(scratch.path(lock))
            .unwrap();
        held.lock().unwrap();
        let mut run = scratch
            .command(line)
            .stderr(Stdio::piped())
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        let mut said = String::new();
        BufReader::new(run.stderr.as_mut().unwrap())
            .read_line(&mut said)
            .unwrap();
        assert!(
            said.starts_with("Waiting for another run"),
            "{line}: {said}"
        );
        drop(held);
        assert!(run.wait().unwrap().success());
    }
}
