//! Bevy calls a node with no name by its index, which changes from one export to the next.

use std::collections::{BTreeMap, BTreeSet};

use crate::scene::Scene;

/// Names the animated nodes and their ancestors.
pub(super) fn name_animated(scene: &mut Scene) {
    let parents = scene.parents();
    let mut on_path = vec![false; parents.len()];
    for channel in scene.clips.iter().flat_map(|clip| &clip.channels) {
        let mut next = Some(channel.node);
        while let Some(node) = next.filter(|&node| !on_path[node]) {
            on_path[node] = true;
            next = parents[node];
        }
    }
    let names = scene.nodes.iter().map(|node| node.name.clone());
    let mut taken = BTreeSet::from_iter(parents.iter().copied().zip(names));
    let mut counts = BTreeMap::new();
    for (at, node) in scene.nodes.iter_mut().enumerate() {
        while on_path[at] && node.name.is_empty() {
            let count = counts.entry(parents[at]).or_insert(0);
            *count += 1;
            let name = format!("Node.{count:03}");
            if taken.insert((parents[at], name.clone())) {
                node.name = name;
            }
        }
    }
}
