//! `bevy_rpak` as it was released. If this stops compiling, so does somebody's game.

#![allow(dead_code, deprecated, reason = "the check is that this compiles")]

use std::fmt::Debug;

use bevy_app::Plugin;
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::{Error, Vfs, VfsBuilder};

const _: fn(VfsBuilder) -> RpakPlugin = RpakPlugin::new;
const _: fn() -> rpak_vfs::VfsBuilder = RpakPlugin::settings;
const _: fn(&RpakPlugin) -> Result<&Vfs, &Error> = RpakPlugin::vfs;

fn plugin(it: RpakPlugin) -> impl Plugin + Debug + Default {
    it
}

#[cfg(feature = "scenes")]
mod scene {
    use std::collections::BTreeMap;
    use std::fmt::Debug;
    use std::path::Path;

    use bevy_ecs::prelude::{Component, Entity, Message, Resource, World};
    use bevy_reflect::{FromReflect, GetTypeRegistration, TypePath, Typed};
    use bevy_rpak::scene::{
        self, EditorOnly, MainScene, Saved, SceneError, SceneInstance, SceneReport, SceneSettings,
    };

    const _: fn(&World) -> Result<Saved, SceneError> = scene::to_ron;
    const _: fn(SceneSettings) -> SceneSettings = SceneSettings::without_main_scene;
    const _: fn(SceneSettings) -> SceneSettings = SceneSettings::keep_editor_only;

    fn save(world: &mut World, file: impl AsRef<Path>) -> Result<Saved, SceneError> {
        scene::save(world, file)
    }

    fn settings<T: TypePath, C: Component + TypePath, R: Resource + TypePath>(
        path: impl Into<String>,
    ) -> impl Resource + Clone + Debug + Default {
        let settings: SceneSettings = SceneSettings::default().deny::<T>().deny_path(path);
        settings.deny_entities_with::<C>().save_resource::<R>()
    }

    fn reflected(_: &(impl FromReflect + GetTypeRegistration + Typed)) {}

    fn instance(source: impl Into<String>) -> impl Component + Clone + Debug + Eq {
        let it: SceneInstance = SceneInstance::new(source);
        let _: &String = &it.source;
        reflected(&it);
        it
    }

    fn main_scene() -> impl Component + Copy + Debug + Default {
        MainScene
    }

    fn editor_only() -> impl Component + Copy + Debug + Default {
        reflected(&EditorOnly);
        EditorOnly
    }

    fn report(it: SceneReport) -> impl Message + Clone + Debug {
        let _: (Entity, &String) = (it.instance, &it.source);
        let _: (&Vec<String>, &Option<SceneError>) = (&it.skipped, &it.error);
        it
    }

    fn error(it: SceneError) -> impl std::error::Error + Clone + Eq + Send + Sync {
        it
    }

    fn saved(it: Saved) -> impl Clone + Debug + Send + Sync {
        let _: (&String, &BTreeMap<String, String>) = (&it.text, &it.left_out);
        it
    }
}
