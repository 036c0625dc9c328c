//! Bevy applies the transform of the base colour's texture to every texture of a material. Where
//! that would be wrong, the transforms are baked into the UVs.

use rpak_archive::Message;
use serde_json::Value;

use super::numbers;
use super::uv_plan::{Placement, Plan};
use crate::ErrorKind;
use crate::gltf::accessor::Rows;
use crate::gltf::document::{DRACO, Gltf, attribute_sets, index, label, list, nested};
use crate::gltf::fixups::extensions::GLOSS;
use crate::gltf::fixups::store::Role;
use crate::gltf::fixups::{extensions, primitives};
use crate::gltf::geometry::stream;
use crate::scene::UvTransform;
use crate::warning::{WarningKind, Warnings};

const TRANSFORM: &str = "KHR_texture_transform";

pub(in crate::gltf::fixups) fn bake(
    document: &mut Gltf<'_>,
    will_flip: bool,
    warnings: &mut Warnings,
) -> Result<(), ErrorKind> {
    let mut changed = false;
    for at in 0..list(&document.json["materials"]).len() {
        changed |= bake_material(document, at, will_flip, warnings)?;
    }
    if changed && !document.json["materials"].to_string().contains(TRANSFORM) {
        extensions::forget(&mut document.json, TRANSFORM);
    }
    Ok(())
}

/// Tells whether the material changed.
fn bake_material(
    document: &mut Gltf<'_>,
    at: usize,
    will_flip: bool,
    warnings: &mut Warnings,
) -> Result<bool, ErrorKind> {
    let mut material = document.json["materials"][at].clone();
    let name = label(&material, at);
    let applied = placement(&material["pbrMetallicRoughness"]["baseColorTexture"]).transform;
    let mut slots = slots(&mut material);
    let placements = Vec::from_iter(slots.iter().map(|slot| placement(slot)));

    // Bevy does not read the UV set that a transform names.
    let mut changed = false;
    for (slot, placement) in slots.iter_mut().zip(&placements) {
        if index(&slot["texCoord"]).unwrap_or(0) != placement.uv_set {
            slot["texCoord"] = placement.uv_set.into();
            changed = true;
        }
    }
    if placements.iter().any(|it| it.transform != applied) {
        let users = primitives(&document.json).filter(|it| index(&it.2["material"]) == Some(at));
        let parts = Vec::from_iter(users.map(|(mesh, part, _)| (mesh, part)));
        match plan(document, at, &parts, &placements) {
            _ if parts.is_empty() => {}
            Err(cause) => warnings.add(
                WarningKind::EngineLimit,
                Message::new(
                    format!(
                        "material {name:?} has textures with different transforms, \
                        of which Bevy uses only the base colour's, and {cause}"
                    ),
                    "place them alike",
                ),
            ),
            Ok(plan) => {
                for part in parts {
                    bake_primitive(document, part, &plan, will_flip)?;
                }
                for (slot, placement) in slots.into_iter().zip(placements) {
                    slot["texCoord"] = plan.set_of(placement).into();
                    extensions::take(slot, TRANSFORM);
                }
                changed = true;
            }
        }
    }
    document.json["materials"][at] = material;
    Ok(changed)
}

pub(super) fn placement(slot: &Value) -> Placement {
    let transform = &slot["extensions"][TRANSFORM];
    Placement {
        uv_set: index(&transform["texCoord"])
            .or(index(&slot["texCoord"]))
            .unwrap_or(0),
        transform: UvTransform {
            offset: numbers(&transform["offset"], 0.0),
            rotation: transform["rotation"].as_f64().unwrap_or(0.0) as f32,
            scale: numbers(&transform["scale"], 1.0),
        },
    }
}

/// Each use of a texture in a material or in a part of one.
fn slots(owner: &mut Value) -> Vec<&mut Value> {
    let mut found = Vec::new();
    for (key, value) in owner.as_object_mut().into_iter().flatten() {
        if key.ends_with("Texture") && value.get("index").is_some() {
            found.push(value);
        } else if key != "extras" && key != GLOSS {
            found.extend(slots(value));
        }
    }
    found
}

fn plan(
    document: &Gltf<'_>,
    material: usize,
    parts: &[(usize, usize)],
    placements: &[Placement],
) -> Result<Plan, &'static str> {
    let own = format!("/materials/{material}/");
    let mut channels = nested(&document.json, "animations", "channels");
    if channels.any(|channel| {
        let pointer = channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].as_str();
        pointer.is_some_and(|it| it.starts_with(&own) && it.contains(TRANSFORM))
    }) {
        return Err("they are animated");
    }
    let mut uv_sets = 0;
    for &(mesh, part) in parts {
        let primitive = &document.json["meshes"][mesh]["primitives"][part];
        let sets = attribute_sets(&primitive["attributes"], "TEXCOORD");
        let is_compressed = |set: &&Value| matches!(document.is_plain(set), Ok(false));
        if primitive["extensions"][DRACO].is_object() || sets.iter().any(is_compressed) {
            return Err("its UVs are compressed");
        }
        uv_sets = uv_sets.max(sets.len());
    }
    Plan::new(placements, uv_sets)
}

fn bake_primitive(
    document: &mut Gltf<'_>,
    (mesh, part): (usize, usize),
    plan: &Plan,
    will_flip: bool,
) -> Result<(), ErrorKind> {
    // The flip that the settings ask for comes later, but is meant for the UVs as the file has them.
    let flip = |[u, v]: [f32; 2]| [u, if will_flip { 1.0 - v } else { v }];
    let before = document.json["meshes"][mesh]["primitives"][part]["attributes"].clone();
    for (set, placement) in plan.changes() {
        let Some(source) = before.get(format!("TEXCOORD_{}", placement.uv_set)) else {
            continue;
        };
        let uvs = stream(document, Some(source))?.into_iter();
        let baked = uvs.flat_map(|uv| flip(placement.apply(flip(uv))));
        let values = baked.map(f64::from).collect();
        let accessor = document.add_accessor(Rows { values, width: 2 }, Role::Uv);
        let attributes = &mut document.json["meshes"][mesh]["primitives"][part]["attributes"];
        attributes[format!("TEXCOORD_{set}")] = accessor.into();
    }
    Ok(())
}
