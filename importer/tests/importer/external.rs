//! Blender's formats through a real Blender, and Assimp's through the worker process.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::scratch::{Glb, Scratch, index, items};

fn fixture(name: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/models");
    fs::read(folder.join(name)).unwrap()
}

fn names(list: &Value) -> Vec<&str> {
    let mut names = Vec::from_iter(items(list).filter_map(|item| item["name"].as_str()));
    names.sort_unstable();
    names
}

/// A project in which Blender has run `scene` of `external.py`.
fn made_by_blender(scene: &str) -> Option<Scratch> {
    let scratch = Scratch::new();
    scratch.image("textures/paint.tga", 200);
    scratch.write("../../make.py", include_str!("external.py"));
    let run = Command::new(std::env::var_os("RPAK_BLENDER").unwrap_or("blender".into()))
        .args(["--background", "--factory-startup"])
        .args(["--python-exit-code", "1", "--python"])
        .arg(scratch.path("../../make.py"))
        .args(["--", scene])
        .current_dir(scratch.path(""))
        .output();
    let Ok(output) = run else {
        assert!(std::env::var_os("CI").is_none(), "CI needs Blender");
        eprintln!("skipped: Blender is not installed");
        return None;
    };
    assert!(output.status.success(), "{output:?}");
    Some(scratch)
}

#[test]
fn a_blend_file_keeps_its_scene_and_runs_no_script() {
    let Some(scratch) = made_by_blender("stage") else {
        return;
    };
    let converted = scratch.convert("stage.blend", "").unwrap();
    assert!(!scratch.path("marker").exists());
    let warnings = format!("{:?}", converted.warnings);
    assert!(
        warnings.contains("gone.png") && warnings.contains("not run"),
        "{warnings}"
    );

    let glb = Glb::first(&converted);
    let json = &glb.json;
    assert!(!names(&json["nodes"]).contains(&"Hidden"));
    assert!(items(&json["nodes"]).any(|n| n["extras"]["health"] == 7));
    assert_eq!(names(&json["cameras"]), ["Camera"]);
    assert_eq!(names(glb.lights()), ["Light"]);
    let primitive = glb.primitive();
    // The array modifier has doubled the cube, and its shape key still lifts it.
    let cube = glb.accessor(&primitive["attributes"]["POSITION"]);
    assert_eq!(cube["max"][0], 3.0);
    let lift = glb.accessor(&primitive["targets"][0]["POSITION"]);
    assert_eq!(lift["max"][1], 1.0);
    let clips = json["animations"].as_array().unwrap();
    assert_eq!(clips.len(), 2, "{:?}", names(&json["animations"]));
    for clip in clips {
        assert_eq!(glb.accessor(&clip["samplers"][0]["input"])["min"][0], 0.0);
    }

    let elsewhere = Scratch::new();
    for name in ["stage.blend", "textures/paint.tga"] {
        elsewhere.write(name, fs::read(scratch.path(name)).unwrap());
    }
    let again = elsewhere.convert("stage.blend", "").unwrap();
    assert!(again.outputs[0].bytes == converted.outputs[0].bytes);
    let references = elsewhere.import("stage.blend", "").dependencies.references;
    assert_eq!(references, ["textures/paint.tga.png".parse().unwrap()]);

    scratch.write("cut.blend", &fixture("buoy.blend")[..2000]);
    let error = scratch.error("cut.blend");
    assert!(error.contains("cannot convert it"), "{error}");
}

#[test]
fn a_linked_library_is_tracked_and_confined() {
    let Some(scratch) = made_by_blender("linked") else {
        return;
    };
    let error = scratch.try_import("linked.blend", "").unwrap_err();
    assert!(error.to_string().contains("outside the project"), "{error}");
    let allowed = scratch.import("linked.blend", r#""allow_folders": [".."]"#);
    let mut read = allowed.dependencies.read.iter();
    assert!(read.any(|input| input.file.ends_with("library.blend")));
    let glb = scratch.glb("linked.blend", "");
    assert_eq!(names(&glb.json["meshes"]), ["Cube"]);
}

#[test]
fn alembic_moves_or_says_that_this_blender_lacks_it() {
    let Some(scratch) = made_by_blender("alembic") else {
        return;
    };
    if !scratch.path("slide.abc").exists() {
        scratch.write("slide.abc", "Ogawa");
        let error = scratch.error("slide.abc");
        assert!(error.contains("built without Alembic"), "{error}");
        return;
    }
    let glb = scratch.glb("slide.abc", "");
    glb.assert_warns("vertex animation");
    let mut channels = items(&glb.json["animations"][0]["channels"]);
    let slide = channels.find(|c| c["target"]["path"] == "translation");
    let (times, places) = glb.keys(index(&slide.unwrap()["sampler"]));
    assert!(places.ends_with(&[4.0, 0.0, 0.0]));
    assert_eq!(times[0], 0.0);
}

#[test]
fn a_named_blender_that_is_absent_says_what_to_install() {
    let scratch = Scratch::with("buoy.blend", fixture("buoy.blend"));
    let error = scratch
        .convert("buoy.blend", r#""blender": "no/such""#)
        .unwrap_err();
    assert!(error.to_string().contains("install Blender"), "{error}");
}

#[cfg(not(feature = "assimp"))]
#[test]
fn the_long_tail_names_its_feature() {
    let error = Scratch::with("buoy.3ds", fixture("buoy.3ds")).error("buoy.3ds");
    assert!(error.contains("--features assimp"), "{error}");
}

/// The test harness takes the worker's argument as a filter, so the worker enters by this name.
#[cfg(feature = "assimp")]
#[test]
fn rpak_import_worker() {
    rpak_importer::enable_worker();
    let scratch = Scratch::with("paint.png", fixture("paint.png"));
    for (name, images) in [("buoy.3ds", 1), ("buoy.x", 1), ("buoy.3mf", 0)] {
        scratch.write(name, fixture(name));
        let glb = scratch.glb(name, "");
        assert!(!glb.attribute("POSITION").is_empty());
        assert_eq!(items(&glb.json["images"]).count(), images, "{name}");
        scratch.write(name, &fixture(name)[..100]);
        let error = scratch.error(name);
        assert!(error.contains("Assimp"), "{error}");
    }
}

#[cfg(feature = "assimp")]
#[test]
fn an_md5_mesh_has_its_skin_and_the_clip_beside_it() {
    rpak_importer::enable_worker();
    let scratch = Scratch::with(
        "flag.md5mesh",
        "MD5Version 10\ncommandline \"\"\nnumJoints 1\nnumMeshes 1\n\n\
         joints {\n\"pole\" -1 ( 0 0 0 ) ( 0 0 0 )\n}\n\
         mesh {\nnumverts 3\nvert 0 ( 0 0 ) 0 1\nvert 1 ( 1 0 ) 1 1\nvert 2 ( 0 1 ) 2 1\n\
         numtris 1\ntri 0 0 1 2\nnumweights 3\n\
         weight 0 0 1 ( 0 0 0 )\nweight 1 0 1 ( 1 0 0 )\nweight 2 0 1 ( 0 0 2 )\n}\n",
    );
    scratch.write(
        "flag.md5anim",
        "MD5Version 10\ncommandline \"\"\nnumFrames 2\nnumJoints 1\nframeRate 2\n\
         numAnimatedComponents 1\n\nhierarchy {\n\"pole\" -1 1 0\n}\n\
         baseframe {\n( 0 0 0 ) ( 0 0 0 )\n}\nframe 0 {\n0\n}\nframe 1 {\n3\n}\n",
    );
    let converted = scratch.convert("flag.md5mesh", "").unwrap();
    assert_eq!(converted.dependencies.read.len(), 2);
    let glb = Glb::first(&converted);
    let joint = index(&glb.json["skins"][0]["joints"][0]);
    assert_eq!(glb.json["nodes"][joint]["name"], "pole");
    assert_eq!(glb.keys(0).0, [0.0, 0.5]);
    assert_eq!(glb.keys(0).1, [0.0, 0.0, 0.0, 3.0, 0.0, 0.0]);

    let cramped = fs::read_to_string(scratch.path("flag.md5mesh")).unwrap();
    scratch.write("flag.md5mesh", cramped.replace("\n\n", "\n"));
    let again = scratch.convert("flag.md5mesh", "").unwrap();
    assert!(again.outputs[0].bytes == converted.outputs[0].bytes);
}
