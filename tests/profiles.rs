//! What `--profile` leaves out.

use crate::models::TRIANGLE;
use crate::scratch::Scratch;

const RON: &str = r####"#![enable(implicit_some)]
( // The hall.
  resources: { "renzora_grid::Size": (2) },
  entities: {
    1: (components: {
      "bevy_ecs::name::Name": "a \" } renzora_grid::",
      "renzora_gizmo::Handle": (text: r#"),"}"#, letter: '}', /* ) /* */ */ list: [
        {"components": 1e-3},
      ]),
      "game::Tree<a::B, c::D>": Odd(components: {"renzora_grid::X": ()}),
      "renzora::MeshColor": ((1.0, 0.50)),
      "renzora_physics::Body": Dynamic
    }),
  },
)
"####;
const BSN: &str = "entity 1 {\r\n    renzora_grid::Of<A, B>: (a:1),\r\n    game::Hp: (3),\r\n    bevy_ecs::name::Name: (\"P\"),\r\n}\r\nresource renzora_grid::Res: (field:1),\r\n";

fn without(text: &str, lines: &[usize]) -> String {
    let kept = text
        .split_inclusive('\n')
        .zip(1..)
        .filter(|it| !lines.contains(&it.1));
    kept.map(|it| it.0).collect()
}

#[test]
fn stripping_removes_whole_components_and_nothing_else() {
    let manifest = "name = 'A' # ours\n[editor]\ngrid = 1\n[editor.tabs]\n[rpak.profile.arena]\ninherits = 'server'\n\
        keep_components = ['game::']\ndrop_components = ['bevy_ecs::']\ninclude = ['hull.glb']\nexclude = ['*.bsn']\n";
    let scratch = Scratch::with_demo(".");
    scratch.set_config(manifest);
    let assets = [
        ("a.ron", RON),
        ("b.bsn", BSN),
        ("a.camera.ron", "()"),
        ("hull.obj", TRIANGLE),
    ];
    scratch.write_all("assets", &assets);
    let packed = |path| scratch.packed_text(path);

    scratch.ok("build --profile client");
    assert_eq!(packed("a.ron"), without(RON, &[7, 8, 9]));
    assert_eq!(packed("b.bsn"), without(BSN, &[2]));
    assert_eq!(packed("project.toml"), "name = \"A\"\n");
    assert!(!scratch.is_packed("a.camera.ron"));

    assert_eq!(scratch.json("build --profile server")["cached"], 0);
    assert_eq!(packed("a.ron"), without(RON, &[7, 8, 9, 10, 11]));
    assert_eq!(packed("b.bsn"), without(BSN, &[2, 3]));
    let files = [
        "a.ron",
        "b.bsn",
        "project.toml",
        "scenes/crates.ron",
        "scenes/main.ron",
        "scripts/bell.lua",
    ];
    assert_eq!(scratch.listed("game.rpak"), files);
    // A running game still has its models.
    assert!(scratch.exists(".rpak/imported/models/crate.glb"));

    scratch.ok("build --profile arena");
    assert_eq!(packed("a.ron"), without(RON, &[6, 7, 8, 9, 11]));
    assert_eq!(scratch.listed("game.rpak")[1], "hull.glb");

    scratch.ok("build");
    assert_eq!(packed("a.ron"), RON);
    assert!(packed("project.toml").contains("[editor]\ngrid = 1\n"));
}

#[test]
fn mistakes_are_named() {
    let scratch = Scratch::with(&[("a.ron", "(entities: {\n1: (components: {\"a\": (]})})")]);
    scratch.refuses("build --profile server", &["a.ron", "line 2", "bracket"]);
    scratch.refuses("build --profile sever", &["did you mean `server`?"]);
    let rule = |rest: &str| format!("[[rpak.rule]]\nmatch = '*'\n{rest}");
    for (text, words) in [
        (
            "[rpak.profile.a]\ninherits = 'a'",
            ["line 1", "from itself"],
        ),
        ("[rpak.profile.a]\nexlude = []", ["line 2", "`exclude`?"]),
        (&rule("profile = 'phone'"), ["line 3", "phone"]),
        (
            &rule("profile = 'client'\nscale = 2"),
            ["`scale`", "every profile"],
        ),
        (&rule("compress = 'bc7'"), ["line 3", "astc"]),
        (&rule("run = 'luac a'"), ["line 3", "no shell"]),
        ("[[rpak.budget]]\ntotal = 'lots'", ["line 2", "200 MB"]),
    ] {
        scratch.set_config(text);
        scratch.refuses("build", &words);
    }
}
