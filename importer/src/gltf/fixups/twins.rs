//! Bevy finds an animated node by the names on the path to it, so two nodes with one path get each other's curves.

use std::collections::{BTreeMap, BTreeSet};

use rpak_archive::Message;
use serde_json::Value;

use crate::gltf::document::{index, list, nested};
use crate::gltf::tree::Tree;
use crate::warning::{WarningKind, Warnings};

/// Numbers the siblings of one name that lead to such nodes. The first that does keeps its name.
pub(in crate::gltf) fn rename(json: &mut Value, warnings: &mut Warnings) {
    let tree = Tree::of(json);
    let is_confused = confused(json, &tree);
    let is_above = tree.above(&is_confused);
    let mut siblings = BTreeMap::<_, Vec<usize>>::new();
    for (at, node) in list(&json["nodes"]).iter().enumerate() {
        if let Some(name) = node["name"].as_str() {
            let place = (tree.parents[at], name.to_owned());
            siblings.entry(place).or_default().push(at);
        }
    }
    let mut taken: BTreeSet<_> = siblings.keys().cloned().collect();
    for ((parent, name), mut nodes) in siblings {
        let keeper = nodes.iter().position(|&it| is_confused[it] || is_above[it]);
        let Some(keeper) = keeper.filter(|_| nodes.len() > 1) else {
            continue;
        };
        nodes.remove(keeper);
        let free = (1..)
            .map(|number| format!("{name}.{number:03}"))
            .filter(|new| taken.insert((parent, new.clone())));
        for (node, new) in nodes.into_iter().zip(free) {
            json["nodes"][node]["name"] = new.into();
        }
        let text = Message::new(
            format!("sibling nodes named {name:?} were numbered, as Bevy animates nodes by name"),
            "give each its own",
        );
        warnings.add(WarningKind::RepairedValue, text);
    }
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
    let channels = nested(json, "animations", "channels");
    let targets = channels.filter_map(|it| index(&it["target"]["node"]));
    for node in targets.filter(|it| *it < paths.len()) {
        is_confused[node] = counts[paths[node]] > 1;
    }
    is_confused
}
