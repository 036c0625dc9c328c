//! The list of passes, and the built-in ones.

use rpak_importer::scene::{Channel, Primitive, Property, Scene};
use rpak_importer::{Importer, PassContext};

use crate::scratch::{Glb, Scratch, TRIANGLE, items, parse};

#[test]
fn normals_keep_a_right_angle_hard_unless_told() {
    let fold = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 2 1 4\n";
    assert_eq!(Glb::of("a.obj", fold).attribute("NORMAL").len(), 6 * 3);
    let smooth = Scratch::with("a.obj", fold).glb("a.obj", r#""normals": "smooth""#);
    let (normals, half) = (smooth.attribute("NORMAL"), std::f32::consts::FRAC_1_SQRT_2);
    assert_eq!(normals.len(), 4 * 3);
    assert_eq!(normals[..3], [0.0, half, half]);
}

#[test]
fn passes_run_in_order_and_by_their_switches() {
    let scratch = Scratch::with("a.obj", TRIANGLE);
    let mut importer = Importer::new();
    let passes = importer.passes_mut();
    passes
        .insert_before("normals", "copy", |scene, context| {
            assert!(scene.meshes[0].primitives[0].normals.is_empty());
            context.add_output("_lod1", scene.clone());
            Ok(())
        })
        .unwrap();
    passes
        .add("break", |scene, _| {
            scene.meshes[0].primitives[0].indices[0] = 9;
            Ok(())
        })
        .unwrap();
    passes.disable("break").unwrap();
    assert!(passes.add("copy", |_, _| Ok(())).is_err() && passes.remove("none").is_err());

    let run = |settings| importer.convert(&scratch.path("a.obj"), &parse(settings));
    assert_eq!(run("").unwrap().outputs[1].path.as_str(), "a_lod1.glb");
    assert_eq!(
        run(r#""passes": {"copy": false}"#).unwrap().outputs.len(),
        1
    );
    for (settings, cause) in [
        (r#""passes": {"break": true}"#, "\"break\" failed"),
        (r#""passes": {"nromals": true}"#, "normals"),
    ] {
        assert!(run(settings).unwrap_err().to_string().contains(cause));
    }
}

/// A bumpy sheet of 800 triangles, with three vertices for each.
fn sheet() -> Primitive {
    let mut part = Primitive::default();
    for cell in 0..400 {
        for (dx, dy) in [(0, 0), (1, 0), (1, 1), (0, 0), (1, 1), (0, 1)] {
            let (x, y) = ((cell % 20 + dx) as f32, (cell / 20 + dy) as f32);
            part.positions
                .push([x, y, (x * 0.4).sin() * (y * 0.3).cos()]);
        }
    }
    part.indices = (0..2400).collect();
    part.uv_sets = vec![part.positions.iter().map(|p| [p[0], -p[1]]).collect()];
    part
}

/// The outputs and warnings for a triangle's scene that `edit` changes ahead of the passes.
pub fn edited(settings: &str, edit: fn(&mut Scene)) -> (Vec<Glb>, String) {
    let scratch = Scratch::with("a.obj", TRIANGLE);
    let mut importer = Importer::new();
    let pass = move |scene: &mut Scene, _: &mut PassContext<'_>| {
        edit(scene);
        Ok(())
    };
    let passes = importer.passes_mut();
    passes.insert_before("weld", "edit", pass).unwrap();
    let model = scratch.path("a.obj");
    let done = importer.convert(&model, &parse(settings)).unwrap();
    let outputs = done.outputs.iter().map(|output| Glb::new(&output.bytes));
    (outputs.collect(), format!("{:?}", done.warnings))
}

fn sheets(settings: &str) -> Vec<Glb> {
    edited(settings, |scene| scene.meshes[0].primitives[0] = sheet()).0
}

#[test]
fn weld_merges_only_what_is_equal_in_every_stream() {
    assert_eq!(sheets("")[0].attribute("POSITION").len(), 21 * 21 * 3);
    let (torn, _) = edited("", |scene| {
        let mut part = sheet();
        part.morph_targets = vec![Default::default()];
        part.morph_targets[0].positions = vec![[0.0; 3]; 2400];
        part.morph_targets[0].positions[0][2] = 1.0;
        scene.meshes[0].primitives[0] = part;
        scene.meshes[0].morph_weights = vec![0.0];
    });
    assert_eq!(torn[0].attribute("POSITION").len(), (21 * 21 + 1) * 3);
}

#[test]
fn tangents_follow_u_and_split_at_a_mirror() {
    let mirrored = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv -1 0 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\nf 1/1 3/3 4/2\n";
    let scratch = Scratch::with("a.obj", mirrored);
    let plain = scratch.glb("a.obj", "");
    assert!(!plain.json.to_string().contains("TANGENT"));
    let glb = scratch.glb("a.obj", r#""passes": {"tangents": true}"#);
    let tangents = glb.attribute("TANGENT");
    let count = |wanted: [f32; 4]| tangents.chunks(4).filter(|&t| t == wanted).count();
    assert_eq!((count([1., 0., 0., 1.]), count([-1., 0., 0., -1.])), (3, 3));
}

#[test]
fn vertex_cache_saves_shading() {
    let misses = |settings| {
        let mut shaded = Vec::new();
        for index in sheets(settings)[0].indices() {
            if !shaded.iter().rev().take(16).any(|&known| known == index) {
                shaded.push(index);
            }
        }
        shaded.len()
    };
    assert!(misses("") * 5 < misses(r#""passes": {"vertex-cache": false}"#) * 4);
}

#[test]
fn vertex_fetch_numbers_vertices_by_first_use() {
    let mut next = 0;
    for index in sheets("")[0].indices() {
        assert!(index <= next);
        next = next.max(index + 1);
    }
}

#[test]
fn keys_go_only_where_nothing_changes() {
    let (glbs, _) = edited("", |scene| {
        let channel = |property, value: fn(f32) -> f32| {
            let mut channel = Channel::default();
            channel.property = property;
            channel.times = (0..=100u8).map(f32::from).collect();
            channel.values = channel.times.iter().flat_map(|&t| [value(t); 3]).collect();
            channel
        };
        scene.clips = vec![Default::default(); 2];
        scene.clips[0].channels = vec![
            channel(Property::Translation, |t| t.min(37.0)),
            channel(Property::Scale, |_| 1.0),
        ];
        scene.clips[1].channels = vec![channel(Property::Translation, |_| 0.0)];
    });
    let times = |clip: usize| {
        let samplers = items(&glbs[0].json["animations"][clip]["samplers"]);
        Vec::from_iter(samplers.map(|s| glbs[0].floats(&s["input"])))
    };
    assert_eq!(times(0), [[0.0, 37.0, 100.0]]);
    assert_eq!(times(1), [[0.0, 100.0]]);
}

#[test]
fn lods_reach_their_ratios_smooth_or_flat() {
    for settings in [
        r#""passes": {"lods": true}"#,
        r#""lods": [0.5, 0.25, 0.125], "normals": "flat""#,
    ] {
        let counts = Vec::from_iter(sheets(settings).iter().map(|glb| glb.indices().len() / 3));
        assert_eq!(counts.len(), 4);
        for (count, most) in counts.into_iter().zip([800, 400, 200, 100]) {
            assert!(count <= most && count > most * 3 / 4, "{count} for {most}");
        }
    }
}

#[test]
fn a_bad_setting_is_named() {
    for (settings, key, text) in [
        (r#""scale": 0"#, "scale", "above zero"),
        (r#""lods": [50]"#, "lods", "ratio 50"),
        (
            r#""passes": {"lod": true}"#,
            "passes",
            "did you mean \"lods\"",
        ),
    ] {
        let fault = parse(settings).check(Importer::new().passes()).unwrap_err();
        assert_eq!(fault.key, key);
        assert!(fault.to_string().contains(text), "{fault}");
    }
}
