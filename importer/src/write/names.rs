//! Bevy finds an animated node by the names on the path to it, so that path must be unique.

use std::collections::{BTreeMap, BTreeSet};

use rpak_archive::Message;

use crate::scene::Scene;
use crate::warning::{WarningKind, Warnings};

/// Names the animated nodes and their ancestors, and renames a sibling that has such a name too.
pub(super) fn make_addressable(scene: &mut Scene, warnings: &mut Warnings) {
    let parents = scene.parents();
    let mut on_path = vec![false; parents.len()];
    for channel in scene.clips.iter().flat_map(|clip| &clip.channels) {
        let mut next = Some(channel.node);
        while let Some(node) = next.filter(|&node| !on_path[node]) {
            on_path[node] = true;
            next = parents[node];
        }
    }
    let mut siblings = BTreeMap::<_, Vec<usize>>::new();
    for (at, node) in scene.nodes.iter().enumerate() {
        siblings
            .entry((parents[at], node.name.clone()))
            .or_default()
            .push(at);
    }
    let mut taken: BTreeSet<_> = siblings.keys().cloned().collect();
    for ((parent, name), mut nodes) in siblings {
        if name.is_empty() {
            nodes.retain(|&node| on_path[node]);
        } else if let Some(keeper) = nodes.iter().position(|&node| on_path[node]) {
            nodes.remove(keeper);
        } else {
            continue;
        }
        let stem = if name.is_empty() { "Node" } else { &name };
        let free = (1..)
            .map(|number| format!("{stem}.{number:03}"))
            .filter(|new| taken.insert((parent, new.clone())));
        for (&node, new) in nodes.iter().zip(free) {
            scene.nodes[node].name = new;
        }
        if !name.is_empty() && !nodes.is_empty() {
            warnings.add(
                WarningKind::RepairedValue,
                Message::new(
                    format!(
                        "sibling nodes named {name:?} were numbered, as Bevy animates nodes by name"
                    ),
                    "give each its own",
                ),
            );
        }
    }
}
