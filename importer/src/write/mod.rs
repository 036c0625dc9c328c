//! The GLB writer.

pub(crate) mod buffer;
pub(crate) mod clip;
pub(crate) mod conform;
mod material;
pub(crate) mod mesh;
mod names;
pub(crate) mod textures;

use std::collections::BTreeMap;
use std::f32::consts::{FRAC_PI_2, PI};

use rpak_archive::AssetPath;
use serde_json::{Value, json};

use crate::ErrorKind;
use crate::scene::{Camera, Extras, Light, LightKind, Node, Projection, Scene, Skin, Transform};
use crate::warning::Warnings;
use buffer::Buffer;
use textures::PlacedImage;

const LIGHTS: &str = "KHR_lights_punctual";

/// Writes a checked scene as the file `path`. A texture whose image is not in `images` is left out.
pub(crate) fn glb(
    scene: &mut Scene,
    images: &BTreeMap<usize, PlacedImage>,
    path: &AssetPath,
    warnings: &mut Warnings,
) -> Result<Vec<u8>, ErrorKind> {
    conform::scene(scene, warnings);
    names::name_animated(scene);
    let scene = &*scene;
    let mut buffer = Buffer::default();
    let mut clips = clip::ClipWriter::default();
    let mut tables = material::Tables {
        images: images.keys().copied().zip(0..).collect(),
        ..Default::default()
    };

    let mut root = labelled("", &scene.extras);
    put(&mut root, "nodes", scene.roots());
    let mut out =
        json!({"asset": {"generator": "rpak", "version": "2.0"}, "scene": 0, "scenes": [root]});
    let nodes = scene.nodes.iter().map(node);
    put(&mut out, "nodes", Value::from_iter(nodes));
    let meshes = scene.meshes.iter().map(|it| mesh::mesh(it, &mut buffer));
    put(&mut out, "meshes", Value::from_iter(meshes));
    let skins = scene.skins.iter().map(|it| skin(it, &mut buffer));
    put(&mut out, "skins", Value::from_iter(skins));
    let animations = scene.clips.iter().map(|it| clips.clip(it, &mut buffer));
    put(&mut out, "animations", Value::from_iter(animations));
    let cameras = scene.cameras.iter().map(camera);
    put(&mut out, "cameras", Value::from_iter(cameras));
    let materials = scene.materials.iter().map(|it| tables.material(it));
    put(&mut out, "materials", Value::from_iter(materials));
    let images = images.iter().map(|(&index, placed)| {
        let mut image = match placed {
            PlacedImage::Embedded(encoded) => {
                json!({"bufferView": buffer.view(encoded.bytes.as_slice().into(), None), "mimeType": encoded.format.mime})
            }
            PlacedImage::Shipped(target, _) => json!({"uri": textures::uri(path, target)}),
        };
        put(&mut image, "name", scene.images[index].name.as_str());
        image
    });
    put(&mut out, "images", Value::from_iter(images));
    if !scene.lights.is_empty() {
        tables.extensions.insert(LIGHTS.into());
        out["extensions"][LIGHTS]["lights"] = scene.lights.iter().map(light).collect();
    }
    put(&mut out, "textures", Value::from_iter(tables.textures));
    put(&mut out, "samplers", Value::from_iter(tables.samplers));
    let extensions = Value::from_iter(tables.extensions);
    put(&mut out, "extensionsUsed", extensions);
    buffer.into_whole_glb(out)
}

/// Sets a member of `object`, unless the value is null or empty, which glTF forbids.
pub(crate) fn put(object: &mut Value, key: &str, value: impl Into<Value>) {
    match value.into() {
        Value::Null => {}
        Value::String(text) if text.is_empty() => {}
        Value::Array(items) if items.is_empty() => {}
        Value::Object(members) if members.is_empty() => {}
        value => object[key] = value,
    }
}

fn labelled(name: &str, extras: &Extras) -> Value {
    let mut out = json!({});
    put(&mut out, "name", name);
    put(&mut out, "extras", extras.clone());
    out
}

fn node(node: &Node) -> Value {
    let mut out = labelled(&node.name, &node.extras);
    let (own, rest) = (&node.transform, Transform::default());
    if own.translation != rest.translation {
        out["translation"] = own.translation.into();
    }
    if own.rotation != rest.rotation {
        out["rotation"] = own.rotation.map(|x| x.clamp(-1.0, 1.0)).into();
    }
    if own.scale != rest.scale {
        out["scale"] = own.scale.into();
    }
    put(&mut out, "children", node.children.as_slice());
    put(&mut out, "mesh", node.mesh);
    put(&mut out, "skin", node.skin);
    put(&mut out, "camera", node.camera);
    if let Some(light) = node.light {
        out["extensions"][LIGHTS]["light"] = light.into();
    }
    out
}

fn skin<'a>(skin: &'a Skin, buffer: &mut Buffer<'a>) -> Value {
    let matrices = buffer.floats(skin.inverse_binds.as_flattened(), 16, None);
    let mut out = json!({"inverseBindMatrices": matrices, "joints": skin.joints});
    put(&mut out, "name", skin.name.as_str());
    out
}

fn camera(camera: &Camera) -> Value {
    let positive = |value: f32| (value.is_finite() && value > 0.0).then_some(value);
    let near = positive(camera.near).unwrap_or(0.1);
    let far = camera.far.filter(|&far| far > near);
    let mut out = match camera.projection {
        Projection::Perspective {
            y_fov,
            aspect_ratio,
        } => {
            let mut lens = json!({"yfov": positive(y_fov).filter(|&fov| fov < PI).unwrap_or(FRAC_PI_2), "znear": near});
            put(&mut lens, "aspectRatio", aspect_ratio.and_then(positive));
            put(&mut lens, "zfar", far);
            json!({"perspective": lens, "type": "perspective"})
        }
        Projection::Orthographic { half_size } => {
            let [x, y] = half_size.map(|half| positive(half).unwrap_or(1.0));
            let lens = json!({"xmag": x, "ymag": y, "zfar": far.unwrap_or(near * 2.0 + 1000.0), "znear": near});
            json!({"orthographic": lens, "type": "orthographic"})
        }
    };
    put(&mut out, "name", camera.name.as_str());
    out
}

fn light(light: &Light) -> Value {
    let mut out = json!({"color": light.color.map(|x| x.clamp(0.0, 1.0)), "intensity": light.intensity.max(0.0)});
    put(&mut out, "name", light.name.as_str());
    if light.kind != LightKind::Directional {
        put(&mut out, "range", light.range.filter(|&range| range > 0.0));
    }
    out["type"] = match light.kind {
        LightKind::Point => "point",
        LightKind::Directional => "directional",
        LightKind::Spot { inner, outer } => {
            // A right angle in single precision lies just above glTF's limit.
            let outer = FRAC_PI_2.next_down().min(outer).max(1e-3);
            out["spot"] = json!({"innerConeAngle": inner.max(0.0).min(outer * 0.999), "outerConeAngle": outer});
            "spot"
        }
    }
    .into();
    out
}
