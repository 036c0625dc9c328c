//! Saving the world as a scene.

use std::fs;

use bevy_asset::Assets;
use bevy_ecs::prelude::*;
use bevy_rpak::scene::{EditorOnly, MainScene, SceneInstance, SceneSettings, save, to_ron};

use crate::scenes::*;

const SAVED: &str = r#"(
  resources: {
    "game::Tide": (4),
    "mod::Weather": Rain(drops: 3),
  },
  entities: {
    2: (
      components: {
        "bevy_ecs::hierarchy::Children": ([9, 5]),
        "bevy_ecs::name::Name": "Pier",
        "bevy_rpak::scene::SceneInstance": (source: "crate.ron"),
        "game::Stock": ({"ale": 1, "cod": 2, "rope": 3, "salt": 4, "tar": 5}),
      },
    ),
    5: (
      components: {
        "bevy_ecs::hierarchy::ChildOf": (2),
        "game::Flag": (Path("flags/red.png#Top")),
        "game::Follows": (9),
      },
    ),
    9: (
      components: {
        "bevy_ecs::hierarchy::ChildOf": (2),
        "mod::Lamp": (
          lit: On, // by night
          watches: 5,
        ),
      },
    ),
  },
)
"#;

#[test]
fn saving_what_was_loaded_gives_the_same_text_with_unregistered_types_and_references() {
    let nested = scene(&[(1, "Crate", "")]);
    let with_extension = format!("#![enable(implicit_some)]\n{SAVED}");
    for (text, saved) in [
        (SAVED, SAVED),
        (&SAVED.replace('\n', "\r\n"), SAVED),
        (&with_extension, &with_extension),
    ] {
        both(&[(MAIN, text), ("crate.ron", &nested)], |app| {
            assert_eq!(reports(app, 2)[0].skipped, ["mod::Lamp", "mod::Weather"]);
            assert_eq!(names(app), ["Pier", "Pier/Crate"]);
            assert_eq!(to_ron(app.world()).unwrap().text, saved);
        });
    }
}

#[test]
fn a_world_made_in_code_comes_back_from_its_file() {
    let (scratch, mut app) = project(&[]);
    let settings = SceneSettings::default().save_resource::<Tide>();
    let world = app
        .insert_resource(settings)
        .insert_resource(Tide(2))
        .world_mut();
    let gizmo = world.spawn((Name::new("Gizmo"), EditorOnly)).id();
    world.spawn((Name::new("Handle"), ChildOf(gizmo)));
    let boat = world.spawn((Name::new("Boat"), Follows(gizmo))).id();
    world.spawn((Name::new("Gull"), Follows(boat), ChildOf(boat)));
    let text = save(world, scratch.path(MAIN)).unwrap().text;
    assert_eq!(fs::read_to_string(scratch.path(MAIN)).unwrap(), text);
    assert_eq!(fs::read_dir(scratch.path("scenes")).unwrap().count(), 1);

    both(&[(MAIN, &text)], |app| {
        spawned(app, 1);
        assert_eq!(names(app), ["Boat", "Boat/Gull"]);
        let (boat, gull) = (named(app, "Boat"), named(app, "Gull"));
        let follows = |entity| app.world().get::<Follows>(entity).unwrap().0;
        assert_eq!((follows(gull), follows(boat)), (boat, Entity::PLACEHOLDER));
        assert_eq!(app.world().resource::<Tide>(), &Tide(2));
        assert_eq!(to_ron(app.world()).unwrap().text, text);
    });
}

#[test]
fn the_deny_list_can_be_extended_and_what_cannot_be_written_is_reported() {
    let transient = r#""bevy_transform::components::global_transform::GlobalTransform": ()"#;
    let text = scene(&[
        (
            1,
            "Boat",
            &format!(r#"{transient}, "game::Health": (1), "ai::Plan": ()"#),
        ),
        (2, "Gull", r#""game::Follows": (1)"#),
    ]);
    both(&[(MAIN, &text)], |app| {
        let settings = SceneSettings::default().deny::<Health>().deny_path("ai::*");
        app.insert_resource(settings.deny_entities_with::<Follows>());
        spawned(app, 1);
        let (boat, world) = (named(app, "Boat"), app.world_mut());
        let drawn = world.resource_mut::<Assets<Picture>>().add(Picture);
        world.entity_mut(boat).insert(Flag(drawn));
        let saved = to_ron(world).unwrap();
        let types: Vec<_> = saved
            .text
            .lines()
            .filter(|line| line.contains("::"))
            .map(str::trim)
            .collect();
        assert_eq!(types, [r#""bevy_ecs::name::Name": "Boat","#]);
        assert_eq!(Vec::from_iter(saved.left_out.keys()), ["game::Flag"]);
    });
}

#[test]
fn a_scene_that_did_not_load_is_not_overwritten() {
    let (scratch, mut app) = project(&[(MAIN, "(entities: {")]);
    reports(&mut app, 1);
    let error = save(app.world_mut(), scratch.path(MAIN)).unwrap_err();
    assert!(error.to_string().contains("has not loaded"), "{error}");
    assert_eq!(fs::read(scratch.path(MAIN)).unwrap(), b"(entities: {");
}

#[test]
fn the_reload_after_a_save_doubles_nothing() {
    let (scratch, mut app) = project(&[(MAIN, &scene(&[(1, "Pier", "")]))]);
    spawned(&mut app, 1);
    let boat = app.world_mut().spawn(Name::new("Boat")).id();
    let text = save(app.world_mut(), scratch.path(MAIN)).unwrap().text;
    reload(&app, MAIN);
    spawned(&mut app, 1);
    assert_eq!(names(&mut app), ["Boat", "Pier"]);
    assert_eq!(named(&mut app, "Boat"), boat);

    scratch.write(MAIN, text.replace("Boat", "Ship"));
    reload(&app, MAIN);
    spawned(&mut app, 1);
    assert_eq!(names(&mut app), ["Pier", "Ship"]);
}

#[test]
fn a_saved_game_replaces_the_main_scene() {
    let (scratch, mut app) = project(&[(MAIN, &scene(&[(1, "Pier", "")]))]);
    spawned(&mut app, 1);
    let world = app.world_mut();
    let boat = world.spawn((Name::new("Boat"), Health(9))).id();
    save(world, scratch.path("saves/1.ron")).unwrap();
    world.entity_mut(boat).insert(Health(1));
    let mut main = world.query_filtered::<&mut SceneInstance, With<MainScene>>();
    main.single_mut(world).unwrap().source = "saves/1.ron".into();
    spawned(&mut app, 1);
    assert_eq!(names(&mut app), ["Boat", "Pier"]);
    let boat = named(&mut app, "Boat");
    assert_eq!(app.world().get(boat), Some(&Health(9)));
}
