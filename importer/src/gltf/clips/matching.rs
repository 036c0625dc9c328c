//! Finds the character's node for each node of a clip's file, by its name.

use std::collections::HashMap;

use super::rig::Rig;

/// For each node of `from`, the node of `to`. None is given twice.
pub(super) fn by_name(from: &Rig, to: &Rig) -> Vec<Option<usize>> {
    let mut namesakes = HashMap::<_, Vec<usize>>::new();
    for &node in &to.tree.order {
        namesakes
            .entry(plain(&to.nodes[node].name))
            .or_default()
            .push(node);
    }
    namesakes.remove("");
    // A mesh may be named after a bone, and must not take that bone's place.
    let mut order = from.tree.order.clone();
    order.sort_by_key(|it| from.nodes[*it].has_mesh);

    let mut found = vec![None; from.nodes.len()];
    for node in order {
        let own = &from.nodes[node];
        let Some(candidates) = namesakes.get_mut(&plain(&own.name)) else {
            continue;
        };
        let parent = from.tree.parents[node].and_then(|it| found[it]);
        let distance = |at: &usize| {
            let other = &to.nodes[candidates[*at]];
            let is_elsewhere = parent.is_some() && to.tree.parents[candidates[*at]] != parent;
            (
                is_elsewhere,
                other.has_mesh != own.has_mesh,
                other.name != own.name,
                !other.is_joint,
            )
        };
        found[node] = (0..candidates.len())
            .min_by_key(distance)
            .map(|at| candidates.remove(at));
    }
    found
}

/// `name` without its namespace. Programs that take no colon in a name write Mixamo's with an underscore or nothing.
fn plain(name: &str) -> String {
    let name = name
        .rsplit([':', '|'])
        .next()
        .unwrap_or(name)
        .to_lowercase();
    match name.strip_prefix("mixamorig") {
        Some(rest) => rest
            .trim_start_matches(|it: char| it.is_ascii_digit() || it == '_')
            .into(),
        None => name,
    }
}

#[test]
fn a_namespace_is_no_part_of_a_name() {
    for name in [
        "Hips",
        "mixamorig:Hips",
        "mixamorig12:Hips",
        "mixamorig_Hips",
        "mixamorig1Hips",
        "a:b|hips",
    ] {
        assert_eq!(plain(name), "hips");
    }
    assert_ne!(plain("Spine1"), plain("Spine2"));
}
