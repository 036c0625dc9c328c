//! Converts specular-glossiness materials to metallic-roughness.

use std::collections::HashMap;

use glam::Vec3;
use image::{Rgba, RgbaImage};
use rpak_archive::Message;
use serde_json::{Value, json};

use super::transforms::placement;
use super::{images, numbers};
use crate::conversion::Conversion;
use crate::gltf::document::{Gltf, index, label, list, push};
use crate::gltf::fixups::extensions::{self, GLOSS, forget, is_required};
use crate::pixels::{pack, srgb};
use crate::warning::WarningKind;
use crate::write::put;
use crate::{ErrorKind, memory};

/// The share of light that a surface reflects if it is no metal.
const DIELECTRIC: f32 = 0.04;

/// Converts all such materials, unless each has a fallback that Bevy shows in its place.
pub(in crate::gltf::fixups) fn convert(
    document: &mut Gltf<'_>,
    conversion: &mut Conversion<'_>,
) -> Result<(), ErrorKind> {
    let materials = list(&document.json["materials"]);
    if !is_required(&document.json, GLOSS) && !materials.iter().any(lacks_fallback) {
        return Ok(());
    }
    let mut converted = HashMap::<Value, Value>::new();
    for at in 0..materials.len() {
        let material = &document.json["materials"][at];
        let (name, source) = (label(material, at), material["extensions"][GLOSS].clone());
        if source.is_null() {
            continue;
        }
        let pbr = match converted.get(&source) {
            Some(pbr) => pbr.clone(),
            None => metallic_roughness(&name, &source, document, conversion)?,
        };
        converted.insert(source, pbr.clone());
        let material = &mut document.json["materials"][at];
        material["pbrMetallicRoughness"] = pbr;
        extensions::take(material, GLOSS);
    }
    forget(&mut document.json, GLOSS);
    Ok(())
}

fn lacks_fallback(material: &Value) -> bool {
    let source = &material["extensions"][GLOSS];
    let fallback = &material["pbrMetallicRoughness"];
    let has_color = fallback["baseColorTexture"].is_object()
        || (source["diffuseTexture"].is_null() && fallback["baseColorFactor"].is_array());
    source.is_object() && !has_color
}

/// The factors of a material.
struct Factors {
    diffuse: [f32; 4],
    specular: Vec3,
    glossiness: f32,
}

fn metallic_roughness(
    name: &str,
    source: &Value,
    document: &mut Gltf<'_>,
    conversion: &mut Conversion<'_>,
) -> Result<Value, ErrorKind> {
    let mut factors = Factors {
        diffuse: numbers(&source["diffuseFactor"], 1.0),
        specular: numbers::<3>(&source["specularFactor"], 1.0).into(),
        glossiness: source["glossinessFactor"].as_f64().unwrap_or(1.0) as f32,
    };
    let diffuse_slot = &source["diffuseTexture"];
    let gloss_slot = &source["specularGlossinessTexture"];
    let mut pbr = json!({
        "baseColorFactor": factors.diffuse,
        "metallicFactor": 0.0,
        "roughnessFactor": (1.0 - factors.glossiness).clamp(0.0, 1.0),
    });
    put(&mut pbr, "baseColorTexture", diffuse_slot.clone());
    put(&mut pbr, "extras", source["extras"].clone());

    if diffuse_slot.is_null() && gloss_slot.is_null() {
        let [r, g, b, alpha] = factors.diffuse;
        let (color, metallic) = solve(Vec3::new(r, g, b), factors.specular);
        pbr["baseColorFactor"] = json!([color.x, color.y, color.z, alpha]);
        pbr["metallicFactor"] = metallic.into();
        return Ok(pbr);
    }
    let gloss = texels(gloss_slot, document, conversion)?;
    let is_matte = factors.specular.max_element() <= DIELECTRIC;
    // Without its texture, a specular factor of one would turn all to metal.
    if gloss.is_none() && (is_matte || !gloss_slot.is_null()) {
        return Ok(pbr);
    }
    let mut diffuse = None;
    if !diffuse_slot.is_null() && !is_matte {
        if gloss.is_none() || placement(diffuse_slot) == placement(gloss_slot) {
            diffuse = texels(diffuse_slot, document, conversion)?;
        } else {
            conversion.warnings.add(
                WarningKind::UnsupportedFeature,
                Message::new(
                    format!(
                        "material {name:?} has diffuse and specular maps that \
                        differ in UV set or tiling, so no part of it became metal"
                    ),
                    "place them alike",
                ),
            );
        }
        if diffuse.is_none() {
            factors.specular = Vec3::ZERO;
        }
    }

    let (base, surface) = paint(&factors, diffuse, gloss);
    let either =
        |first: &Value, second: &Value| if first.is_null() { second } else { first }.clone();
    let has_metal = surface.pixels().any(|texel| texel[2] > 0);
    let surface_slot = either(gloss_slot, diffuse_slot);
    let mut slots = vec![("metallicRoughnessTexture", surface_slot, surface)];
    // Where nothing is metal, the diffuse colour is the base colour.
    if has_metal {
        slots.push(("baseColorTexture", either(diffuse_slot, gloss_slot), base));
        pbr["baseColorFactor"] = json!([1.0, 1.0, 1.0, factors.diffuse[3]]);
        pbr["metallicFactor"] = 1.0.into();
    }
    pbr["roughnessFactor"] = 1.0.into();
    for (key, mut slot, texels) in slots {
        let sampler = document.item("textures", &slot["index"])?["sampler"].clone();
        let mut texture = json!({"source": images::add(document, texels, conversion)?});
        put(&mut texture, "sampler", sampler);
        slot["index"] = push(&mut document.json, "textures", texture).into();
        pbr[key] = slot;
    }
    Ok(pbr)
}

fn texels(
    slot: &Value,
    document: &Gltf<'_>,
    conversion: &mut Conversion<'_>,
) -> Result<Option<RgbaImage>, ErrorKind> {
    if slot.is_null() {
        return Ok(None);
    }
    match index(&document.item("textures", &slot["index"])?["source"]) {
        Some(image) => images::texels(document, image, conversion),
        None => Ok(None),
    }
}

/// The base colour and the metallic-roughness image, each as large as the larger of the maps.
fn paint(
    factors: &Factors,
    diffuse: Option<RgbaImage>,
    gloss: Option<RgbaImage>,
) -> (RgbaImage, RgbaImage) {
    let sizes = diffuse.iter().chain(&gloss).map(RgbaImage::dimensions);
    let (width, height) = pack::largest(sizes);
    // Resizing goes through an image of floats.
    memory::require((width as usize * height as usize).saturating_mul(4 + 16));
    let [mut base, mut surface] = [diffuse, gloss].map(|map| pack::fitted(map, (width, height)));
    let light = |texel: &Rgba<u8>| Vec3::from([texel[0], texel[1], texel[2]].map(srgb::to_light));
    let byte = |share: f32| (share * 255.0 + 0.5) as u8;
    let tint = Vec3::from_slice(&factors.diffuse);
    for (base, surface) in base.pixels_mut().zip(surface.pixels_mut()) {
        let (color, metallic) = solve(light(base) * tint, light(surface) * factors.specular);
        let roughness = 1.0 - factors.glossiness * f32::from(surface[3]) / 255.0;
        base.0[..3].copy_from_slice(&color.to_array().map(srgb::to_byte));
        *surface = Rgba([255, byte(roughness), byte(metallic), 255]);
    }
    (base, surface)
}

/// The base colour and metalness that reflect as much light as these linear colours do.
fn solve(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    let brightness = |color: Vec3| (color * color).dot(Vec3::new(0.299, 0.587, 0.114)).sqrt();
    let shine = brightness(specular);
    if shine <= DIELECTRIC {
        return (diffuse, 0.0);
    }
    // Both models' diffuse and specular terms are set equal, which leaves a quadratic equation.
    let scattered = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let b = brightness(scattered) + shine - 2.0 * DIELECTRIC;
    let root = (b * b + 4.0 * DIELECTRIC * (shine - DIELECTRIC)).sqrt();
    let metallic = ((root - b) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0);
    let from_diffuse = scattered / (1.0 - metallic).max(1e-4);
    let from_specular = (specular - DIELECTRIC * (1.0 - metallic)) / metallic.max(1e-4);
    let color = from_diffuse.lerp(from_specular, metallic * metallic);
    (color.clamp(Vec3::ZERO, Vec3::ONE), metallic)
}
