//! Finds the character's node for each node of a clip's file, by its name.

use std::collections::{HashMap, HashSet};

use super::rig::{Node, Rig};

/// For each node of `from`, the node of `to`. None is given twice.
pub(super) fn by_name(from: &Rig, to: &Rig) -> Vec<Option<usize>> {
    let unnumbered = unnumbered_names(from, to);
    let mut namesakes = HashMap::<_, Vec<usize>>::new();
    for &node in &to.tree.order {
        namesakes
            .entry(plain(unnumbered[node]))
            .or_default()
            .push(node);
    }
    namesakes.remove("");
    // A mesh may be named after a bone, and must not take that bone's place.
    let mut order = from.tree.order.clone();
    order.sort_by_key(|it| from.nodes[*it].has_mesh);

    // Nor must a node around the skeleton, such as the `root` that Blender puts in a USD file.
    let names = Vec::from_iter(from.nodes.iter().map(|it| plain(&it.name)));
    let mut is_outer = vec![false; names.len()];
    for &node in order.iter().filter(|it| !from.nodes[**it].has_mesh) {
        for above in from.tree.ancestors(node) {
            is_outer[above] |= names[above] == names[node];
        }
    }

    let mut found = vec![None; from.nodes.len()];
    for node in order {
        let own = &from.nodes[node];
        let candidates = namesakes.get_mut(&names[node]);
        let Some(candidates) = candidates.filter(|it| it.len() > 1 || !is_outer[node]) else {
            continue;
        };
        let parent = from.tree.parents[node].and_then(|it| found[it]);
        let distance = |at: &usize| {
            let other = &to.nodes[candidates[*at]];
            let is_elsewhere = parent.is_some() && to.tree.parents[candidates[*at]] != parent;
            (
                is_elsewhere,
                other.has_mesh != own.has_mesh,
                unnumbered[candidates[*at]] != own.name,
                !other.is_joint,
            )
        };
        found[node] = (0..candidates.len())
            .min_by_key(distance)
            .map(|at| candidates.remove(at));
    }
    found
}

/// The names of the nodes of `to`. Where `from` has siblings of one name, a fix-up may have numbered them in `to`.
fn unnumbered_names<'a>(from: &Rig, to: &'a Rig) -> Vec<&'a str> {
    let mut seen = HashSet::new();
    let places = from
        .nodes
        .iter()
        .map(|it| &*it.name)
        .zip(&from.tree.parents);
    let twins = HashSet::<&str>::from_iter(places.filter(|it| !seen.insert(*it)).map(|it| it.0));
    let unnumbered = |node: &'a Node| match node.name.rsplit_once('.') {
        Some((stem, number)) if twins.contains(stem) && number.parse::<u32>().is_ok() => stem,
        _ => &node.name,
    };
    to.nodes.iter().map(unnumbered).collect()
}

/// For each morph target of `to`, that of `from`. They are matched by name, or else by their order.
pub(super) fn morph_targets(from: &Node, to: &Node) -> Vec<Option<usize>> {
    let targets = 0..to.morph_weights.len();
    if from.morph_names.is_empty() || to.morph_names.is_empty() {
        return targets.map(Some).collect();
    }
    let names = Vec::from_iter(from.morph_names.iter().map(|it| it.to_lowercase()));
    // Maya writes its deformer's name first, as in `blendShape1.smile`.
    let is_end = |long: &str, short: &str| long.split_once('.').is_some_and(|it| it.1 == short);
    let source = |at: usize| {
        let wanted = to.morph_names.get(at)?;
        let lower = wanted.to_lowercase();
        let is_like = |it: &String| *it == lower || is_end(it, &lower) || is_end(&lower, it);
        let same = from.morph_names.iter().position(|it| it == wanted);
        same.or_else(|| names.iter().position(is_like))
    };
    targets.map(source).collect()
}

/// `name` without its namespace. Programs that take no colon in a name write Mixamo's with an underscore or nothing,
/// and USD has an underscore for every other mark too.
fn plain(name: &str) -> String {
    let name = name
        .rsplit([':', '|'])
        .next()
        .unwrap_or(name)
        .to_lowercase()
        .replace(|it: char| !it.is_alphanumeric(), "_");
    match name.strip_prefix("mixamorig") {
        Some(rest) => rest
            .trim_start_matches(|it: char| it.is_ascii_digit() || it == '_')
            .into(),
        None => name.trim_start_matches('_').into(),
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
    assert_eq!(plain("upperarm.l"), plain("upperarm_l"));
    assert_eq!(plain("1H Sword"), plain("_1H_Sword"));
    assert_ne!(plain("Spine1"), plain("Spine2"));
}
