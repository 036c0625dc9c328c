//! Bevy finds an animated node by the names on the path to it, so two nodes with one path get each other's curves.

use std::collections::{BTreeMap, BTreeSet};

use rpak_archive::Message;
use serde_json::Value;

use crate::gltf::document::{index, list};
use crate::gltf::tree::Tree;
use crate::warning::{WarningKind, Warnings};

/// Siblings of one name.
pub(in crate::gltf) struct Twins {
    name: String,
    /// It keeps the name.
    first: usize,
    /// Each with its numbered name.
    pub others: Vec<(usize, String)>,
}

/// Numbers the siblings of one name that lead to such nodes.
pub(in crate::gltf) fn rename(json: &mut Value, warnings: &mut Warnings) {
    let tree = Tree::of(json);
    let is_confused = confused(json, &tree);
    let is_above = tree.above(&is_confused);
    let matters = |node: usize| is_confused[node] || is_above[node];
    for Twins {
        name,
        first,
        others,
    } in find(json, &tree)
    {
        if !matters(first) && !others.iter().any(|it| matters(it.0)) {
            continue;
        }
        for (node, new) in others {
            json["nodes"][node]["name"] = new.into();
        }
        let text = Message::new(
            format!("sibling nodes named {name:?} were numbered, as Bevy animates nodes by name"),
            "give each its own",
        );
        warnings.add(WarningKind::RepairedValue, text);
    }
}

/// The numbers do not depend on what is animated, so a character and a file of its clips get the same.
pub(in crate::gltf) fn find(json: &Value, tree: &Tree) -> Vec<Twins> {
    let mut siblings = BTreeMap::<_, Vec<usize>>::new();
    for (at, node) in list(&json["nodes"]).iter().enumerate() {
        if let Some(name) = node["name"].as_str() {
            let place = (tree.parents[at], name.to_owned());
            siblings.entry(place).or_default().push(at);
        }
    }
    let mut taken: BTreeSet<_> = siblings.keys().cloned().collect();
    let mut found = Vec::new();
    for ((parent, name), mut nodes) in siblings.into_iter().filter(|it| it.1.len() > 1) {
        // A mesh may be named after a bone, and is often missing from a file of clips.
        nodes.sort_by_key(|it| json["nodes"][it].get("mesh").is_some());
        let first = nodes.remove(0);
        let free = (1..)
            .map(|number| format!("{name}.{number:03}"))
            .filter(|new| taken.insert((parent, new.clone())));
        let others = nodes.into_iter().zip(free).collect();
        found.push(Twins {
            name,
            first,
            others,
        });
    }
    found
}

/// For each node, whether it is animated and another has its path.
fn confused(json: &Value, tree: &Tree) -> Vec<bool> {
    // A path goes by the first node that has it. Bevy names a node that has no name by its index.
    let mut paths = Vec::from_iter(0..tree.parents.len());
    let (mut firsts, mut counts) = (BTreeMap::new(), vec![0; paths.len()]);
    for &node in &tree.order {
        if let Some(name) = json["nodes"][node]["name"].as_str() {
            let above = tree.parents[node].map(|it| paths[it]);
            paths[node] = *firsts.entry((above, name)).or_insert(node);
        }
        counts[paths[node]] += 1;
    }
    let mut is_confused = vec![false; paths.len()];
    let channels = list(&json["animations"])
        .iter()
        .flat_map(|it| list(&it["channels"]));
    let targets = channels.filter_map(|it| index(&it["target"]["node"]));
    for node in targets.filter(|it| *it < paths.len()) {
        is_confused[node] = counts[paths[node]] > 1;
    }
    is_confused
}
