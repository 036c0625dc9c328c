//! Replaces an instance's entities with those of a scene file, wholly or not at all.

use std::collections::{BTreeSet, HashMap};

use bevy_asset::AssetServer;
use bevy_ecs::prelude::*;
use bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent, ReflectResource};
use bevy_reflect::std_traits::ReflectDefault;
use bevy_reflect::{Reflect, TypeRegistry};

use super::components::{MemberOf, Members, Origin};
use super::document::{SceneFile, Values};
use super::hierarchy::spawn_order;
use super::value::{Codec, Mapper, is_relationship_target};
use super::{MainScene, SceneError, SceneSettings};

/// Children are placed and shown only under a parent that has these.
const PARENT_NEEDS: [&str; 2] = [
    "bevy_transform::components::transform::Transform",
    "bevy_camera::visibility::Visibility",
];

#[derive(Default)]
struct Decoded<'a> {
    known: Vec<(&'a ReflectComponent, Box<dyn Reflect>)>,
    skipped: Values,
}

/// Returns the paths of the types that it skipped.
pub(super) fn spawn(
    world: &mut World,
    instance: Entity,
    document: &SceneFile,
) -> Result<Vec<String>, SceneError> {
    let registry = world.resource::<AppTypeRegistry>().clone();
    let registry = &*registry.read();
    let codec = Codec {
        registry,
        options: document.options(),
    };
    let is_main = world.entity(instance).contains::<MainScene>();

    let mut entities = Vec::new();
    for (id, parent) in spawn_order(document, world.resource::<SceneSettings>().keep_editor_only)? {
        let components = decode(world, &codec, &document.entities[&id].components, false)
            .map_err(|cause| SceneError::at(format!("entity {id}"), cause))?;
        entities.push((id, parent, components));
    }
    let resources = if is_main {
        decode(world, &codec, &document.resources, true)?
    } else {
        Decoded::default()
    };
    let skipped: BTreeSet<_> = (entities.iter().map(|(_, _, components)| components))
        .chain([&resources])
        .flat_map(|values| values.skipped.keys().cloned())
        .collect();

    world.entity_mut(instance).despawn_related::<Members>();
    if !is_main {
        prepare_parent(world, instance, registry);
    }
    let mut spawned = HashMap::new();
    for (id, parent, _) in &entities {
        let parent = parent
            .map(|id| spawned[&id])
            .or((!is_main).then_some(instance));
        let mut entity = world.spawn(MemberOf(instance));
        if let Some(parent) = parent {
            entity.insert(ChildOf(parent));
        }
        spawned.insert(*id, entity.id());
    }
    let mut mapper = Mapper(|id: Entity| {
        spawned
            .get(&id.to_bits())
            .copied()
            .unwrap_or(Entity::PLACEHOLDER)
    });
    let mut insert =
        |world: &mut World, entity, kind: &ReflectComponent, mut value: Box<dyn Reflect>| {
            kind.map_entities(&mut *value, &mut mapper);
            // One of the game's observers may have despawned it already.
            if let Ok(mut entity) = world.get_entity_mut(entity) {
                kind.insert(&mut entity, value.as_partial_reflect(), registry);
            }
        };
    for (kind, value) in resources.known {
        let component = kind.register_component(world);
        let holder = world.resource_entities().get(component);
        let holder = holder.unwrap_or_else(|| world.spawn_empty().id());
        insert(world, holder, kind, value);
    }
    for (id, _, Decoded { known, skipped }) in entities {
        for (kind, value) in known {
            // Bevy can tell only now that `decode` has registered both ends of each relationship.
            let component = kind.register_component(world);
            if !is_relationship_target(world, component) {
                insert(world, spawned[&id], kind, value);
            }
        }
        if let Ok(mut entity) = world.get_entity_mut(spawned[&id]) {
            entity.insert(Origin { id, skipped });
        }
    }
    world.flush();
    Ok(skipped.into_iter().collect())
}

fn decode<'a>(
    world: &mut World,
    codec: &Codec<'a>,
    values: &Values,
    resources: bool,
) -> Result<Decoded<'a>, SceneError> {
    let mut decoded = Decoded::default();
    for (path, text) in values {
        let found = (codec.registry.get_with_type_path(path))
            .filter(|kind| kind.contains::<ReflectResource>() == resources)
            .and_then(|kind| Some((kind, kind.data::<ReflectComponent>()?)));
        let Some((kind, component)) = found else {
            decoded.skipped.insert(path.clone(), text.clone());
            continue;
        };
        component.register_component(world);
        if kind.type_info().is::<ChildOf>() || kind.type_info().is::<Children>() {
            continue;
        }
        let value = codec.read(text, kind, world.resource::<AssetServer>());
        let value = value.map_err(|cause| SceneError::at(path, cause))?;
        decoded.known.push((component, value));
    }
    Ok(decoded)
}

/// Goes by reflection, so that this crate need not depend on the crates of those types.
fn prepare_parent(world: &mut World, instance: Entity, registry: &TypeRegistry) {
    for path in PARENT_NEEDS {
        let mut entity = world.entity_mut(instance);
        if let Some(kind) = registry.get_with_type_path(path)
            && let Some(component) = kind.data::<ReflectComponent>()
            && let Some(default) = kind.data::<ReflectDefault>()
            && !entity.contains_type_id(kind.type_id())
        {
            let value = default.default();
            component.insert(&mut entity, value.as_partial_reflect(), registry);
        }
    }
}
