//! `resolve`.

use crate::run::assert_has;
use crate::scratch::Scratch;

#[test]
fn each_layer_serves_what_those_before_it_lack() {
    let scratch = Scratch::with(&[("bin/game", "a program")]);
    for (folder, names) in [
        ("packed", "a"),
        ("project/assets", "ab"),
        ("bin/assets", "abc"),
        ("assets", "abcd"),
    ] {
        for name in names.chars() {
            scratch.write(format!("{folder}/{name}"), folder);
        }
    }
    scratch.ok("pack packed -o bin/game.rpak");
    let absolute = scratch.path("assets/a").display().to_string();
    for (path, layer) in [
        (&*absolute, "absolute"),
        ("a", "rpak"),
        ("b", "project"),
        ("c", "exe"),
        ("d", "cwd"),
        ("a --no-rpak", "project"),
    ] {
        let line = format!("resolve {path} --project project --exe bin/game");
        assert_eq!(scratch.json(&line)["layer"], layer);
    }

    let run = scratch.run("resolve D --project project --rpak bin/game.rpak --json");
    let result = run.exits(1).json();
    assert!(result["layer"].is_null());
    assert_eq!(result["near"], "d");
    assert_has(result["tried"][0].as_str().unwrap(), &["game.rpak"]);
}
