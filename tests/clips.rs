//! A character with the clips of other files.

use std::f32::consts::FRAC_PI_2;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::models::{clip_names, gltf_of, write_gltf};
use crate::posed::Model;
use crate::programs::assert_khronos_valid;
use crate::scratch::Scratch;

pub const RULE: &str = "[[rpak.rule]]\nmatch = 'hero.gltf'\nclips = 'moves/*'\n";
/// Each with its parent and its place in the scene, in metres.
const BONES: [(&str, usize, [f32; 3]); 5] = [
    ("Hips", 0, [0.0, 1.0, 0.0]),
    ("Spine", 0, [0.0, 1.3, 0.1]),
    ("Arm", 1, [0.2, 1.5, 0.0]),
    ("Hand", 2, [0.6, 1.5, 0.0]),
    ("Leg", 0, [0.1, 0.5, 0.0]),
];

/// One way to save the same skeleton and the same motion.
#[derive(Clone, Copy)]
pub struct Saved {
    namespace: &'static str,
    units_in_metre: f32,
    /// The transform of a node around the skeleton, which the hips make up for.
    wrapper: Mat4,
    /// How every bone's own axes are turned.
    axes: Quat,
    /// How far the hips go in the clip.
    pub stride: f32,
    /// Whether the wrapper goes that way in their place.
    wrapper_walks: bool,
}

pub const PLAIN: Saved = Saved {
    namespace: "",
    units_in_metre: 1.0,
    wrapper: Mat4::IDENTITY,
    axes: Quat::IDENTITY,
    stride: 2.0,
    wrapper_walks: false,
};

impl Saved {
    /// Where each bone is at `time`, from 0 to 1. The hips walk and rise, and the arm swings.
    fn places(self, time: f32) -> Vec<Mat4> {
        let mut places = Vec::<Mat4>::new();
        for (at, (name, parent, place)) in BONES.into_iter().enumerate() {
            let swing = Quat::from_rotation_z(if name == "Arm" { time } else { 0.0 });
            let way = Vec3::from(place) - Vec3::from(BONES[parent].2);
            places.push(match at {
                0 => Mat4::from_translation(
                    Vec3::from(place) + time * Vec3::new(0.0, 0.2, self.stride),
                ),
                _ => places[parent] * Mat4::from_rotation_translation(swing, way),
            });
        }
        places
    }

    /// The transform of the wrapper, and then those of the bones.
    fn poses(self, time: f32) -> Vec<(Vec3, Quat, Vec3)> {
        let unit = Mat4::from_scale(Vec3::splat(self.units_in_metre));
        let size = Mat4::from_scale(self.wrapper.to_scale_rotation_translation().0);
        let place = |it: Mat4| unit * it * unit.inverse() * Mat4::from_quat(self.axes) * size;
        let places = Vec::from_iter(self.places(time).into_iter().map(place));
        let walked = if self.wrapper_walks {
            time * self.stride
        } else {
            0.0
        };
        let wrapper = Mat4::from_translation(Vec3::Z * walked) * self.wrapper;
        let space = |at: usize| {
            if at == 0 {
                wrapper
            } else {
                places[BONES[at].1]
            }
        };
        let bones = (0..BONES.len()).map(|at| space(at).inverse() * places[at]);
        let all = [wrapper].into_iter().chain(bones);
        all.map(|it| it.to_scale_rotation_translation()).collect()
    }

    fn skeleton(self) -> Value {
        let mut nodes = Vec::new();
        for (at, (scale, rotation, translation)) in self.poses(0.0).into_iter().enumerate() {
            let name = at.checked_sub(1).map_or("Armature".into(), |it| {
                format!("{}{}", self.namespace, BONES[it].0)
            });
            nodes.push(json!({"name": name, "scale": scale.to_array(), "rotation": rotation.to_array(), "translation": translation.to_array()}));
        }
        for (parent, children) in [(0, &[1][..]), (1, &[2, 5]), (2, &[3]), (3, &[4])] {
            nodes[parent]["children"] = json!(children);
        }
        json!({"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}], "nodes": nodes})
    }

    pub fn write_character(self, scratch: &Scratch, file: &str) {
        let mut gltf = self.skeleton();
        gltf["skins"] = json!([{"joints": [1, 2, 3, 4, 5]}]);
        scratch.write(file, gltf.to_string());
    }

    /// Writes `STEM.gltf` and its buffer.
    pub fn write_clip(self, scratch: &Scratch, stem: &str) {
        let mut gltf = self.skeleton();
        let (start, end) = (self.poses(0.0), self.poses(1.0));
        let mut numbers = vec![0.0, 1.0];
        let mut accessors = vec![
            json!({"bufferView": 0, "componentType": 5126, "count": 2, "type": "SCALAR", "min": [0], "max": [1]}),
        ];
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for (node, path) in [
            (0, "translation"),
            (1, "translation"),
            (3, "rotation"),
            (4, "rotation"),
        ] {
            let kind = if path == "rotation" { "VEC4" } else { "VEC3" };
            channels
                .push(json!({"sampler": samplers.len(), "target": {"node": node, "path": path}}));
            samplers.push(json!({"input": 0, "output": accessors.len()}));
            accessors.push(json!({"bufferView": 0, "byteOffset": 4 * numbers.len(), "componentType": 5126, "count": 2, "type": kind}));
            for (_, rotation, translation) in [start[node], end[node]] {
                match path {
                    "rotation" => numbers.extend(rotation.to_array()),
                    _ => numbers.extend(translation.to_array()),
                }
            }
        }
        gltf["animations"] =
            json!([{"name": "mixamo.com", "channels": channels, "samplers": samplers}]);
        gltf["accessors"] = accessors.into();
        write_gltf(scratch, stem, gltf, &numbers);
    }
}

/// The only clip of `glb` puts each bone where `wanted` has it.
#[track_caller]
fn assert_poses(glb: &[u8], wanted: Saved, case: &str) {
    let model = Model::new(glb);
    assert_eq!(model.clip_spans(), [(0.0, 1.0)], "{case}");
    for time in [0.0, 0.3, 1.0] {
        for (place, wanted) in model.world(time)[1..].iter().zip(wanted.places(time)) {
            let (place, wanted) = (place.w_axis, wanted.w_axis);
            assert!(
                place.abs_diff_eq(wanted, 1e-4),
                "{case}, at {time}: {place} is not {wanted}"
            );
        }
    }
}

#[test]
fn a_clip_poses_the_character_whatever_its_namespace_unit_wrapper_or_axes() {
    let of_blender = Mat4::from_scale_rotation_translation(
        Vec3::splat(0.01),
        Quat::from_rotation_x(FRAC_PI_2),
        Vec3::ZERO,
    );
    let namespaced = Saved {
        namespace: "mixamorig1:",
        ..PLAIN
    };
    let wrapped = Saved {
        namespace: "mixamorig_",
        wrapper: of_blender,
        ..PLAIN
    };
    let turned = Saved {
        axes: Quat::from_rotation_z(2.0),
        ..PLAIN
    };
    let centimetres = Saved {
        units_in_metre: 100.0,
        ..PLAIN
    };
    let walking = Saved {
        wrapper_walks: true,
        wrapper: of_blender,
        ..PLAIN
    };
    let in_metres = [
        ("plain", PLAIN),
        ("namespace", namespaced),
        ("wrapper", wrapped),
        ("axes", turned),
    ];
    let only_clips = [("centimetres", centimetres), ("walking wrapper", walking)];
    let scratch = Scratch::new();
    for (one, character) in in_metres {
        character.write_character(&scratch, "hero.gltf");
        for (other, clip) in in_metres.into_iter().chain(only_clips) {
            clip.write_clip(&scratch, "moves/walk");
            let done = scratch.json("import hero.gltf -o hero.glb --clips moves/*.gltf");
            assert_eq!(done["warnings"], json!([]));
            assert_poses(
                &scratch.read("hero.glb"),
                PLAIN,
                &format!("{other} on {one}"),
            );
        }
    }
    assert_khronos_valid(&scratch.path("hero.glb"));

    // The character's own scale and up axis hold for its clips.
    PLAIN.write_character(&scratch, "hero.gltf");
    PLAIN.write_clip(&scratch, "moves/walk");
    scratch.ok("import hero.gltf -o hero.glb --clips moves --scale 2 --up-axis z");
    let hand = Model::new(&scratch.read("hero.glb")).world(1.0)[4].w_axis;
    let wanted = PLAIN.places(1.0)[3].w_axis * 2.0;
    assert!(
        hand.truncate()
            .abs_diff_eq(Vec3::new(wanted.x, wanted.z, -wanted.y), 1e-4),
        "{hand}"
    );
}

#[test]
fn in_place_takes_out_the_travel_and_keeps_the_height() {
    let scratch = Scratch::new();
    PLAIN.write_character(&scratch, "hero.gltf");
    let in_place = Saved {
        stride: 0.0,
        ..PLAIN
    };
    for clip in [
        PLAIN,
        Saved {
            wrapper_walks: true,
            ..PLAIN
        },
    ] {
        clip.write_clip(&scratch, "walk");
        for line in ["hero.gltf --clips walk.gltf", "walk.gltf"] {
            scratch.ok(&format!("import -o out.glb --in-place {line}"));
            assert_poses(&scratch.read("out.glb"), in_place, line);
            assert_khronos_valid(&scratch.path("out.glb"));
        }
    }
}

pub fn project() -> Scratch {
    let scratch = Scratch::with(&[("project.toml", RULE)]);
    PLAIN.write_character(&scratch, "assets/hero.gltf");
    for name in ["walk", "idle"] {
        PLAIN.write_clip(&scratch, &format!("assets/moves/{name}"));
    }
    scratch
}

#[test]
fn clips_follow_the_characters_own_and_their_files_ship_only_if_named() {
    let scratch = project();
    PLAIN.write_clip(&scratch, "assets/hero");
    scratch.ok("build --deny-warnings");
    assert_eq!(
        scratch.listed("game.rpak"),
        ["hero.bin", "hero.gltf", "project.toml"]
    );
    let hero = serde_json::from_slice(&scratch.packed("hero.gltf")).unwrap();
    assert_eq!(clip_names(&hero), ["mixamo.com", "idle", "walk"]);
    scratch.ok("extract game.rpak -o out");
    assert_khronos_valid(&scratch.path("out/hero.gltf"));
    assert_eq!(scratch.json("build")["converted"], 0);

    scratch.write(
        "assets/level.ron",
        "(dance: \"moves/idle.gltf#Animation0\")",
    );
    scratch.ok("check --deny-warnings");
    scratch.ok("build");
    assert_eq!(
        scratch.listed("game.rpak"),
        [
            "hero.bin",
            "hero.gltf",
            "level.ron",
            "moves/idle.bin",
            "moves/idle.gltf",
            "project.toml"
        ]
    );
}

#[test]
fn a_rule_may_match_the_clip_files_too_and_one_of_them_may_keep_its_travel() {
    let scratch = project();
    scratch.ok("import assets/hero.gltf -o assets/hero.glb");
    scratch.remove("assets/hero.gltf");
    scratch.remove("assets/moves/idle.gltf");
    let rule = "[[rpak.rule]]\nmatch = '**'\nclips = 'moves'\n[[rpak.rule]]\nmatch = 'hero.glb'\nin_place = true\n";
    for (more, stride) in [
        ("", 0.0),
        ("[[rpak.rule]]\nmatch = 'walk.*'\nin_place = false", 2.0),
    ] {
        scratch.set_config(format!("{rule}{more}"));
        scratch.ok("build --deny-warnings");
        let hero = scratch.packed("hero.glb");
        assert_eq!(clip_names(&gltf_of(&hero)), ["walk"]);
        assert_poses(&hero, Saved { stride, ..PLAIN }, more);
    }
}

#[test]
fn a_clip_that_does_not_suit_is_named() {
    let scratch = project();
    scratch.replace_text("assets/moves/walk.gltf", "Hand", "Tail");
    scratch
        .ok("build")
        .says(&["moves/walk.gltf", "lacks: Tail"]);
    Saved {
        namespace: "dog_",
        ..PLAIN
    }
    .write_clip(&scratch, "assets/moves/walk");
    scratch.refuses(
        "build",
        &[
            "hero.gltf",
            "moves/walk.gltf",
            "none of its bones",
            "dog_Hips",
        ],
    );
    PLAIN.write_character(&scratch, "assets/moves/walk.gltf");
    scratch.refuses("build", &["moves/walk.gltf", "no animation"]);
    scratch.write("assets/moves/walk.gltf", "{");
    scratch.refuses("build", &["moves/walk.gltf", "cut short"]);

    PLAIN.write_clip(&scratch, "assets/moves/walk");
    PLAIN.write_clip(&scratch, "assets/moves/old/walk");
    scratch.refuses(
        "build",
        &["moves/old/walk.gltf", "also gives a clip named \"walk\""],
    );
    scratch.set_config(RULE.replace("moves", "mvoes"));
    scratch
        .ok("build")
        .says(&["`clips` pattern", "did you mean"]);
    scratch.set_config("[[rpak.rule]]\nmatch = '**'\nclips = '**'");
    scratch.ok("build").says(&["hero.gltf", "gets no clips"]);
    scratch.refuses(
        "import assets/hero.gltf -o a.glb --clips nowhere/*.fbx",
        &["no model is there"],
    );
}
