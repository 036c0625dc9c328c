//! Writes the world as a scene file.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io::Write;
use std::path::Path;

use bevy_ecs::component::ComponentId;
use bevy_ecs::prelude::*;
use bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent, ReflectResource};
use bevy_reflect::{TypePath, TypeRegistration};
use rpak_archive::AtomicFile;

use super::components::{MemberOf, Origin, Spawned};
use super::document::{Record, SceneFile, Values};
use super::value::{Codec, Mapper, build, is_relationship_target};
use super::{MainScene, SceneError, SceneSettings, hierarchy, select};

/// The world as a scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// The file's text.
    pub text: String,
    /// Types with a value that could not be written, each with the cause. A handle to an asset that
    /// has no path is one.
    pub left_out: BTreeMap<String, String>,
}

/// The last save, kept to recognise it when hot reload brings it back.
#[derive(Resource)]
struct LastSave {
    document: SceneFile,
    ids: HashMap<Entity, u64>,
}

/// The main scene as it is now, with the entities that the game has added.
///
/// It is an error if the main scene is still loading or has never loaded: a save would lose it.
pub fn to_ron(world: &World) -> Result<Saved, SceneError> {
    Ok(capture(world)?.0)
}

/// Writes [`to_ron`] to a file on disk, which is replaced whole or not at all.
pub fn save(world: &mut World, file: impl AsRef<Path>) -> Result<Saved, SceneError> {
    let file = file.as_ref();
    let (saved, last) = capture(world).map_err(|cause| SceneError::at(file.display(), cause))?;
    let output = AtomicFile::create(file).map_err(SceneError::new)?;
    (output.file().write_all(saved.text.as_bytes()))
        .and_then(|()| output.file().sync_all())
        .map_err(|cause| SceneError::at(file.display(), cause))?;
    output.commit().map_err(SceneError::new)?;
    for (path, cause) in &saved.left_out {
        log::warn!("{}: left out {path}: {cause}", file.display());
    }
    world.insert_resource(last);
    Ok(saved)
}

/// If the main scene's new version is the game's own save, the entities in the world become that
/// scene's. Spawning it would double those that the game had added.
pub(super) fn adopt_saved(
    world: &mut World,
    main: Entity,
    source: &str,
    document: &SceneFile,
) -> bool {
    let last = world.get_resource::<LastSave>();
    let Some(ids) = last
        .filter(|last| last.document == *document)
        .map(|last| last.ids.clone())
    else {
        // From here on the world no longer holds what was saved.
        world.remove_resource::<LastSave>();
        return false;
    };
    // Another source is a request to go back to a saved game, which replaces all that it holds.
    let reloaded = world
        .get::<Spawned>(main)
        .is_some_and(|old| old.source == source);
    for (entity, id) in ids {
        match world.get_entity_mut(entity) {
            Ok(mut entity) if reloaded => {
                entity.insert(MemberOf(main));
                entity.entry::<Origin>().or_default().into_mut().id = id;
            }
            Ok(entity) => entity.despawn(),
            Err(_) => {}
        }
    }
    if !reloaded {
        world.remove_resource::<LastSave>();
    }
    reloaded
}

fn capture(world: &World) -> Result<(Saved, LastSave), SceneError> {
    let (Some(registry), Some(settings)) = (
        world.get_resource::<AppTypeRegistry>(),
        world.get_resource::<SceneSettings>(),
    ) else {
        return Err(SceneError::new(
            "this world has no scenes; add RpakPlugin to its app",
        ));
    };
    let registry = &*registry.read();
    let main = world.iter_entities().find(EntityRef::contains::<MainScene>);
    let empty = SceneFile::default();
    let loaded = match main.map(|main| main.get::<Spawned>()) {
        None => &empty,
        Some(Some(spawned)) => &*spawned.document,
        Some(None) => {
            return Err(SceneError::new(
                "the main scene has not loaded, so a save would lose it; wait for its SceneReport",
            ));
        }
    };
    let entities = select::entities(world, main.map(|main| main.id()), registry, settings);
    let ids = select::ids(world, &entities, loaded.entities.keys().max().copied());
    let taken: HashSet<_> = ids.values().collect();
    let mut unused = (1..)
        .filter(|id| !taken.contains(id))
        .filter_map(Entity::try_from_bits);
    let mut writer = Writer {
        world,
        settings,
        codec: Codec {
            registry,
            options: loaded.options(),
        },
        ids: &ids,
        nobody: unused.next().unwrap_or(Entity::PLACEHOLDER),
        left_out: BTreeMap::new(),
    };
    let mut document = SceneFile {
        resources: writer.resources(loaded),
        extensions: loaded.extensions,
        ..SceneFile::default()
    };
    for entity in entities {
        let components = writer.components(entity)?;
        document
            .entities
            .insert(ids[&entity], Record { components });
    }
    let saved = Saved {
        text: document.text()?,
        left_out: writer.left_out,
    };
    Ok((saved, LastSave { document, ids }))
}

struct Writer<'a> {
    world: &'a World,
    settings: &'a SceneSettings,
    codec: Codec<'a>,
    ids: &'a HashMap<Entity, u64>,
    /// Stands for an entity that is not in the file.
    nobody: Entity,
    left_out: BTreeMap<String, String>,
}

impl Writer<'_> {
    fn resources(&mut self, loaded: &SceneFile) -> Values {
        let (world, registry) = (self.world, self.codec.registry);
        let mut values = loaded.resources.clone();
        let paths = loaded.resources.keys().map(String::as_str);
        for path in paths.chain(self.settings.resources.clone()) {
            let kind = registry.get_with_type_path(path);
            let Some(kind) = kind.filter(|kind| kind.contains::<ReflectResource>()) else {
                if !values.contains_key(path) {
                    let cause = "it is not registered with #[reflect(Resource)]";
                    self.left_out.insert(path.into(), cause.into());
                }
                continue;
            };
            values.remove(path);
            if let Some(id) = world.components().get_valid_id(kind.type_id())
                && let Some(holder) = world.resource_entities().get(id)
            {
                self.add(&mut values, holder, id, kind);
            }
        }
        values.retain(|path, _| !self.settings.denies(path));
        values
    }

    fn components(&mut self, entity: Entity) -> Result<Values, SceneError> {
        let world = self.world;
        let origin = world.get::<Origin>(entity);
        let mut values = origin
            .map(|origin| origin.skipped.clone())
            .unwrap_or_default();
        values.retain(|path, _| !self.settings.denies(path));
        for (id, kind) in select::reflected(world, entity, self.codec.registry) {
            if !kind.type_info().is::<ChildOf>() && !is_relationship_target(world, id) {
                self.add(&mut values, entity, id, kind);
            }
        }
        if let Some(child_of) = world.get::<ChildOf>(entity) {
            let parent = hierarchy::ChildOf(self.ids[&child_of.parent()]);
            let text = self.codec.write_plain(&parent)?;
            values.insert(ChildOf::type_path().into(), text);
        }
        let children = world.get::<Children>(entity).into_iter().flatten();
        let children: Vec<_> = children
            .filter_map(|child| self.ids.get(child).copied())
            .collect();
        if !children.is_empty() {
            let text = self.codec.write_plain(&hierarchy::Children(children))?;
            values.insert(Children::type_path().into(), text);
        }
        Ok(values)
    }

    fn add(
        &mut self,
        values: &mut Values,
        entity: Entity,
        id: ComponentId,
        kind: &TypeRegistration,
    ) {
        let path = kind.type_info().type_path();
        let component = kind
            .data::<ReflectComponent>()
            .filter(|_| !self.settings.denies(path));
        let Some((component, value)) = component
            .and_then(|component| Some((component, component.reflect(self.world.entity(entity))?)))
        else {
            return;
        };
        let mut dangles = false;
        let mut mapper = Mapper(|target: Entity| {
            let id = self.ids.get(&target);
            let id = id.copied().and_then(Entity::try_from_bits);
            dangles |= id.is_none();
            id.unwrap_or(self.nobody)
        });
        let copy = value
            .reflect_clone()
            .or_else(|_| build(value.as_partial_reflect(), kind));
        let text = copy.and_then(|mut copy| {
            component.map_entities(&mut *copy, &mut mapper);
            self.codec.write(copy.as_partial_reflect())
        });
        let info = self.world.components().get_info(id);
        // Bevy would remove a relationship to nobody as soon as it was loaded.
        if dangles && info.is_some_and(|info| info.relationship_accessor().is_some()) {
            return;
        }
        match text {
            Ok(text) => _ = values.insert(path.into(), text),
            Err(cause) => _ = self.left_out.insert(path.into(), cause.to_string()),
        }
    }
}
