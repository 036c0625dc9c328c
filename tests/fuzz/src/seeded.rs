//! Runs each target on its seeds, on seeded changes to them, and on what fuzzing has found.
//! The seeds are also left in `target/fuzz/TARGET/`, for the fuzzer to start from.

use std::fs;
use std::path::{Path, PathBuf};

use rpak_archive::{Format, Pack};

use crate::archives::{BASE, packed};
use crate::assets::{MODELS, TEXTS};
use crate::on_disk;

fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../..")
        .join(path)
}

fn fixture(path: &str) -> Vec<u8> {
    fs::read(project("fixtures").join(path)).unwrap()
}

fn run(name: &str, target: fn(&[u8]), seeds: Vec<Vec<u8>>) {
    let corpus = project("target/fuzz").join(name);
    let mut rng = fastrand::Rng::with_seed(1);
    fs::create_dir_all(&corpus).unwrap();
    for (number, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        target(seed);
    }
    for _ in 0..300 {
        let mut input = seeds[rng.usize(..seeds.len())].clone();
        for _ in 0..rng.usize(1..4) {
            let (at, from) = (rng.usize(..input.len()), rng.usize(..input.len()));
            match rng.u8(..3) {
                0 => input[at] = rng.u8(..),
                1 => input.insert(at, input[from]),
                _ => input.truncate(at.max(from) + 1),
            }
        }
        target(&input);
    }
    let findings = project("fixtures/fuzz").join(name);
    for found in findings.read_dir().into_iter().flatten() {
        target(&fs::read(found.unwrap().path()).unwrap());
    }
}

fn small_pack(format: Format, level: u8) -> Vec<u8> {
    let path = |text: &str| text.parse().unwrap();
    packed(|writer| {
        if format == Format::V3 {
            let dds = [&b"DDS "[..], &[0; 80], b"DXT1", &[7; 5000]].concat();
            writer
                .delete(path("gone"))
                .add_empty_folder(path("e"))
                .add_bytes(path("t"), dds);
            writer.add_bytes(path("long"), vec![1; 300_000 * usize::from(level)]);
        }
        writer.format(format).level(level);
        writer
            .add_bytes(path("a"), "waves ".repeat(50) + "!")
            .add_bytes(path("d/c"), "b")
    })
}

#[test]
fn packs() {
    // With its index not compressed, which rpak never writes.
    let index = [
        &[1, 0, 0, 0, 1, 0, 0, 0, b'a'][..],
        &[32, 1, 1, 0].map(u64::to_le_bytes).concat(),
    ]
    .concat();
    let plain = [
        &[0, 33, 0, 41, 41, 0].map(u32::to_le_bytes).concat()[..],
        b"x",
        &index,
    ]
    .concat();
    let seeds = vec![small_pack(Format::V2, 1)[8..].into(), plain];
    run("pack_v2", crate::pack_v2, seeds);
    let branched = packed(|writer| {
        (0..4).fold(writer, |writer, n| {
            writer.add_bytes(format!("{n}{}", "n".repeat(1400)).parse().unwrap(), [n])
        })
    });
    let seeds = [
        small_pack(Format::V3, 0),
        small_pack(Format::V3, 1),
        branched,
        fixture("golden/v3-shared.rpak"),
    ];
    let seeds = seeds.map(|pack| pack[8..].into());
    run("pack_v3", crate::pack_v3, seeds.into());
}

#[test]
fn patches() {
    let (_folder, file) = on_disk("new.rpak", &small_pack(Format::V3, 0));
    let output = file.with_extension("patch");
    rpak_archive::patch(&BASE, &Pack::open(file).unwrap(), &output).unwrap();
    let plan = Pack::open(output).unwrap().entry(&"plan".parse().unwrap());
    let plan = plan.unwrap().unwrap().read().unwrap();
    run("patch", crate::patch, vec![plan[32..].into()]);
}

#[test]
fn containers() {
    let items = project("fixtures/programs").read_dir().unwrap();
    let files = items.map(|it| it.unwrap().path());
    let programs = files.filter(|it| it.extension().is_none());
    let mut seeds = Vec::from_iter(programs.map(|it| fs::read(it).unwrap()));
    seeds.sort();
    for seed in seeds.clone() {
        let (_folder, file) = on_disk("game", &seed);
        seeds.extend(rpak_archive::embed(&file, &BASE, &file).map(|_| fs::read(&file).unwrap()));
    }
    run("container", crate::container, seeds);
}

#[test]
fn texts() {
    let scene = fixture("demo/assets/scenes/main.ron");
    let bsn = br##"entity 1 { bevy_a::B<C, D>: (r#"x"#, 'y'), /* z */ e: (1) }"##;
    run("strip", crate::strip, vec![scene, bsn.into()]);
    let text = br##"require 'a.b' --[=[ ]=] "uri": "a%20b.png#L" Path("..\\c\u{e9}.glb") #import a::{b, c::d as e}
        import super::x; <a b="c&amp;.xml"><![CDATA[d.e]]><!-- --> """f/g""" `h.js`"##;
    let level = b"a: [b/c.png, \"d\"]\n\"classname\": \"${name}.e\"\n( 0 0 0 ) ( ( 1 ) ) f/g: #[h] s.load::<I>(format!(\"{j}.k\"))";
    let seeds = |it: usize| [&text[..], level].map(|seed| [&[it as u8], seed].concat());
    let seeds = (0..TEXTS.len()).flat_map(seeds);
    run("references", crate::references, seeds.collect());
}

#[test]
fn models() {
    let seed =
        |(format, number)| [vec![number], fixture(&format!("models/buoy.{format}"))].concat();
    let seeds = MODELS.into_iter().zip(0..).map(seed);
    run("model", crate::model, seeds.collect());
}

#[test]
fn coded_files() {
    let names = [
        "exact.png",
        "color.png",
        "normal.png",
        "model.glb",
        "sound.wav",
    ];
    let read = |name| fixture(&format!("golden/coded/{name}.coded"));
    run("coded", crate::coded, names.map(read).into());
}
