use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use crate::scratch::{Glb, Scratch, index, items, refusal};

const BUOY: &str = include_str!("../../../fixtures/models/buoy.dae");

fn source(id: &str, stride: usize, values: &str) -> String {
    format!(
        "<source id='{id}'><float_array>{values}</float_array><accessor stride='{stride}'/></source>"
    )
}

fn geometry(id: &str, points: &str, list: &str, shapes: &str) -> String {
    let source = source(&format!("{id}-p"), 3, points);
    format!(
        "<library_geometries><geometry id='{id}'><mesh>{source}<vertices><input semantic='POSITION' source='#{id}-p'/></vertices><{list} material='m'><input semantic='VERTEX'/>{shapes}</{list}></mesh></geometry></library_geometries>"
    )
}

fn triangle() -> String {
    geometry("g", "0 0 0 1 0 0 0 1 0", "triangles", "<p>0 1 2</p>")
}

fn file(libraries: &str, node: &str) -> String {
    format!(
        "<COLLADA>{libraries}<library_visual_scenes><visual_scene><node id='n'>{node}</node></visual_scene></library_visual_scenes></COLLADA>"
    )
}

fn animation(target: &str, kind: &str, values: &str) -> String {
    let sources = [("t", "1 3"), ("v", values), ("k", kind), ("h", "0 0")]
        .map(|(id, v)| source(id, 1, v))
        .concat();
    format!(
        "<library_animations><animation id='a'>{sources}<sampler id='s'><input semantic='INPUT' source='#t'/><input semantic='OUTPUT' source='#v'/><input semantic='INTERPOLATION' source='#k'/><input semantic='IN_TANGENT' source='#h'/><input semantic='OUT_TANGENT' source='#h'/></sampler><channel source='#s' target='{target}'/></animation></library_animations>"
    )
}

/// A file whose node shows one list of shapes.
fn mesh(points: &str, list: &str, shapes: &str) -> String {
    let geometry = geometry("g", points, list, shapes);
    file(&geometry, "<instance_geometry url='#g'/>")
}

/// A node's property at a time of the first clip.
fn value(glb: &Glb, node: usize, path: &str, time: f32) -> Option<Vec<f32>> {
    let Some(sampler) = glb.sampler(node, path) else {
        return serde_json::from_value(glb.json["nodes"][node][path].clone()).ok();
    };
    let (times, values) = glb.keys(sampler);
    let sampler = &glb.json["animations"][0]["samplers"][sampler];
    let rows: Vec<_> = values.chunks(values.len() / times.len()).collect();
    let key = times.partition_point(|&own| own <= time) - 1;
    if key + 1 == times.len() || sampler["interpolation"] == "STEP" {
        return Some(rows[key].into());
    }
    let share = (time - times[key]) / (times[key + 1] - times[key]);
    let pairs = rows[key].iter().zip(rows[key + 1]);
    Some(pairs.map(|(a, b)| a + (b - a) * share).collect())
}

fn world(glb: &Glb, node: usize, time: f32) -> Mat4 {
    let own = Mat4::from_scale_rotation_translation(
        value(glb, node, "scale", time).map_or(Vec3::ONE, |v| Vec3::from_slice(&v)),
        value(glb, node, "rotation", time)
            .map_or(Quat::IDENTITY, |v| Quat::from_slice(&v).normalize()),
        value(glb, node, "translation", time).map_or(Vec3::ZERO, |v| Vec3::from_slice(&v)),
    );
    let parent = items(&glb.json["nodes"]).position(|n| items(&n["children"]).any(|c| c == node));
    parent.map_or(own, |parent| world(glb, parent, time) * own)
}

#[test]
fn a_skin_from_blender_has_blenders_posed_vertices() {
    let glb = Glb::of("buoy.dae", BUOY);
    let expected: Value =
        serde_json::from_str(include_str!("../../../fixtures/models/expected.json")).unwrap();
    let mast = items(&glb.json["meshes"]).find(|m| m["name"] == "Mast");
    let points = glb.floats(&mast.unwrap()["primitives"][0]["attributes"]["POSITION"]);
    let skin = &glb.json["skins"][0];
    let binds = glb.floats(&skin["inverseBindMatrices"]);
    for pose in items(&expected) {
        let time = pose["time"].as_f64().unwrap() as f32;
        let wanted: Vec<[f32; 3]> = serde_json::from_value(pose["Mast"].clone()).unwrap();
        for point in points.chunks(3).map(Vec3::from_slice) {
            // The upper joint's weight rises evenly along the mast.
            let weights = [1.0 - point.z / 2.0, point.z / 2.0];
            let moved = [0, 1].map(|i| {
                let joint = world(&glb, index(&skin["joints"][i]), time);
                (joint * Mat4::from_cols_slice(&binds[i * 16..])).transform_point3(point)
                    * weights[i]
            });
            let posed = moved[0] + moved[1];
            assert!(
                wanted.iter().any(|&w| posed.distance(w.into()) < 1e-3),
                "{posed} at {time}"
            );
        }
    }
}

#[test]
fn every_kind_of_face_covers_its_area() {
    let points = "0 0 0 3 0 0 3 3 0 0 3 0 1 1 0 1 2 0 2 2 0 2 1 0";
    for (list, shapes, corners) in [
        ("polylist", "<vcount>4 3</vcount><p>0 1 2 3 4 7 6</p>", 9),
        ("polygons", "<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>", 24),
        ("tristrips", "<p>0 1 3 2</p>", 6),
        ("trifans", "<p>0 1 2 3</p>", 6),
        ("linestrips", "<p>0 1 2</p>", 4),
    ] {
        let glb = Glb::of("a.dae", mesh(points, list, shapes));
        assert_eq!(glb.indices().len(), corners, "{list}");
    }
}

#[test]
fn units_stacks_instances_cameras_lights_and_extras_arrive() {
    let libraries = triangle() + "<asset><unit meter='0,01'/><up_axis>Z_UP</up_axis></asset>
        <library_nodes><node id='part'><instance_geometry url='#g'/></node></library_nodes>
        <camera id='c'><perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio></perspective></camera>
        <light id='l'><technique_common><point><color>4 2 0</color></point></technique_common></light>";
    let node = "<rotate>0 0 1 90</rotate><translate>100 0 200</translate>
        <instance_node url='#part'/><instance_node url='#part'/><instance_camera url='#c'/><instance_light url='#l'/>
        <extra><technique><user_properties>health = 3</user_properties></technique></extra>";
    let glb = Glb::of("a.dae", file(&libraries, node));
    let place = world(&glb, 1, 0.0).w_axis.truncate();
    assert!(place.distance(Vec3::new(0.0, 2.0, -1.0)) < 1e-5);
    assert_eq!([1, 2].map(|node| &glb.json["nodes"][node]["mesh"]), [0, 0]);
    assert_eq!(glb.json["nodes"][0]["extras"], json!({"health": 3}));
    let y_fov = &glb.json["cameras"][0]["perspective"]["yfov"];
    assert!((y_fov.as_f64().unwrap() - 0.9273).abs() < 1e-4);
    assert_eq!(glb.lights()[0]["intensity"], 4.0);
}

#[test]
fn curves_of_one_number_are_baked_from_zero() {
    for (target, kind, values, x) in [
        ("n/t.X", "LINEAR", "0 8", 3.0),
        ("n/t(0)", "STEP", "0 8", 1.0),
        ("n/t.X", "BEZIER", "0 64", 2.0),
        ("n/r.ANGLE", "LINEAR", "0 720", -1.0),
    ] {
        let node = "<translate sid='t'>0 0 0</translate><rotate sid='r'>0 0 1 0</rotate>";
        let glb = Glb::of("a.dae", file(&animation(target, kind, values), node));
        let tip = world(&glb, 0, 0.5).transform_point3(Vec3::X);
        assert!((tip.x - x).abs() < 0.01, "{target} {kind}: {tip}");
    }
}

#[test]
fn a_clip_drives_morph_weights() {
    let libraries = [
        triangle(),
        geometry("fat", "0 0 2 1 0 2 0 1 2", "triangles", "<p>0 1 2</p>"),
        format!("<controller id='c'><morph source='#g'>{}{}<targets><input semantic='MORPH_TARGET' source='#m'/><input semantic='MORPH_WEIGHT' source='#w'/></targets></morph></controller>", source("m", 1, "fat"), source("w", 1, "0")),
        animation("w(0)", "LINEAR", "0 1"),
        "<library_animation_clips><animation_clip name='Puff' start='2' end='3'><instance_animation url='#a'/></animation_clip></library_animation_clips>".into(),
    ];
    let text = file(&libraries.concat(), "<instance_controller url='#c'/>");
    let glb = Glb::of("a.dae", text);
    let offsets = glb.floats(&glb.primitive()["targets"][0]["POSITION"]);
    assert_eq!(offsets, [0.0, 0.0, 2.0].repeat(3));
    assert_eq!(glb.json["animations"][0]["name"], "Puff");
    assert_eq!(value(&glb, 0, "weights", 0.0), Some(vec![0.5]));
}

#[test]
fn textures_and_transparency_modes_are_understood() {
    for (mode, factor, alpha) in [
        ("A_ONE", 0.25, 0.25),
        ("RGB_ZERO", 0.25, 0.75),
        ("A_ONE", 0.0, 1.0),
    ] {
        let libraries = format!(
            "{}<image id='i'><init_from>file:///C:/art/old%20wood.png</init_from></image>
            <material id='m'><instance_effect url='#e'/></material>
            <effect id='e'><phong><diffuse><texture texture='i'/></diffuse>
            <transparent opaque='{mode}'><color>1 1 1 1</color></transparent>
            <transparency><float>{factor}</float></transparency></phong><double_sided>1</double_sided></effect>",
            triangle()
        );
        let scratch = Scratch::new();
        scratch.image("old wood.png", 9);
        scratch.write("a.dae", file(&libraries, "<instance_geometry url='#g'/>"));
        let glb = scratch.glb("a.dae", "");
        let material = &glb.json["materials"][0];
        let pbr = &material["pbrMetallicRoughness"];
        assert!((pbr["baseColorFactor"][3].as_f64().unwrap_or(1.0) - alpha).abs() < 1e-4);
        assert_eq!(pbr["baseColorTexture"]["index"], 0);
        assert_eq!(material["doubleSided"], true);
    }
}

#[test]
fn bad_files_name_their_fault() {
    let mesh = |points, shapes| mesh(points, "triangles", shapes);
    for (text, cause) in [
        (BUOY[..BUOY.len() / 2].to_owned(), "cut short"),
        (mesh("0 0 0", "<p>0 0 7</p>"), "out of range"),
        (mesh("0 0 1.#QNAN", "<p>0 0 0</p>"), "NaN"),
        (file("", "<instance_node url='#n'/>"), "cycle"),
        (file("", &"<node>".repeat(100_000)), "deep"),
    ] {
        refusal("a.dae", text, cause);
    }
}

#[test]
fn an_unweighted_vertex_follows_a_rig_that_moved_after_binding() {
    let text = BUOY
        .replace("1 1 1 1 2 2 2 2 1 1 1 1 <", "0 1 1 1 2 2 2 2 1 1 1 1 <")
        .replace("<v>0 0 ", "<v>")
        .replace(">1 0 0 0.5 0 1 0 0.25 ", ">1 0 0 7 0 1 0 0.25 ");
    let glb = Glb::of("a.dae", text);
    let skin = &glb.json["skins"][0];
    let bind = Mat4::from_cols_slice(&glb.floats(&skin["inverseBindMatrices"])[32..]);
    let joint = world(&glb, index(&skin["joints"][2]), 0.0);
    assert!(((joint * bind).w_axis.x - 7.0).abs() < 1e-5);
}

#[test]
fn assimps_milliseconds_become_seconds() {
    let keys = [0, 8].map(|x| format!("1 0 0 {x} 0 1 0 0 0 0 1 0 0 0 0 1"));
    let libraries = animation("n/matrix", "LINEAR", &keys.join(" "))
        .replace(">1 3<", ">0 2000<")
        .replace("s'", "n_matrix-sampler'")
        + "<asset><authoring_tool>A glTF exporter</authoring_tool></asset>";
    let node = format!("<matrix sid='matrix'>{}</matrix>", keys[0]);
    let glb = Glb::of("a.dae", file(&libraries, &node));
    assert_eq!(world(&glb, 0, 0.5).w_axis.x, 2.0);
}
