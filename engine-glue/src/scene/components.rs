//! The components that place scenes and track their entities, and the message that reports on them.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;

use super::SceneError;
use super::document::{SceneFile, Values};

/// Spawns a scene as children of this entity. A save holds this reference and not those children.
///
/// Changing `source` replaces them, and removing the component despawns them.
#[derive(Component, Reflect, Clone, Debug, PartialEq, Eq)]
#[reflect(Component, no_auto_register)]
#[type_path = "bevy_rpak::scene"]
#[non_exhaustive]
pub struct SceneInstance {
    /// The scene's path from the asset root, such as `scenes/crates.ron`.
    pub source: String,
}

impl SceneInstance {
    /// An instance of the scene at this asset path.
    pub fn new(source: impl Into<String>) -> Self {
        let source = source.into();
        Self { source }
    }
}

/// Marks the [`SceneInstance`] that is the world's own scene. Its entities have no parent, its
/// resources are inserted, and a save holds its contents.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct MainScene;

/// Leaves this entity and its descendants out when a scene is loaded or saved.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component, no_auto_register)]
#[type_path = "bevy_rpak::scene"]
pub struct EditorOnly;

/// Sent each time a scene is spawned or fails to. Failures and skipped types are logged too.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SceneReport {
    /// The entity with the [`SceneInstance`].
    pub instance: Entity,
    /// The scene's asset path.
    pub source: String,
    /// The sorted paths of the types that were skipped because the game has not registered them.
    pub skipped: Vec<String>,
    /// Why nothing was spawned. The instance keeps the entities that it had.
    pub error: Option<SceneError>,
}

/// The instance that spawned this entity.
#[derive(Component)]
#[relationship(relationship_target = Members)]
pub(super) struct MemberOf(pub Entity);

#[derive(Component)]
#[relationship_target(relationship = MemberOf, linked_spawn)]
pub(super) struct Members(Vec<Entity>);

/// What the next save needs from the file. The id is kept because skipped values may refer to it.
#[derive(Component, Default)]
pub(super) struct Origin {
    pub id: u64,
    pub skipped: Values,
}

/// The version that an instance's entities came from.
#[derive(Component)]
pub(super) struct Spawned {
    pub source: String,
    pub document: Arc<SceneFile>,
}
