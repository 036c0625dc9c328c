//! What `--profile` leaves out.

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
    for (name, text) in [
        ("project.toml", manifest),
        ("assets/a.ron", RON),
        ("assets/b.bsn", BSN),
        ("assets/a.camera.ron", "()"),
    ] {
        scratch.write(name, text);
    }
    scratch.write("assets/hull.obj", crate::scratch::TRIANGLE);
    let packed = |path: &str| {
        String::from_utf8(scratch.ok(&format!("cat game.rpak {path}")).stdout).unwrap()
    };

    scratch.ok("build --profile client");
    assert_eq!(packed("a.ron"), without(RON, &[7, 8, 9]));
    assert_eq!(packed("b.bsn"), without(BSN, &[2]));
    assert_eq!(packed("project.toml"), "name = \"A\"\n");
    assert!(!scratch.listed("game.rpak").contains(&"a.camera.ron".into()));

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
    assert!(scratch.path(".rpak/imported/models/crate.glb").exists());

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
    for (text, words) in [
        (
            "[rpak.profile.a]\ninherits = 'a'",
            ["line 1", "from itself"],
        ),
        ("[rpak.profile.a]\nexlude = []", ["line 2", "`exclude`?"]),
        (
            "[[rpak.rule]]\nmatch = '*'\nprofile = 'phone'",
            ["line 3", "phone"],
        ),
        (
            "[[rpak.rule]]\nmatch = '*'\nprofile = 'client'\nscale = 2",
            ["`scale`", "every profile"],
        ),
        (
            "[[rpak.rule]]\nmatch = '*'\ncompress = 'bc7'",
            ["line 3", "astc"],
        ),
        (
            "[[rpak.rule]]\nmatch = '*'\nrun = 'luac a'",
            ["line 3", "no shell"],
        ),
        ("[[rpak.budget]]\ntotal = 'lots'", ["line 2", "200 MB"]),
    ] {
        scratch.write("project.toml", text);
        scratch.refuses("build", &words);
    }
}
