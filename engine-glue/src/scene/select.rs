//! Which of the world's entities a save holds, and under which ids.

use std::collections::{HashMap, HashSet};

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_reflect::{TypeRegistration, TypeRegistry};

use super::components::{MemberOf, Origin};
use super::settings::is_model_root;
use super::{EditorOnly, MainScene, SceneSettings};

/// The entity's components that reflection can read.
pub(super) fn reflected<'a>(
    world: &'a World,
    entity: Entity,
    registry: &'a TypeRegistry,
) -> Vec<(ComponentId, &'a TypeRegistration)> {
    let registration = |id| registry.get(world.components().get_info(id)?.type_id()?);
    (world.entity(entity).archetype().components().iter())
        .filter_map(|&id| Some((id, registration(id)?)))
        .filter(|(_, kind)| kind.contains::<ReflectComponent>())
        .collect()
}

/// Parents come before their children.
pub(super) fn entities(
    world: &World,
    main: Option<Entity>,
    registry: &TypeRegistry,
    settings: &SceneSettings,
) -> Vec<Entity> {
    let mut pending: Vec<_> = (world.iter_entities())
        .filter(|entity| !entity.contains::<ChildOf>())
        .map(|entity| (entity.id(), false))
        .collect();
    // The world's own order changes whenever a component is added.
    pending.sort_by_key(|(entity, _)| std::cmp::Reverse(entity.index_u32()));
    let mut chosen = Vec::new();
    while let Some((id, under_model)) = pending.pop() {
        let entity = world.entity(id);
        let kinds = reflected(world, id, registry);
        let paths = || kinds.iter().map(|(_, kind)| kind.type_info().type_path());
        let belongs = match entity.get::<MemberOf>() {
            Some(owner) => Some(owner.0) == main,
            None => !under_model && paths().any(|path| !settings.denies(path)),
        };
        let left_out = entity.contains::<IsResource>()
            || entity.contains::<Observer>()
            || entity.contains::<MainScene>()
            || (entity.contains::<EditorOnly>() && !settings.keep_editor_only)
            || paths().any(|path| settings.denies_entity_with(path));
        if belongs && !left_out {
            chosen.push(id);
            let is_model = paths().any(is_model_root);
            let children = entity
                .get::<Children>()
                .map_or(&[][..], |children| children);
            pending.extend(children.iter().rev().map(|&child| (child, is_model)));
        }
    }
    chosen
}

/// An entity keeps the id that it was loaded with. Others count up from `last`, the file's highest,
/// so that none takes the id of a despawned entity to which a skipped value still refers.
pub(super) fn ids(world: &World, entities: &[Entity], last: Option<u64>) -> HashMap<Entity, u64> {
    let mut ids = HashMap::new();
    let mut taken = HashSet::new();
    for &entity in entities {
        if let Some(origin) = world.get::<Origin>(entity)
            && taken.insert(origin.id)
        {
            ids.insert(entity, origin.id);
        }
    }
    let fresh = (last.unwrap_or(1)..u64::MAX)
        .map(|id| id + 1)
        .chain(2..)
        .filter(|id| Entity::try_from_bits(*id).is_some() && !taken.contains(id));
    let new: Vec<_> = entities
        .iter()
        .copied()
        .filter(|entity| !ids.contains_key(entity))
        .collect();
    ids.extend(new.into_iter().zip(fresh));
    ids
}
