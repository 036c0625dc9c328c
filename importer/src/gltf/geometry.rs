//! The nodes and meshes of a glTF as a [`Scene`], to be checked and handed to passes.

use std::collections::BTreeSet;

use serde_json::Value;

use super::document::{DRACO, Gltf, attribute_sets, index, list, name_of};
use crate::ErrorKind;
use crate::scene::{
    AlphaMode, Attribute, Image, Influences, Material, Mesh, MorphTarget, Node, Primitive, Scene,
    Skin, Texture, Topology,
};

/// Items keep their indices. Materials and skins hold only what the built-in passes and the
/// warnings need, and compressed primitives nothing.
pub(super) fn read(document: &Gltf<'_>) -> Result<Scene, ErrorKind> {
    check_references(document)?;
    let items = |key| list(&document.json[key]).iter();
    let nodes = items("nodes").map(|node| Node {
        name: name_of(node),
        children: list(&node["children"]).iter().map(any_index).collect(),
        mesh: node.get("mesh").map(any_index),
        ..Node::default()
    });
    let meshes = items("meshes").map(|mesh| {
        let primitives = list(&mesh["primitives"])
            .iter()
            .map(|part| primitive(document, part));
        let primitives: Vec<_> = primitives.collect::<Result<_, _>>()?;
        let targets = primitives.first().map_or(0, |it| it.morph_targets.len());
        Ok(Mesh {
            name: name_of(mesh),
            primitives,
            morph_weights: vec![0.0; targets],
            ..Mesh::default()
        })
    });
    Ok(Scene {
        nodes: nodes.collect(),
        meshes: meshes.collect::<Result<_, ErrorKind>>()?,
        materials: items("materials").map(material).collect(),
        // One stand-in, for the normal maps to refer to.
        images: vec![Image::default()],
        skins: items("skins").map(skin).collect(),
        ..Scene::default()
    })
}

/// A value that is not an index gives one that the scene's check refuses.
fn any_index(value: &Value) -> usize {
    index(value).unwrap_or(usize::MAX)
}

fn material(source: &Value) -> Material {
    Material {
        name: name_of(source),
        normal_texture: source.get("normalTexture").map(|slot| Texture {
            uv_set: index(&slot["texCoord"]).unwrap_or(0),
            ..Texture::default()
        }),
        alpha_mode: match source["alphaMode"].as_str() {
            Some("BLEND") => AlphaMode::Blend,
            _ => AlphaMode::Opaque,
        },
        ..Material::default()
    }
}

fn skin(source: &Value) -> Skin {
    let joints: BTreeSet<_> = list(&source["joints"]).iter().filter_map(index).collect();
    Skin {
        name: name_of(source),
        inverse_binds: vec![glam::Mat4::IDENTITY.to_cols_array(); joints.len()],
        joints: joints.into_iter().collect(),
    }
}

/// Checks the indices that do not pass through the scene. In a route, `*` is each item of a list.
fn check_references(document: &Gltf<'_>) -> Result<(), ErrorKind> {
    for (route, target) in [
        ("scene", "scenes"),
        ("scenes/*/nodes/*", "nodes"),
        ("nodes/*/skin", "skins"),
        ("nodes/*/camera", "cameras"),
        ("skins/*/joints/*", "nodes"),
        ("skins/*/inverseBindMatrices", "accessors"),
        ("animations/*/channels/*/target/node", "nodes"),
        ("animations/*/samplers/*/input", "accessors"),
        ("animations/*/samplers/*/output", "accessors"),
        ("accessors/*/bufferView", "bufferViews"),
        ("images/*/bufferView", "bufferViews"),
        ("textures/*/source", "images"),
        ("textures/*/sampler", "samplers"),
        (
            "materials/*/pbrMetallicRoughness/baseColorTexture/index",
            "textures",
        ),
        (
            "materials/*/pbrMetallicRoughness/metallicRoughnessTexture/index",
            "textures",
        ),
        ("materials/*/normalTexture/index", "textures"),
        ("materials/*/occlusionTexture/index", "textures"),
        ("materials/*/emissiveTexture/index", "textures"),
    ] {
        let mut references = vec![&document.json];
        for step in route.split('/') {
            let values = references.into_iter();
            references = match step {
                "*" => values.flat_map(list).collect(),
                key => values.filter_map(|value| value.get(key)).collect(),
            };
        }
        for reference in references {
            document.item(target, reference)?;
            if target == "accessors"
                && document.is_plain(reference)?
                && document
                    .rows(reference, |x| !x.is_finite())?
                    .values
                    .contains(&true)
            {
                return Err(ErrorKind::malformed(format_args!(
                    "accessor {reference} holds a NaN or infinite value"
                )));
            }
        }
    }
    list(&document.json["bufferViews"])
        .iter()
        .try_for_each(|view| document.view(view).map(drop))
}

fn primitive(document: &Gltf<'_>, source: &Value) -> Result<Primitive, ErrorKind> {
    let targets = list(&source["targets"]);
    let mut out = Primitive {
        material: source.get("material").map(any_index),
        morph_targets: vec![MorphTarget::default(); targets.len()],
        ..Primitive::default()
    };
    let attributes = source["attributes"]
        .as_object()
        .ok_or_else(|| ErrorKind::malformed("a primitive has no attributes"))?;
    let is_draco = source["extensions"].get(DRACO).is_some();
    let mut plain = attributes.contains_key("POSITION") && !is_draco;
    let streams = attributes.values().chain(source.get("indices"));
    let offsets = targets.iter().filter_map(Value::as_object);
    for accessor in streams.chain(offsets.flat_map(|target| target.values())) {
        plain &= document.is_plain(accessor)?;
    }
    if !plain {
        return Ok(out);
    }

    out.positions = stream(document, attributes.get("POSITION"))?;
    out.normals = stream(document, attributes.get("NORMAL"))?;
    out.tangents = stream(document, attributes.get("TANGENT"))?;
    for set in attribute_sets(&source["attributes"], "TEXCOORD") {
        out.uv_sets.push(stream(document, Some(set))?);
    }
    for set in attribute_sets(&source["attributes"], "COLOR") {
        out.color_sets.push(stream(document, Some(set))?);
    }
    out.influences = influences(document, &source["attributes"])?;
    for (name, accessor) in attributes.iter().filter(|(name, _)| name.starts_with('_')) {
        let rows = document.rows(accessor, |x| x as f32)?;
        out.attributes.push(Attribute {
            name: name.clone(),
            width: rows.width,
            values: rows.values,
        });
    }
    for (target, source) in out.morph_targets.iter_mut().zip(targets) {
        target.positions = stream(document, source.get("POSITION"))?;
        target.normals = stream(document, source.get("NORMAL"))?;
        target.tangents = stream(document, source.get("TANGENT"))?;
    }
    let order = match source.get("indices") {
        Some(indices) => document.rows(indices, |x| x as u32)?.values,
        None => (0..out.positions.len() as u32).collect(),
    };
    (out.topology, out.indices) = shapes(source["mode"].as_u64().unwrap_or(4), order)?;
    Ok(out)
}

/// Each set of joints and weights among a primitive's `attributes`.
pub(super) fn influences(
    document: &Gltf<'_>,
    attributes: &Value,
) -> Result<Vec<Influences>, ErrorKind> {
    let [joints, weights] = ["JOINTS", "WEIGHTS"].map(|it| attribute_sets(attributes, it));
    let mut influences = Vec::new();
    for (joints, weights) in joints.into_iter().zip(weights) {
        let joints = stream(document, Some(joints))?
            .into_iter()
            .map(|four| four.map(|joint| joint as u16));
        influences.push(Influences {
            joints: joints.collect(),
            weights: stream(document, Some(weights))?,
        });
    }
    Ok(influences)
}

/// An RGB colour gains an alpha of one.
pub(super) fn stream<const N: usize>(
    document: &Gltf<'_>,
    accessor: Option<&Value>,
) -> Result<Vec<[f32; N]>, ErrorKind> {
    let Some(accessor) = accessor else {
        return Ok(Vec::new());
    };
    let rows = document.rows(accessor, |x| x as f32)?;
    if rows.width != N && (rows.width, N) != (3, 4) {
        return Err(ErrorKind::malformed(format_args!(
            "accessor {accessor} has the wrong type for its attribute"
        )));
    }
    Ok(rows
        .values
        .chunks_exact(rows.width)
        .map(|row| std::array::from_fn(|at| row.get(at).copied().unwrap_or(1.0)))
        .collect())
}

/// Unrolls strips, loops and fans.
pub(super) fn shapes(mode: u64, mut order: Vec<u32>) -> Result<(Topology, Vec<u32>), ErrorKind> {
    let topology = match mode {
        0 => Topology::Points,
        1..=3 => Topology::Lines,
        4..=6 => Topology::Triangles,
        _ => {
            let cause = format!("a primitive has the unknown mode {mode}");
            return Err(ErrorKind::Malformed(cause));
        }
    };
    if mode == 2 {
        order.extend(order.first().copied());
    }
    let strip = |(at, w): (usize, &[u32])| [w[0], w[1 + at % 2], w[2 - at % 2]];
    let fan = |w: &[u32]| [w[1], w[2], order[0]];
    let indices = match mode {
        2 | 3 => order.windows(2).flatten().copied().collect(),
        5 => order.windows(3).enumerate().flat_map(strip).collect(),
        6 => order.windows(3).flat_map(fan).collect(),
        _ => order,
    };
    Ok((topology, indices))
}
