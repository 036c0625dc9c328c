//! Large input is worked on, or refused by name, in a gigabyte of address space or less.
#![cfg(target_os = "linux")]

use rpak_archive::ContentHash;

use crate::models::TRIANGLE;
use crate::run::{RPAK, Run};
use crate::scratch::Scratch;

type Edit<'a> = &'a dyn Fn(&mut Vec<u8>);

fn confined(scratch: &Scratch, line: &str) -> Run {
    confined_to("-v 1000000", scratch, line)
}

fn confined_to(ulimit: &str, scratch: &Scratch, line: &str) -> Run {
    let script = format!("ulimit {ulimit}; exec timeout 120 \"$@\"");
    let mut shell = scratch.program("sh");
    shell.args(["-c", &script, "sh", RPAK, "-j2"]);
    Run::of(shell.args(line.split(' ')))
}

#[track_caller]
fn refuses(scratch: &Scratch, line: &str, words: &[&str]) {
    confined(scratch, line).exits(1).says(words);
}

#[test]
fn a_pack_that_declares_a_terabyte_or_a_billion_files() {
    let scratch = Scratch::with(&[("data/a", "1")]);
    scratch.ok("pack data -o good.rpak");
    let with = |edit: Edit| {
        let mut pack = scratch.read("good.rpak");
        edit(&mut pack);
        let root = ContentHash::of(&pack[..128]);
        pack[128..160].copy_from_slice(root.as_bytes());
        scratch.write("bad.rpak", pack);
    };
    let terabyte_file = |pack: &mut Vec<u8>| {
        // The page starts at 161, and its one record's size at 168.
        pack.splice(168..169, [0x80, 0x80, 0x80, 0x80, 0x80, 0x20]);
        let hash = ContentHash::of(&pack[161..]);
        pack[52..84].copy_from_slice(hash.as_bytes());
        (pack[16], pack[48]) = (pack[16] + 5, pack[48] + 5);
    };
    let cases: [(Edit, _); 3] = [
        (&|pack| pack[21] = 1, "cut short"),
        (&|pack| pack[27] = 64, "4,000,000"),
        (&terabyte_file, "256 GiB"),
    ];
    for (edit, words) in cases {
        with(edit);
        for line in [
            "list bad.rpak",
            "cat bad.rpak a",
            "extract bad.rpak -o out",
            "verify bad.rpak",
        ] {
            refuses(&scratch, line, &["bad.rpak", words]);
        }
    }
    std::fs::File::create(scratch.path("data/huge"))
        .unwrap()
        .set_len(1 << 40)
        .unwrap();
    refuses(&scratch, "pack data -o out", &["huge", "256 GiB"]);
}

/// A square RGBA image, with `data` as its compressed rows.
#[cfg(feature = "textures")]
fn square_png(side: u32, is_interlaced: bool, data: &[u8]) -> Vec<u8> {
    let chunk = |name: &[u8], data: &[u8]| {
        let (body, mut crc) = ([name, data].concat(), flate2::Crc::new());
        crc.update(&body);
        [
            &(data.len() as u32).to_be_bytes()[..],
            &body,
            &crc.sum().to_be_bytes(),
        ]
        .concat()
    };
    let header = [
        &[side; 2].map(u32::to_be_bytes).concat()[..],
        &[8, 6, 0, 0, is_interlaced.into()],
    ]
    .concat();
    let png = [
        b"\x89PNG\r\n\x1a\n".into(),
        chunk(b"IHDR", &header),
        chunk(b"IDAT", data),
        chunk(b"IEND", &[]),
    ];
    png.concat()
}

/// A model with this texture, and a rule that shrinks it.
#[cfg(feature = "textures")]
fn project_with(png: Vec<u8>) -> Scratch {
    let model = format!("mtllib a.mtl\nusemtl a\nvt 0 0\n{TRIANGLE}");
    let scratch = Scratch::with(&[("a.obj", &model), ("a.mtl", "newmtl a\nmap_Kd big.png")]);
    scratch.write("big.png", png);
    scratch.set_config("[[rpak.rule]]\nmatch = '*.png'\nmax_size = 512");
    scratch
}

#[test]
#[cfg(feature = "textures")]
fn a_png_is_shrunk_in_less_memory_than_its_texels_take() {
    let scratch = project_with(crate::images::png(&image::RgbaImage::new(4096, 4096)));
    // The texels take 65,536 KiB.
    confined_to("-d 60000", &scratch, "build").exits(0);
    let shrunk = image::load_from_memory(&scratch.packed("big.png")).unwrap();
    assert!(shrunk.into_rgba8() == image::RgbaImage::new(512, 512));
}

#[test]
#[cfg(feature = "textures")]
fn an_image_that_does_not_fit_in_memory_is_an_error_that_says_so() {
    let scratch = project_with(square_png(16_384, true, &[0x78, 1]));
    for (line, file) in [("build", "big.png"), ("import a.obj -o a.glb", "a.obj")] {
        let said = confined(&scratch, line).exits(1).stderr;
        let cause = format!("{file}: out of memory: an image needs another 1024 MiB");
        assert!(said.contains(&cause), "{said}");
        assert!(
            !said.contains("panic") && !said.contains("export"),
            "{said}"
        );
    }
}

#[test]
fn scripts_that_each_may_name_any_of_thousands_of_files() {
    let scratch = Scratch::with(&[("project.toml", "[rpak]\nkeep = ['*.lua']")]);
    for number in 0..2000 {
        scratch.write(format!("items/{number}/icon.png"), "");
        let script = "load('items/' .. name)\nload(folder .. '/icon.png')";
        scratch.write(format!("scripts/{number}.lua"), script);
    }
    scratch.write("unused.png", crate::media::tiny("unused.png").unwrap());
    // A list of the files for each script would take 192 MB.
    confined_to("-d 100000", &scratch, "build --prune").exits(0);
    let listed = scratch.listed("game.rpak");
    assert!(listed.len() == 4001 && !listed.contains(&"unused.png".into()));
}

#[test]
#[cfg(feature = "textures")]
fn an_image_of_60_000_pixels_square() {
    let scratch = project_with(square_png(60_000, false, &[0x78, 1]));
    refuses(
        &scratch,
        "build",
        &["error: big.png", "60000 x 60000", "16384"],
    );
    let run = confined(&scratch, "import a.obj -o a.glb");
    run.exits(0).says(&["60000 x 60000"]);
}

#[test]
fn anything_nested_100_000_deep() {
    let nested = |open: &str, close: &str| open.repeat(100_000) + &close.repeat(100_000);
    for (name, text, line, words) in [
        (
            "scenes/main.ron",
            nested("(a: [", "])"),
            "check",
            "1,024 deep",
        ),
        (
            "project.toml",
            format!("a = {}", nested("[", "]")),
            "build",
            "line 1",
        ),
        ("a.gltf", nested("[", "]"), "build", "recursion"),
        (
            "a.dae",
            format!("<COLLADA>{}</COLLADA>", nested("<node>", "</node>")),
            "build",
            "300 deep",
        ),
        (
            "a.bvh",
            format!(
                "HIERARCHY ROOT a {{ OFFSET 0 0 0 {}",
                nested("JOINT b { OFFSET 0 0 0 ", "}")
            ),
            "build",
            "1000 deep",
        ),
    ] {
        for line in [line, "build --profile client"] {
            refuses(&Scratch::with(&[(name, &text)]), line, &[name, words]);
        }
    }
    // References are found at any depth.
    let (xml, shader) = (
        nested("<a>", "</a>"),
        format!("import {}", nested("a::{", "}")),
    );
    let scratch = Scratch::with(&[
        ("a.xml", &xml),
        ("a.json", &nested("[", "]")),
        ("a.wesl", &shader),
    ]);
    assert_eq!(confined(&scratch, "check").exits(0).stderr, "");
}

#[test]
fn pipes_and_devices() {
    let scratch = Scratch::with(&[("tree/a", ""), ("other/a", "")]);
    scratch.tool("mkfifo tree/pipe.obj other/project.toml");
    scratch.symlink("/dev/zero", "tree/zero.png");
    for line in [
        "build tree",
        "pack tree -o out",
        "scan tree",
        "check tree",
        "import tree -o out",
    ] {
        refuses(&scratch, line, &["pipe.obj", "zero.png", "device"]);
    }
    for line in [
        "import tree/pipe.obj -o a.glb",
        "list tree/pipe.obj",
        "list tree/zero.png",
        "build other",
    ] {
        refuses(&scratch, line, &["pipe or device"]);
    }
}

#[test]
fn control_characters_reach_the_terminal_from_no_command() {
    let name = "\u{1b}[2J\u{9b}\r.png";
    let scratch = Scratch::with(&[
        (&format!("a/{name}"), ""),
        ("a/scenes/main.ron", &format!("Path(\"b{name}\")")),
        ("b/x", ""),
    ]);
    for line in [
        "pack a -o a.rpak",
        "pack b -o b.rpak",
        "list a.rpak",
        "diff a.rpak b.rpak",
        "scan a",
        "check a",
        "build a --prune",
    ] {
        let said = scratch.run(line).all_output();
        assert!(
            !said.contains(|it: char| it.is_control() && it != '\n'),
            "{line}: {said:?}"
        );
        assert!(
            line.starts_with("pack") || said.contains("\\u{1b}"),
            "{line}: {said:?}"
        );
    }
}
