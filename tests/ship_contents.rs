//! A release holds only what is meant for players.

use crate::projects::built_game;
use crate::run::assert_has;
use crate::runtimes::write_app;
use crate::zips::{open_zip, write_zip};

pub const SHIP: &str = "ship linux --runtime .built/game";
const MIT: &str = "Permission is hereby\r\ngranted, free of charge";
const PEM: &str = "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n";

#[test]
fn licences_and_credits_ship_and_their_namesakes_do_not() {
    let shipped = [
        ("COPYING.LESSER", ""),
        ("EULA_en.pdf", ""),
        ("FiraSans-LICENSE.txt", MIT),
        ("LICENSE-APACHE-2.0", ""),
        ("THIRDPARTY.yml", MIT),
        ("THIRD_PARTY_NOTICES.html", ""),
        ("credits/fonts/fira.md", ""),
        ("credits/licenses/Bevy_MIT_License.md", MIT),
        ("credits/music.md", ""),
        ("legal/LICENSE.txt", ""),
        ("licenses/glam", MIT),
    ];
    let private = [
        (".gitignore", "/NOTICE\n*.draft.md"),
        ("NOTICE", ""),
        ("credit-card-statement.csv", ""),
        ("credits/fees.xlsx", ""),
        ("credits/invoices/march.txt", ""),
        ("credits/next.draft.md", ""),
        ("drivers-license.pdf", ""),
        (
            "legal/publisher-contract.txt",
            "No code under the GNU General Public License",
        ),
        (
            "composer-license.txt",
            "Permission is hereby granted to the studio",
        ),
        ("license.code", ""),
        ("LICENSE~", ""),
        ("license.key", ""),
        ("licenses/steam-keys.txt", ""),
        ("notice-of-termination.md", ""),
        ("steam-license.txt", "ABCD-EFGH"),
    ];
    let scratch = built_game(&[&shipped[..], &private].concat());
    let run = scratch.ok(&format!("{SHIP} -o out"));
    let mut found = scratch.files("out");
    for name in &found {
        assert_has(&run.printed(), &[&format!("B  {name}\n")]);
    }
    found.retain(|it| !it.starts_with("game"));
    assert_eq!(found, shipped.map(|it| it.0));

    for number in 0..20 {
        scratch.write(format!("licenses/{number}.txt"), MIT);
    }
    let printed = scratch.ok(&format!("{SHIP} -o out.zip")).printed();
    assert!(printed.contains("licenses/ (21 files)"), "{printed}");
    let listed = scratch.json(&format!("{SHIP} -o out.zip"));
    let listed = listed["files"].as_array().unwrap();
    assert_eq!(listed.len(), shipped.len() + 23);
    let pack = listed.iter().find(|it| it["path"] == "game.rpak").unwrap();
    assert_eq!(pack["bytes"], scratch.read("out/game.rpak").len());
}

#[test]
fn what_a_build_leaves_out_does_not_ship_with_the_runtime() {
    let assets = [
        ("wip/ending.txt", ""),
        ("title.psd", ""),
        (".env", ""),
        ("hello.txt.bak", ""),
        (
            "cube.obj",
            "mtllib cube.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3",
        ),
        ("cube.mtl", "newmtl a"),
    ];
    let scratch = built_game(&[("project.toml", "[rpak]\nexclude = ['wip']")]);
    write_app(&scratch, ".built/A.app");
    let mut in_apk = vec!["AndroidManifest.xml".to_owned(), ".git/config".into()];
    for (name, text) in assets {
        for folder in [".", ".built/web", ".built/A.app"] {
            scratch.write(format!("{folder}/assets/{name}"), text);
        }
        scratch.write(format!(".built/web/static/assets/{name}"), text);
        in_apk.push(format!("assets/{name}"));
    }
    scratch.write(
        ".built/web/index.html",
        "<!-- assets/wip/ending.txt --><script src=game.js></script>",
    );
    scratch.write(".built/web/a.css", "/* url(assets/title.psd) */");
    for name in ["web/.git/config", "A.app/.git/config", "web/.nojekyll"] {
        scratch.write(format!(".built/{name}"), "");
    }
    write_zip(&scratch, ".built/a.apk", &in_apk);
    for line in [
        "web --runtime .built/web",
        "android --runtime .built/a.apk",
        "ios --runtime .built/A.app",
    ] {
        scratch.ok(&format!("export {line} -o out.zip"));
        let zip = open_zip(&scratch, "out.zip");
        for word in ["wip", "psd", ".env", ".bak", "cube", ".git"] {
            assert_eq!(
                zip.file_names().find(|it| it.contains(word)),
                None,
                "{line}"
            );
        }
        assert_eq!(
            zip.index_for_name(".nojekyll").is_some(),
            line.starts_with("web")
        );
    }
}

#[test]
fn no_command_packs_a_games_sources() {
    let scratch = built_game(&[("project.toml", ""), ("scenes/main.ron", "()")]);
    let lines = [
        "build",
        "check",
        "scan",
        "export linux --runtime .built/game -o .out",
        &format!("{SHIP} -o .out"),
    ];
    for line in lines {
        scratch.refuses(line, &["scenes/main.ron lies outside assets/", "root"]);
    }
    scratch.rename("assets", "data");
    for line in lines {
        scratch.refuses(line, &["no assets/ folder", "root"]);
    }
    scratch.set_config("[rpak]\nroot = '.'\nkeep = ['data/Cargo.toml']");
    for name in [
        "tools/Cargo.toml",
        "tools/main.rs",
        "tools/target/tool",
        "data/Cargo.toml",
    ] {
        scratch.write(name, "");
    }
    scratch.ok("build");
    assert_eq!(
        scratch.listed("game.rpak"),
        [
            "data/Cargo.toml",
            "data/hello.txt",
            "project.toml",
            "scenes/main.ron"
        ]
    );
}

#[test]
fn a_key_ships_only_if_it_is_allowed() {
    let scratch = built_game(&[
        ("assets/net/server.pem", PEM),
        ("assets/prod.env", "TOKEN=1"),
    ]);
    for line in ["build", &format!("{SHIP} -o out")] {
        scratch.refuses(
            line,
            &["net/server.pem", "private key", "prod.env", "credentials"],
        );
    }
    let settings =
        "[rpak]\nexclude = ['*.env']\n[[rpak.allow]]\ncode = 'private-file'\nmatch = 'net/*'\n";
    scratch.set_config(settings);
    scratch.ok("build");
    assert_eq!(
        scratch.listed("game.rpak"),
        ["hello.txt", "net/server.pem", "project.toml"]
    );

    write_app(&scratch, ".built/A.app");
    scratch.write(".built/A.app/old.pem", PEM);
    write_zip(
        &scratch,
        ".built/a.apk",
        &["AndroidManifest.xml", "assets/key.properties"],
    );
    scratch.refuses(
        "ship ios --runtime .built/A.app -o a.ipa",
        &["old.pem", "private key"],
    );
    scratch.refuses(
        "ship android --runtime .built/a.apk -o a.apk",
        &["key.properties", "credentials"],
    );

    scratch.write("extras/upload.jks", "");
    scratch.set_config(format!("{settings}[rpak.ship]\nfiles = ['extras']"));
    scratch.refuses(
        &format!("{SHIP} -o out.zip"),
        &["extras/upload.jks", "keystore"],
    );
}

#[test]
fn the_packs_project_toml_has_no_comments_and_no_build_settings() {
    let text = "# A token\nname = 'A' # ours\nrpak.exclude = ['next']\n[window]\n# wide\nwidth = 800\n[editor]\ngrid = 1";
    let scratch = built_game(&[("project.toml", text)]);
    let packed = |flags: &str| {
        scratch.ok(&format!("build {flags}"));
        scratch.packed_text("project.toml")
    };
    assert_eq!(
        packed("--profile client"),
        "name = \"A\"\n\n[window]\nwidth = 800\n"
    );
    assert_eq!(
        packed(""),
        "name = \"A\"\n\n[editor]\ngrid = 1\n\n[window]\nwidth = 800\n"
    );
}

#[test]
fn an_asset_that_the_page_or_its_files_name_stays_loose() {
    let scratch = built_game(&[
        (
            ".built/web/index.html",
            "<img src=assets/a%20b.txt><script src=game.js></script>",
        ),
        (
            ".built/web/manifest.json",
            r#"{"icons": [{"src": "assets/icon.txt"}]}"#,
        ),
        (".built/web/splash.js", "fetch('assets/tips.txt')"),
    ]);
    for name in ["a b.txt", "icon.txt", "packed.txt", "tips.txt"] {
        scratch.write(format!("assets/{name}"), "");
        scratch.write(format!(".built/web/assets/{name}"), "");
    }
    scratch.ok("ship web --runtime .built/web -o out");
    assert_eq!(
        scratch.files("out/assets"),
        ["a b.txt", "icon.txt", "tips.txt"]
    );
}
