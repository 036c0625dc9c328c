//! Every field that the manual shows for `--json` is there, with its type.

use serde_json::{Value, json};

use crate::models::TRIANGLE;
use crate::scratch::Scratch;

/// Whether `value` has all of `shape`'s fields, and each is of the type that it has in `shape`.
fn has_shape(value: &Value, shape: &Value) -> bool {
    match (value, shape) {
        (Value::Object(members), Value::Object(fields)) => fields
            .iter()
            .all(|(name, field)| members.get(name).is_some_and(|it| has_shape(it, field))),
        (Value::Array(items), Value::Array(shapes)) => shapes
            .iter()
            .all(|shape| items.iter().any(|item| has_shape(item, shape))),
        _ => std::mem::discriminant(value) == std::mem::discriminant(shape),
    }
}

fn assert_prints(scratch: &Scratch, line: &str, shape: Value) {
    let value = scratch.run(&format!("--json {line}")).json();
    assert!(has_shape(&value, &shape), "rpak {line}: {value}");
}

#[test]
fn commands_on_a_project_print_their_fields() {
    let scratch = Scratch::with(&[
        ("game/project.toml", "main_scene = \"main.ron\"\n"),
        ("game/assets/main.ron", "(model: Path(\"a.glb\"))"),
        (
            "game/assets/a.obj",
            &format!("mtllib absent.mtl\n{TRIANGLE}"),
        ),
        ("game/assets/unused/a.txt", "unused"),
        ("broken/assets/main.ron", "(text: Path(\"A.txt\"))"),
        ("broken/assets/a.txt", ""),
    ]);
    scratch.copy_fixture("programs/elf", "runtime");
    let prints = |line, shape| assert_prints(&scratch, line, shape);
    let exported = json!({"outputs": [""], "pack_bytes": 0, "loose_files": 0, "warnings": [""], "diagnostics": [{}]});

    prints("new starter", json!({"files": [""]}));
    prints(
        "scan game",
        json!([{"path": "", "kind": "", "size": 0, "mtime": 0}]),
    );
    prints(
        "build game -o game.rpak --prune",
        json!({
            "output": "", "files": 0, "converted": 0, "cached": 0, "bytes": 0, "pruned": [""],
            "pruned_folders": [{"path": "", "files": 0, "bytes": 0}], "warnings": [""], "diagnostics": [{}],
        }),
    );
    prints(
        "check game --reproducible",
        json!({"files": 0, "warnings": [""], "blake3": "", "skipped_steps": 0}),
    );
    prints(
        "check broken",
        json!({"errors": [""], "problems": [{"file": "", "line": 0, "message": "", "near": "", "level": ""}]}),
    );
    prints(
        "why a.glb --project game",
        json!({"path": "", "root": "", "chain": [{"path": "", "line": 0}]}),
    );
    prints("cache game", json!({"entries": 0, "bytes": 0}));
    prints(
        "import game/assets/a.obj -o a.glb",
        json!({"outputs": [""], "warnings": [""]}),
    );
    prints(
        "export linux game --runtime runtime -o exported",
        exported.clone(),
    );
    prints(
        "ship linux game --runtime runtime --profile client -o shipped",
        exported,
    );
}

#[test]
fn commands_on_a_pack_print_their_fields() {
    let scratch = Scratch::with(&[
        ("old/a.txt", "old"),
        ("new/a.txt", "new"),
        ("new/b.txt", ""),
    ]);
    scratch.copy_fixture("programs/elf", "runtime");
    scratch.ok("pack old -o old.rpak");
    let prints = |line, shape| assert_prints(&scratch, line, shape);

    prints(
        "pack new -o new.rpak",
        json!({"output": "", "files": 0, "bytes": 0, "content_bytes": 0, "root_hash": ""}),
    );
    prints(
        "list old.rpak",
        json!([{"path": "", "size": 0, "stored": 0, "blake3": ""}]),
    );
    prints(
        "extract old.rpak -o out",
        json!({"output": "", "files": 0, "bytes": 0}),
    );
    prints(
        "diff old.rpak new.rpak",
        json!([{"path": "", "change": "", "old_size": 0, "new_size": 0}]),
    );
    prints(
        "report new.rpak -o report.html --against old.rpak",
        json!({"output": ""}),
    );
    prints(
        "resolve a.txt --rpak old.rpak --rpak new.rpak",
        json!({"path": "", "layer": "", "tried": [""], "shadowed": [""]}),
    );
    prints(
        "resolve B.txt --rpak new.rpak",
        json!({"layer": null, "near": ""}),
    );
    prints(
        "embed runtime old.rpak -o embedded",
        json!({"output": "", "bytes": 0}),
    );
    prints(
        "patch old.rpak new.rpak -o patch.rpak",
        json!({"output": "", "bytes": 0, "added": 0, "changed": 0, "moved": 0, "removed": 0}),
    );
    prints(
        "apply old.rpak patch.rpak -o applied.rpak",
        json!({"output": "", "files": 0, "bytes": 0, "root_hash": ""}),
    );
    prints("keygen -o release.key", json!({"output": "", "public": ""}));
    prints(
        "sign new.rpak --key release.key -o signed.rpak",
        json!({"output": "", "signer": ""}),
    );
    prints(
        "verify signed.rpak --key release.key.pub",
        json!({"files": 0, "bytes": 0, "unchecked": 0, "root_hash": "", "signer": ""}),
    );
}
