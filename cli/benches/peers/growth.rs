//! How the time of each command grows when a project has ten times as much of everything.

use std::fs;
use std::path::Path;

use crate::measure::Target::Below;
use crate::measure::{in_turn, row};

const FEW_FILES: usize = 2000;
const FILES_IN_A_FOLDER: usize = 20;

pub fn run() {
    write_project(Path::new("growth/small"), FEW_FILES);
    write_project(Path::new("growth/large"), 10 * FEW_FILES);
    for command in [
        "init .",
        "check .",
        "check . --profile web --prune",
        "build . --profile client",
        "build . --profile server",
        "build . --profile desktop",
        "build . --profile mobile",
        "build . --profile web",
        "ship linux --runtime /bin/true -o dist/game.tar.gz",
    ] {
        let [small, large] =
            ["small", "large"].map(|it| format!("cd growth/{it}; \"$RPAK\" {command}"));
        let clean = "rm -rf growth/*/{.rpak,dist,game.rpak}";
        let [small, large] = in_turn(3, clean, [&small, &large]);
        let figures = format!(
            "{:.2} s and {:.0} MB, then {:.2} s and {:.0} MB",
            small.seconds, small.megabytes, large.seconds, large.megabytes
        );
        row(
            &format!("`{command}` on ten times the project"),
            Below(15.0),
            large.seconds / small.seconds,
            &figures,
        );
    }
}

/// Each folder has a rule, a budget, a format, a `keep` pattern and two paths that the code builds.
fn write_project(project: &Path, files: usize) {
    let write = |path: &str, bytes: &[u8]| {
        let file = project.join(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    };
    let (mut kept, mut tables, mut code) = (Vec::new(), String::new(), String::new());
    for folder in 0..files / FILES_IN_A_FOLDER {
        for file in 0..FILES_IN_A_FOLDER {
            let text = format!("{{\"next\": \"d{folder}/item_{folder}_0.json\"}}");
            write(
                &format!("assets/d{folder}/item_{folder}_{file}.json"),
                text.as_bytes(),
            );
        }
        let pattern = format!("'d{folder}/*.json'");
        tables += &format!("[[rpak.rule]]\nmatch = {pattern}\nexact = true\n");
        tables += &format!("[[rpak.budget]]\nmatch = {pattern}\ntotal = '1 MB'\n");
        tables += &format!("[[rpak.format]]\nmatch = {pattern}\nlike = 'json'\n");
        kept.push(pattern);
        code += &format!("assets.load(format!(\"{{dir}}/item_{folder}_{{n}}.json\"));\n");
        code += &format!("std::fs::read(format!(\"assets/d{folder}/item_{{n}}_0.json\"));\n");
    }
    let settings = format!("[rpak]\nkeep = [{}]\n{tables}", kept.join(", "));
    write("project.toml", settings.as_bytes());
    write("src/main.rs", format!("fn main() {{\n{code}}}").as_bytes());
    write(
        "Cargo.toml",
        b"[package]\nname = 'game'\nversion = '1.0.0'\nedition = '2024'\n[workspace]\n",
    );
}
