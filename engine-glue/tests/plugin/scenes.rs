//! Loading, nesting and reloading scenes.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_asset::{Asset, AssetApp, Handle};
use bevy_ecs::prelude::*;
use bevy_reflect::{Reflect, TypePath};
use bevy_rpak::RpakPlugin;
use bevy_rpak::scene::{MainScene, SceneInstance, SceneReport, SceneSettings};

use crate::game::{Scratch, loose_and_packed, server, unfinished_app, watching};

pub const MAIN: &str = "scenes/main.ron";

#[derive(Component, Reflect, Debug, PartialEq)]
#[reflect(Component)]
#[type_path = "game"]
pub struct Health(pub u32);

#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "game"]
pub struct Follows(#[entities] pub Entity);

#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "game"]
pub struct Stock(pub HashMap<String, u32>);

#[derive(Asset, TypePath)]
pub struct Picture;

#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "game"]
pub struct Flag(pub Handle<Picture>);

#[derive(Resource, Reflect, Debug, PartialEq)]
#[reflect(Resource)]
#[type_path = "game"]
pub struct Tide(pub u32);

pub fn register(app: &mut App) {
    app.init_asset::<Picture>()
        .register_type::<(Health, Follows, Stock, Flag, Tide)>();
}

/// A file of entities, each with an id, a name and more components.
pub fn scene(entities: &[(u64, &str, &str)]) -> String {
    let entity = |(id, name, more): &(u64, &str, &str)| {
        format!("{id}: (components: {{\"bevy_ecs::name::Name\": \"{name}\", {more}}}),\n")
    };
    let entities: String = entities.iter().map(entity).collect();
    format!("(resources: {{}}, entities: {{\n{entities}}})")
}

pub fn nests(source: &str) -> String {
    format!(r#""bevy_rpak::scene::SceneInstance": (source: "{source}")"#)
}

pub fn child_of(id: u64) -> String {
    format!(r#""bevy_ecs::hierarchy::ChildOf": ({id})"#)
}

/// Runs `test` from a folder and from a pack.
pub fn both(files: &[(&str, &str)], test: impl Fn(&mut App)) {
    loose_and_packed(files, |app| {
        register(app);
        test(app);
    });
}

/// An app over a folder whose files the test can change. It reloads only when told to.
pub fn project(files: &[(&str, &str)]) -> (Scratch, App) {
    project_with(files, false)
}

fn project_with(files: &[(&str, &str)], watch: bool) -> (Scratch, App) {
    let scratch = Scratch::new();
    for (path, text) in files {
        scratch.write(path, text);
    }
    let mut app = unfinished_app(RpakPlugin::new(scratch.settings()), watching(watch));
    app.finish();
    register(&mut app);
    (scratch, app)
}

pub fn reports(app: &mut App, count: usize) -> Vec<SceneReport> {
    let (mut reports, start) = (Vec::new(), Instant::now());
    while reports.len() < count {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "only {reports:?}"
        );
        app.update();
        let mut sent = app.world_mut().resource_mut::<Messages<SceneReport>>();
        reports.extend(sent.drain());
    }
    reports
}

pub fn spawned(app: &mut App, count: usize) {
    for report in reports(app, count) {
        assert_eq!(report.error, None);
    }
}

fn error(app: &mut App, count: usize) -> String {
    let last = reports(app, count).pop().unwrap();
    last.error.unwrap().to_string()
}

pub fn reload(app: &App, path: &'static str) {
    server(app).reload(path);
}

/// Every named entity as `parent/child`, sorted.
pub fn names(app: &mut App) -> Vec<String> {
    fn path(world: &World, entity: Entity) -> String {
        let parent = world
            .get::<ChildOf>(entity)
            .map(|parent| path(world, parent.0) + "/");
        parent.unwrap_or_default() + world.get::<Name>(entity).unwrap()
    }
    let world = app.world_mut();
    let mut named = world.query_filtered::<Entity, With<Name>>();
    let mut names: Vec<_> = named
        .iter(world)
        .map(|entity| path(world, entity))
        .collect();
    names.sort();
    names
}

pub fn named(app: &mut App, name: &str) -> Entity {
    let mut all = app.world_mut().query::<(Entity, &Name)>();
    all.iter(app.world())
        .find(|found| found.1.as_str() == name)
        .unwrap()
        .0
}

#[test]
fn the_main_scene_loads_with_its_references_handles_and_resources() {
    let text = scene(&[
        (7, "Gull", r#""game::Follows": (9), "game::Health": (3)"#),
        (9, "Boat", r#""game::Flag": (Path("flags/red.png#Top"))"#),
        (1 << 32, "Pier", ""),
        (2, "Post", &child_of(1 << 32)),
    ])
    .replace("resources: {}", r#"resources: {"game::Tide": (4)}"#);
    both(&[(MAIN, &text)], |app| {
        spawned(app, 1);
        assert_eq!(names(app), ["Boat", "Gull", "Pier", "Pier/Post"]);
        let (gull, boat) = (named(app, "Gull"), named(app, "Boat"));
        let world = app.world();
        assert_eq!(world.get::<Follows>(gull).unwrap().0, boat);
        assert_eq!(world.get(gull), Some(&Health(3)));
        assert_eq!(world.resource::<Tide>(), &Tide(4));
        let flag = world.get::<Flag>(boat).unwrap().0.path().unwrap();
        assert_eq!(flag.to_string(), "flags/red.png#Top");
    });
}

#[test]
fn project_toml_names_the_main_scene() {
    let (usual, other) = (scene(&[(1, "Usual", "")]), scene(&[(1, "Other", "")]));
    let manifest = ("project.toml", "\u{feff}main_scene = 'scenes/other.ron'");
    both(
        &[manifest, (MAIN, &usual), ("scenes/other.ron", &other)],
        |app| {
            spawned(app, 1);
            assert_eq!(names(app), ["Other"]);
        },
    );
    both(&[manifest, (MAIN, &usual)], |app| {
        assert!(error(app, 1).contains("scenes/other.ron"));
    });
}

#[test]
fn nothing_starts_when_the_default_is_absent_or_switched_off() {
    let starts_nothing = |app: &mut App| {
        app.update();
        let world = app.world_mut();
        assert_eq!(world.query::<&MainScene>().iter(world).count(), 0);
        assert!(world.resource::<Messages<SceneReport>>().is_empty());
    };
    both(&[("a.txt", "")], starts_nothing);
    both(&[(MAIN, &scene(&[]))], |app| {
        app.insert_resource(SceneSettings::default().without_main_scene());
        starts_nothing(app);
    });
}

#[test]
fn editor_only_entities_are_pruned_with_their_descendants() {
    let text = scene(&[
        (1, "Pier", ""),
        (2, "Handle", &child_of(3)),
        (
            3,
            "Gizmo",
            &(child_of(1) + r#", "bevy_rpak::scene::EditorOnly": ()"#),
        ),
    ]);
    both(&[(MAIN, &text)], |app| {
        spawned(app, 1);
        assert_eq!(names(app), ["Pier"]);
    });
    both(&[(MAIN, &text)], |app| {
        app.insert_resource(SceneSettings::default().keep_editor_only());
        spawned(app, 1);
        assert_eq!(names(app), ["Pier", "Pier/Gizmo", "Pier/Gizmo/Handle"]);
    });
}

#[test]
fn instances_nest_and_follow_their_component() {
    let main = scene(&[(1, "A", &nests("stack.ron")), (2, "B", &nests("stack.ron"))]);
    let stack = scene(&[(1, "Stack", &nests("crate.ron"))]);
    let single = scene(&[(1, "Crate", "")]);
    let files = [
        (MAIN, &*main),
        ("stack.ron", &stack),
        ("crate.ron", &single),
    ];
    both(&files, |app| {
        spawned(app, 5);
        assert_eq!(
            names(app),
            [
                "A",
                "A/Stack",
                "A/Stack/Crate",
                "B",
                "B/Stack",
                "B/Stack/Crate"
            ]
        );
        let (a, b) = (named(app, "A"), named(app, "B"));
        app.world_mut()
            .entity_mut(a)
            .insert(SceneInstance::new("crate.ron"));
        app.world_mut().entity_mut(b).remove::<SceneInstance>();
        spawned(app, 1);
        assert_eq!(names(app), ["A", "A/Crate", "B"]);
    });
}

#[test]
fn a_cycle_is_an_error_that_names_the_chain() {
    let main = scene(&[(1, "Main", &nests("a.ron"))]);
    let a = scene(&[(1, "A", &nests("./scenes/main.ron"))]);
    both(&[(MAIN, &main), ("a.ron", &a)], |app| {
        let error = error(app, 3);
        assert!(
            error.contains("scenes/main.ron -> a.ron -> scenes/main.ron"),
            "{error}"
        );
        assert_eq!(names(app), ["Main", "Main/A"]);
    });
}

#[test]
fn a_reload_respawns_and_a_broken_save_keeps_the_last_good_scene() {
    let main = scene(&[(1, "Old", &nests("a.ron"))]);
    let (scratch, mut app) = project(&[(MAIN, &main), ("a.ron", &scene(&[(1, "A", "")]))]);
    let write = |app: &App, path, text: &str| {
        scratch.write(path, text);
        reload(app, path);
    };
    spawned(&mut app, 2);
    write(&app, "a.ron", &scene(&[(1, "B", "")]));
    spawned(&mut app, 1);
    for broken in [
        "",
        &main[..40],
        &scene(&[(1, "New", r#""game::Health": ("full")"#)]),
    ] {
        write(&app, MAIN, broken);
        assert!(error(&mut app, 1).contains(MAIN));
        assert_eq!(names(&mut app), ["Old", "Old/B"]);
    }
    write(&app, MAIN, &main.replace("Old", "New"));
    spawned(&mut app, 2);
    assert_eq!(names(&mut app), ["New", "New/B"]);
}

#[test]
fn files_load_as_windows_editors_save_them() {
    let text = format!("\u{feff}{}", scene(&[(1, "Kaj på ön", "")])).replace('\n', "\r\n");
    let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect();
    for bytes in [
        text.clone().into_bytes(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ] {
        loose_and_packed(&[(MAIN, &bytes)], |app| {
            spawned(app, 1);
            assert_eq!(names(app), ["Kaj på ön"]);
        });
    }
    loose_and_packed(&[(MAIN, b"// p\xe5\n(entities: {})")], |app| {
        assert!(error(app, 1).contains("save the file as UTF-8"));
    });
}

#[test]
fn mistakes_are_errors_that_name_the_file_and_the_cause() {
    let deep = |open: &str, close: &str| {
        let value = format!(r#""a::B": {}{}"#, open.repeat(5000), close.repeat(5000));
        scene(&[(1, "A", &value)])
    };
    let parents: Vec<_> = (0..1000).map(child_of).collect();
    let tower: Vec<_> = (1..)
        .zip(&parents)
        .map(|(id, parent)| (id, "A", parent.as_str()))
        .collect();
    for (text, cause) in [
        (deep("[", "]"), "nested too deeply"),
        (deep("(a:", ")"), "nested too deeply"),
        (deep("Some(", ")"), "nested too deeply"),
        (scene(&tower), "nested more than 256 deep"),
        (
            scene(&[(1, "A", &child_of(2)), (2, "B", &child_of(1))]),
            "form a loop",
        ),
        (
            scene(&[(1, "A", ""), (1, "B", "")]),
            "line 3: 1 is listed twice",
        ),
        (
            scene(&[(5, "A", r#""game::Health": (-1)"#)]),
            "entity 5: game::Health",
        ),
    ] {
        both(&[(MAIN, &text)], |app| {
            let error = error(app, 1);
            assert!(error.contains(MAIN) && error.contains(cause), "{error}");
            assert!(names(app).is_empty());
        });
    }
    both(&[(MAIN, &scene(&tower[..256]))], |app| {
        spawned(app, 1);
        reload(app, MAIN);
        spawned(app, 1);
        assert_eq!(names(app).len(), 256);
    });
}

#[test]
fn scenes_nest_only_so_deep() {
    let link = |n| scene(&[(1, "A", &nests(&format!("{}.ron", n + 1)))]);
    let links = Vec::from_iter((0..40).map(|n| (format!("{n}.ron"), link(n))));
    let mut files = Vec::from_iter(links.iter().map(|(path, text)| (&**path, &**text)));
    files[0].0 = MAIN;
    both(&files, |app| {
        assert!(error(app, 33).contains("nested more than 32 deep"));
        reload(app, MAIN);
        assert!(error(app, 33).contains("nested more than 32 deep"));
    });
}

#[cfg(feature = "watch")]
#[test]
fn the_watcher_brings_in_the_fix_to_a_scene_that_never_loaded() {
    let (scratch, mut app) = project_with(&[(MAIN, "(entities: {")], true);
    assert!(error(&mut app, 1).contains(MAIN));
    for name in ["Pier", "Quay"] {
        scratch.write(MAIN, scene(&[(1, name, "")]));
        while names(&mut app) != [name] {
            reports(&mut app, 1);
        }
    }
}

#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "game"]
#[relationship(relationship_target = Boats)]
struct MooredAt(Entity);

#[derive(Component, Reflect)]
#[reflect(Component)]
#[type_path = "game"]
#[relationship_target(relationship = MooredAt)]
struct Boats(Vec<Entity>);

#[test]
fn a_relationship_of_the_game_is_linked_once_when_the_file_has_both_ends() {
    let text = scene(&[
        (2, "Pier", r#""game::Boats": ([3])"#),
        (3, "Boat", r#""game::MooredAt": (2)"#),
    ]);
    both(&[(MAIN, &text)], |app| {
        app.register_type::<(MooredAt, Boats)>();
        spawned(app, 1);
        let (pier, boat) = (named(app, "Pier"), named(app, "Boat"));
        assert_eq!(app.world().get::<Boats>(pier).unwrap().0, [boat]);
        let saved = bevy_rpak::scene::to_ron(app.world()).unwrap().text;
        assert!(
            saved.contains(r#""game::MooredAt": (2)"#) && !saved.contains("Boats"),
            "{saved}"
        );
    });
}
