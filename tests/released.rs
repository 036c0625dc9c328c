//! The first release's commands, flags, JSON fields and cargo features are all still there.
//! The lists in `fixtures/released/` record that release, so they do not change.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::scratch::{Scratch, TRIANGLE, fixture};

#[derive(Deserialize)]
struct Commands {
    command: Vec<Command>,
}

#[derive(Deserialize)]
struct Command {
    name: String,
    arguments: Vec<String>,
    flags: Vec<String>,
    words: Vec<String>,
}

#[derive(Deserialize)]
struct Session {
    files: BTreeMap<String, String>,
    run: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    line: String,
    status: i32,
    fields: BTreeSet<String>,
}

type Features = BTreeMap<String, Vec<String>>;

#[derive(Deserialize)]
struct Manifest {
    features: Features,
}

fn read_toml<T: DeserializeOwned>(name: &str) -> T {
    toml::from_str(&fs::read_to_string(fixture(name)).unwrap()).unwrap()
}

/// The flag that a line of help introduces, as `-o, --output=`, and again without its short form.
fn flag_spellings(line: &str) -> Vec<String> {
    if !line.starts_with("  -") && !line.starts_with("      --") {
        return Vec::new();
    }
    let heading = line.trim_start().split("  ").next().unwrap();
    let flag = match heading.split_once(" <") {
        Some((names, _)) => format!("{names}="),
        None => heading.to_owned(),
    };
    vec![flag.rsplit(' ').next().unwrap().to_owned(), flag]
}

#[test]
fn every_command_keeps_its_arguments_flags_and_values() {
    let scratch = Scratch::new();
    let released: Commands = read_toml("released/commands.toml");
    assert_eq!(released.command.len(), 25);
    for command in released.command {
        let name = command.name;
        let help = String::from_utf8(scratch.ok(&format!("{name} --help")).stdout).unwrap();

        let arguments: Vec<_> = help
            .lines()
            .filter(|line| line.starts_with("  <") || line.starts_with("  ["))
            .map(|line| line.split_whitespace().next().unwrap().to_owned())
            .collect();
        assert!(
            arguments.starts_with(&command.arguments),
            "rpak {name} takes {arguments:?}"
        );

        let flags: Vec<_> = help.lines().flat_map(flag_spellings).collect();
        for flag in command.flags {
            assert!(flags.contains(&flag), "rpak {name} has lost {flag}");
        }

        let words: Vec<_> = help
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .collect();
        for word in command.words {
            assert!(
                words.contains(&word.as_str()),
                "rpak {name} has lost {word}"
            );
        }
    }
}

/// Adds a line such as `.chain[].line: integer` for each value inside `value`.
fn add_fields(value: &Value, path: &str, fields: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(members) => {
            for (key, member) in members {
                add_fields(member, &format!("{path}.{key}"), fields);
            }
            return;
        }
        Value::Array(items) => {
            for item in items {
                add_fields(item, &format!("{path}[]"), fields);
            }
            "array"
        }
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "float",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
    };
    fields.insert(format!("{path}: {kind}"));
}

#[test]
fn every_json_field_keeps_its_type() {
    let released: Session = read_toml("released/json.toml");
    assert_eq!(released.run.len(), 32);
    let scratch = Scratch::new();
    for (name, text) in &released.files {
        scratch.write(name, text);
    }
    scratch.write("runtime", fs::read(fixture("programs/elf")).unwrap());

    for run in released.run {
        let words = run.line.split(' ').map(|word| match word {
            "RPAK" => env!("CARGO_BIN_EXE_rpak"),
            other => other,
        });
        let output = scratch.command("--json").args(words).output().unwrap();
        let context = format!(
            "rpak {}: {}",
            run.line,
            String::from_utf8_lossy(&output.stderr)
        );
        assert_eq!(output.status.code(), Some(run.status), "{context}");

        let mut fields = BTreeSet::new();
        for line in String::from_utf8(output.stdout).unwrap().lines() {
            let value: Value = serde_json::from_str(line).unwrap();
            // Each kind of event from `watch` has its own fields. The events that follow a save
            // are checked in `watch.rs`.
            add_fields(&value, value["event"].as_str().unwrap_or(""), &mut fields);
        }
        let lost: Vec<_> = run.fields.difference(&fields).collect();
        assert!(lost.is_empty(), "lost {lost:?} from {context}");
    }
}

#[test]
fn the_environment_still_gives_the_cache_the_secret_and_blender() {
    let scratch = Scratch::with(&[("game/a.obj", TRIANGLE), ("a.blend", "BLENDER-v300")]);
    let run = |line: &str, variable: &str, value: &str| {
        scratch.command(line).env(variable, value).output().unwrap()
    };

    assert!(
        run(
            "build game",
            "RPAK_CACHE",
            scratch.path("team").to_str().unwrap()
        )
        .status
        .success()
    );
    assert!(scratch.path("team").read_dir().unwrap().next().is_some());

    scratch.ok("keygen --encryption -o pack.secret");
    scratch.ok("build game -o sealed.rpak --secret pack.secret");
    let secret = String::from_utf8(scratch.read("pack.secret")).unwrap();
    assert_eq!(scratch.run("list sealed.rpak").status, Some(1));
    assert!(
        run("list sealed.rpak", "RPAK_SECRET", &secret)
            .status
            .success()
    );

    let import = run(
        "import a.blend -o a.glb",
        "RPAK_BLENDER",
        "./absent-blender",
    );
    let message = String::from_utf8(import.stderr).unwrap();
    assert!(message.contains("absent-blender"), "{message}");
}

#[test]
fn every_cargo_feature_still_exists() {
    let released: BTreeMap<String, Features> = read_toml("released/features.toml");
    assert_eq!(released.len(), 5);
    for (folder, features) in released {
        let manifest: Manifest = read_toml(&format!("../{folder}/Cargo.toml"));
        for (feature, implied) in features {
            let Some(enabled) = manifest.features.get(&feature) else {
                panic!("{folder} has lost the feature {feature}");
            };
            for other in implied {
                assert!(
                    enabled.contains(&other),
                    "{feature} of {folder} no longer turns on {other}"
                );
            }
        }
    }
}
