//! Parents and children in a scene file, checked before anything is spawned.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::hierarchy;
use bevy_reflect::TypePath;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::document::SceneFile;
use super::{EditorOnly, SceneError};

/// Bevy despawns a hierarchy by recursion.
const MAX_DEPTH: usize = 256;

/// Bevy's component as a file holds it. Not every id in a file is a valid `Entity`.
#[derive(Serialize, Deserialize)]
pub(super) struct ChildOf(pub u64);

/// Gives the order of siblings; `ChildOf` decides who they are.
#[derive(Serialize, Deserialize)]
pub(super) struct Children(pub Vec<u64>);

/// The entities to spawn, each with its parent: parents first, and siblings in their order.
pub(super) fn spawn_order(
    document: &SceneFile,
    keep_editor_only: bool,
) -> Result<Vec<(u64, Option<u64>)>, SceneError> {
    let mut families = BTreeMap::<_, BTreeSet<u64>>::new();
    for &id in document.entities.keys() {
        let parent = read(document, id, hierarchy::ChildOf::type_path())?;
        // A file that another tool has pruned may name a parent that is gone.
        let parent = parent
            .map(|ChildOf(id)| id)
            .filter(|id| document.entities.contains_key(id));
        families.entry(parent).or_default().insert(id);
    }
    let mut order = Vec::new();
    let mut pending = vec![(None, 0, false)];
    while let Some((parent, depth, pruned)) = pending.pop() {
        let Some(mut unlisted) = families.remove(&parent) else {
            continue;
        };
        let mut children = Vec::new();
        if let Some(id) = parent {
            if depth == MAX_DEPTH {
                let cause = format!("entities are nested more than {MAX_DEPTH} deep");
                return Err(SceneError::at(format!("entity {id}"), cause));
            }
            if let Some(Children(listed)) = read(document, id, hierarchy::Children::type_path())? {
                children.extend(listed.into_iter().filter(|child| unlisted.remove(child)));
            }
        }
        for id in children.into_iter().chain(unlisted) {
            let marked = document.entities[&id]
                .components
                .contains_key(EditorOnly::type_path());
            let pruned = pruned || (marked && !keep_editor_only);
            if !pruned {
                order.push((id, parent));
            }
            pending.push((Some(id), depth + 1, pruned));
        }
    }
    match families.into_keys().flatten().next() {
        Some(id) => Err(SceneError::at(
            format!("entity {id}"),
            "its parents form a loop; remove one ChildOf",
        )),
        None => Ok(order),
    }
}

fn read<T: DeserializeOwned>(
    document: &SceneFile,
    id: u64,
    path: &str,
) -> Result<Option<T>, SceneError> {
    let value = document.entities[&id].components.get(path);
    let value = value.map(|value| document.options().from_str(value.get_ron()));
    (value.transpose()).map_err(|error| SceneError::at(format!("entity {id}: {path}"), error.code))
}
