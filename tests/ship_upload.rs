//! `rpak ship --upload`, against a stand-in for butler.
#![cfg(target_os = "linux")]

use crate::programs::installed;
use crate::run::Run;
use crate::scratch::Scratch;

/// As butler's manual has it: a folder or a zip is pushed file by file, any other file as it is, and a failure is status 1.
const BUTLER: &str = r#"
[ "$1" = push ] && [ -e "$2" ] && [ "$4" = --userversion ] && [ $# = 5 ] || { echo 'butler: error: bad usage'; exit 1; }
[ "$BUTLER_API_KEY" = sesame ] || { echo 'itch.io API error (403): invalid key'; exit 1; }
mkdir -p "itch/$3" && echo "$5" >version
case $2 in
  *.zip) unzip -q "$2" -d "itch/$3" ;;
  *) if [ -d "$2" ]; then cp -a "$2/." "itch/$3"; else cp "$2" "itch/$3"; fi ;;
esac
echo 'Build is now processing'"#;

fn project() -> Scratch {
    let settings = "[rpak.ship]\nitch = 'me/salt'\nversion = '1.2 beta'";
    let scratch = Scratch::with(&[("project.toml", settings), ("assets/hello.txt", "hello")]);
    scratch.copy_fixture("programs/elf", "built/salt");
    scratch.stand_in("bin/butler", BUTLER);
    scratch
}

fn upload(scratch: &Scratch, flags: &str, key: &str) -> Run {
    let variables = [
        ("PATH", &*scratch.path_with("bin")),
        ("BUTLER_API_KEY", key),
    ];
    scratch.run_with(
        &format!("ship --runtime built/salt --upload {flags}"),
        &variables,
    )
}

#[test]
fn each_kind_of_output_arrives_as_its_files_in_the_platforms_channel() {
    if !installed("unzip") {
        return;
    }
    let scratch = project();
    for (flags, channel) in [
        ("-o game.tar.gz", "linux"),
        ("-o game.zip --channel linux-beta", "linux-beta"),
        ("-o folder --channel linux-demo", "linux-demo"),
    ] {
        let done = upload(&scratch, &format!("linux --json {flags}"), "sesame").json();
        assert_eq!(done["uploaded"], format!("me/salt:{channel}"));
        let folder = format!("itch/me/salt:{channel}");
        assert_eq!(
            scratch.files(&folder),
            ["salt", "salt.desktop", "salt.rpak"]
        );
        scratch.tool(&format!("test -x {folder}/salt"));
        assert_eq!(scratch.text("version"), "1.2 beta\n");
    }
}

#[test]
fn nothing_is_uploaded_that_should_not_be() {
    let scratch = project();
    scratch.write("folder/notes.txt", "mine");
    for (flags, key, words) in [
        ("linux -o a.zip", "", "BUTLER_API_KEY"),
        ("linux -o a.zip --profile server", "sesame", "--channel"),
        ("linux -o a.zip --channel a:b", "sesame", "hyphens"),
        ("ios -o a.ipa", "sesame", "cannot install"),
        ("linux -o folder", "sesame", "notes.txt"),
        ("linux -o b.zip", "wrong", "invalid key"),
    ] {
        upload(&scratch, flags, key).exits(1).says(&[words]);
    }
    assert!(!scratch.exists("itch") && !scratch.exists("a.zip"));
    assert!(scratch.exists("b.zip"));

    scratch.set_config("");
    let run = scratch.run_with(
        "ship linux --runtime built/salt -o a.zip --upload",
        &[("PATH", "")],
    );
    run.says(&["itch = ", "butler is not installed"]);
}
