//! docs/project-toml.md has exactly the keys that the parser accepts, each under its own table.

use std::collections::BTreeSet;

use crate::scratch::Scratch;

const PAGE: &str = include_str!("../docs/project-toml.md");

/// The keys that rpak offers when `table` has one that is like none of them.
fn accepted_keys(table: &str) -> BTreeSet<String> {
    let text = format!("{table}\nzzzzzzzz = 1");
    let scratch = Scratch::with(&[("project.toml", text.as_str())]);
    let said = scratch.run("check").stderr;
    let offer = said.lines().find_map(|it| it.split_once("its keys are "));
    let keys = offer.unwrap_or_else(|| panic!("{table}: {said}")).1;
    keys.split(", ").map(String::from).collect()
}

/// The names in the first column of a section's tables.
fn documented_keys(section: &str) -> BTreeSet<String> {
    let rows = section.lines().filter(|line| line.starts_with("| `"));
    rows.flat_map(|row| row.split('|').nth(1).unwrap().split(','))
        .map(|key| key.trim_matches([' ', '`']).to_owned())
        .collect()
}

#[test]
fn the_reference_has_every_key_of_project_toml_and_no_other() {
    // Each section's heading is a table's, such as `[[rpak.rule]]`.
    let sections = PAGE.split("\n## `").skip(1);
    let sections = Vec::from_iter(sections.map(|it| it.split_once('`').unwrap()));
    assert_eq!(sections[0].0, "[rpak]");
    for (table, section) in &sections {
        let mut documented = documented_keys(section);
        if *table == "[rpak]" {
            for (inner, _) in &sections[1..] {
                documented.insert(inner.split(['.', ']']).nth(1).unwrap().into());
            }
        }
        assert_eq!(documented, accepted_keys(table), "{table}");
    }
}
