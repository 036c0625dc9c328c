//! Keeps each `SceneInstance` in step with its file.

use std::iter;
use std::sync::Arc;

use bevy_asset::{AssetLoadFailedEvent, AssetServer, Assets, Handle};
use bevy_ecs::message::MessageCursor;
use bevy_ecs::prelude::*;

use super::components::{MemberOf, Members, Spawned};
use super::document::{SceneAsset, SceneFile};
use super::save::adopt_saved;
use super::spawn::spawn;
use super::{MainScene, SceneError, SceneInstance, SceneReport};

const MAX_NESTING: usize = 32;

/// The file that an instance follows.
#[derive(Component)]
pub(super) struct Following {
    source: String,
    /// `None` if the source was refused.
    handle: Option<Handle<SceneAsset>>,
    /// The version that was last tried, whether or not it spawned.
    tried: Option<Arc<SceneFile>>,
}

type Instances = QueryState<(Entity, &'static SceneInstance, Option<&'static Following>)>;
type Removed = QueryState<Entity, (With<Following>, Without<SceneInstance>)>;

pub(super) fn update(
    world: &mut World,
    instances: &mut Instances,
    removed: &mut Removed,
    mut failures: Local<MessageCursor<AssetLoadFailedEvent<SceneAsset>>>,
) {
    for entity in removed.iter(world).collect::<Vec<_>>() {
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity
                .despawn_related::<Members>()
                .remove::<(Following, Spawned)>();
        }
    }
    let mut failed = Vec::new();
    for failure in failures.read(world.resource()) {
        for (entity, _, following) in instances.iter(world) {
            if let Some(Following { source, handle, .. }) = following
                && handle.as_ref().is_some_and(|it| it.id() == failure.id)
            {
                failed.push((entity, source.clone(), SceneError::new(&failure.error)));
            }
        }
    }
    for (entity, source, error) in failed {
        // Bevy has logged it.
        send(world, entity, source, Err(error));
    }
    // Nested scenes that are in memory come back in the same frame as a parent that was reloaded.
    loop {
        follow_new_sources(world, instances);
        if !spawn_new_versions(world, instances) {
            break;
        }
    }
}

fn follow_new_sources(world: &mut World, instances: &mut Instances) {
    let changed: Vec<_> = (instances.iter(world))
        .filter(|(_, wanted, following)| following.is_none_or(|old| old.source != wanted.source))
        .map(|(entity, wanted, _)| (entity, wanted.source.clone()))
        .collect();
    for (entity, source) in changed {
        let handle = match checked_path(world, entity, &source) {
            // Not parsed, as Bevy would take a `#` in the name for a label.
            Ok(path) => {
                let path = bevy_asset::AssetPath::from_path_buf(path.into());
                Some(world.resource::<AssetServer>().load(path))
            }
            Err(error) => {
                report(world, entity, source.clone(), Err(error));
                None
            }
        };
        world.entity_mut(entity).insert(Following {
            source,
            handle,
            tried: None,
        });
    }
}

/// The source in its one spelling, unless it is among the scenes that hold this instance.
fn checked_path(world: &World, instance: Entity, source: &str) -> Result<String, SceneError> {
    let normal = |source: &str| rpak_vfs::AssetPath::new(source).map(|path| path.to_string());
    let path = normal(source).map_err(SceneError::new)?;
    let owner = |&entity: &Entity| world.get::<MemberOf>(entity).map(|owner| owner.0);
    let mut chain: Vec<_> = iter::successors(owner(&instance), owner)
        .filter_map(|owner| normal(&world.get::<Following>(owner)?.source).ok())
        .collect();
    chain.reverse();
    let cause = if chain.contains(&path) {
        "a scene holds itself".into()
    } else if chain.len() >= MAX_NESTING {
        format!("scenes are nested more than {MAX_NESTING} deep")
    } else {
        return Ok(path);
    };
    let chain = chain.join(" -> ");
    Err(SceneError::new(format!(
        "{cause}: {chain} -> {path}; remove one SceneInstance"
    )))
}

/// Returns whether there was one.
fn spawn_new_versions(world: &mut World, instances: &mut Instances) -> bool {
    let assets = world.resource::<Assets<SceneAsset>>();
    let due: Vec<_> = (instances.iter(world))
        .filter_map(|(entity, _, following)| {
            let following = following?;
            let SceneAsset(document) = assets.get(following.handle.as_ref()?)?;
            let tried =
                (following.tried.as_ref()).is_some_and(|tried| Arc::ptr_eq(tried, document));
            (!tried).then(|| (entity, document.clone()))
        })
        .collect();
    for (entity, document) in &due {
        // The instance is gone if the scene that held it was replaced just now.
        let Some(mut following) = world.get_mut::<Following>(*entity) else {
            continue;
        };
        following.tried = Some(document.clone());
        let source = following.source.clone();
        let outcome = if world.entity(*entity).contains::<MainScene>()
            && adopt_saved(world, *entity, &source, document)
        {
            Ok(Vec::new())
        } else {
            spawn(world, *entity, document).map_err(|cause| SceneError::at(&source, cause))
        };
        if let (Ok(_), Ok(mut entity)) = (&outcome, world.get_entity_mut(*entity)) {
            entity.insert(Spawned {
                source: source.clone(),
                document: document.clone(),
            });
        }
        report(world, *entity, source, outcome);
    }
    !due.is_empty()
}

pub(super) fn report(
    world: &mut World,
    instance: Entity,
    source: String,
    outcome: Result<Vec<String>, SceneError>,
) {
    match &outcome {
        Ok(skipped) if skipped.is_empty() => {}
        Ok(skipped) => log::warn!(
            "{source}: skipped {}; register each type, with #[reflect(Component)] or #[reflect(Resource)]",
            skipped.join(", ")
        ),
        Err(error) => log::error!("{error}"),
    }
    send(world, instance, source, outcome);
}

fn send(
    world: &mut World,
    instance: Entity,
    source: String,
    outcome: Result<Vec<String>, SceneError>,
) {
    let error = outcome.as_ref().err().cloned();
    let skipped = outcome.unwrap_or_default();
    world.write_message(SceneReport {
        instance,
        source,
        skipped,
        error,
    });
}
