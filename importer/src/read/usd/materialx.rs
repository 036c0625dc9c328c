//! The base colour, metalness, roughness and normals of a MaterialX surface.

use rpak_archive::Message;

use super::shader::{Factor, MAX_HOPS, ShaderInput, ShaderReader};
use super::stage::{Prim, numbers};
use crate::read::material::{channel_map, uv_transform};
use crate::scene::{ColorChannel, Material, Texture, Wrap};

/// An input's name and its default value.
type Input = (&'static str, f32);

/// What one shading model calls its inputs.
struct Model {
    id: &'static str,
    weight: Option<&'static str>,
    color: Input,
    metalness: Input,
    roughness: Input,
    normal: &'static str,
    /// The inputs that change the look most, of those that are not converted.
    dropped: &'static [Input],
}

static MODELS: [Model; 3] = [
    Model {
        id: "ND_standard_surface",
        weight: Some("base"),
        color: ("base_color", 0.8),
        metalness: ("metalness", 0.0),
        roughness: ("specular_roughness", 0.2),
        normal: "normal",
        dropped: &[
            ("opacity", 1.0),
            ("emission", 0.0),
            ("transmission", 0.0),
            ("coat", 0.0),
        ],
    },
    Model {
        id: "ND_open_pbr_surface",
        weight: Some("base_weight"),
        color: ("base_color", 0.8),
        metalness: ("base_metalness", 0.0),
        roughness: ("specular_roughness", 0.3),
        normal: "geometry_normal",
        dropped: &[
            ("geometry_opacity", 1.0),
            ("emission_luminance", 0.0),
            ("transmission_weight", 0.0),
            ("coat_weight", 0.0),
        ],
    },
    Model {
        id: "ND_gltf_pbr",
        weight: None,
        color: ("base_color", 1.0),
        metalness: ("metallic", 1.0),
        roughness: ("roughness", 1.0),
        normal: "normal",
        dropped: &[
            ("alpha", 1.0),
            ("emissive", 0.0),
            ("transmission", 0.0),
            ("clearcoat", 0.0),
            ("occlusion", 1.0),
        ],
    },
];

pub(super) struct Surface<'a> {
    shader: Prim<'a>,
    model: &'static Model,
}

impl<'a> Surface<'a> {
    pub(super) fn of(material: &Prim<'a>) -> Option<Self> {
        let outputs = ["outputs:mtlx:surface", "outputs:surface"];
        outputs.iter().find_map(|output| {
            let (shader, _) = ShaderInput::of(material, output).source?;
            let id = shader.text("info:id");
            let model = MODELS.iter().find(|model| id.starts_with(model.id))?;
            Some(Self { shader, model })
        })
    }
}

/// The kind of a node, without its types: `image` for `ND_image_color3`.
fn category(node: &Prim<'_>) -> String {
    let id = node.text("info:id");
    let name = id.trim_start_matches("ND_").trim_start_matches("gltf_");
    name.split('_').next().unwrap_or_default().into()
}

/// A value of three parts, or of one that stands for all.
fn constant(feed: &ShaderInput<'_>, fallback: f32) -> [f32; 3] {
    feed.or([feed.number(fallback); 3])
}

/// The channel that a node picks, if it picks one.
fn picked_channel(node: &Prim<'_>, output: &str) -> Option<usize> {
    let letter = match category(node).as_str() {
        "extract" => return Some(node.input("index").number(0.0) as usize),
        "swizzle" => node.input("channels").text(),
        _ => output.trim_start_matches("out").into(),
    };
    let names = [["r", "x"], ["g", "y"], ["b", "z"], ["a", "w"]];
    names.iter().position(|pair| pair.contains(&&*letter))
}

impl ShaderReader<'_> {
    pub(super) fn read_materialx(&mut self, surface: &Surface<'_>, material: &mut Material) {
        let Surface { shader, model } = surface;
        shader.warn_if_animated(&shader.properties());
        let color = self.trace(shader, model.color);
        let weight = model
            .weight
            .map_or(1.0, |name| shader.input(name).number(1.0));
        material.base_color[..3]
            .copy_from_slice(&color.value.map(|n| (n * weight).clamp(0.0, 1.0)));
        material.base_color_texture = color.map.map(|map| map.texture);
        let metalness = self.trace(shader, model.metalness);
        material.metallic = metalness.value[0].clamp(0.0, 1.0);
        material.metallic_map = metalness.map;
        let roughness = self.trace(shader, model.roughness);
        material.roughness = roughness.value[0].clamp(0.0, 1.0);
        material.roughness_map = roughness.map;
        let normal = self.trace(shader, (model.normal, 1.0));
        if let Some(map) = normal.map {
            material.normal_texture = Some(map.texture);
            material.normal_scale = normal.value[0];
        }
        for &(name, default) in model.dropped {
            let feed = shader.input(name);
            if feed.source.is_some() || constant(&feed, default) != [default; 3] {
                shader.unsupported(Message::new(
                    format!("its {name} is dropped"),
                    "add a UsdPreviewSurface to keep it",
                ));
            }
        }
    }

    /// Follows an input back to an image or a constant, through nodes that only scale it or pick
    /// a channel. A normal map's strength counts as a factor.
    fn trace(&mut self, shader: &Prim<'_>, (name, default): Input) -> Factor<3> {
        let mut feed = shader.input(name);
        let fallback = Factor {
            value: constant(&feed, default),
            map: None,
        };
        let (mut factor, mut channel) = ([1.0_f32; 3], None);
        let times = |a: [f32; 3], b: [f32; 3]| [0, 1, 2].map(|at| a[at] * b[at]);
        let picked = |value: [f32; 3], channel: Option<usize>| {
            let part = channel.and_then(|at| value.get(at));
            part.map_or(value, |&part| [part; 3])
        };
        for _ in 0..MAX_HOPS {
            let Some((node, output)) = feed.source.take() else {
                let value = times(factor, picked(constant(&feed, default), channel));
                return Factor { value, map: None };
            };
            channel = picked_channel(&node, &output).or(channel);
            let input = |name| node.input(name);
            let kind = category(&node);
            if let Some(texture) = self.materialx_texture(&node) {
                let gain = match kind.as_str() {
                    "colorimage" => input("color"),
                    _ => input("factor"),
                };
                let value = times(factor, picked(constant(&gain, 1.0), channel));
                let channel = match channel {
                    Some(1) => ColorChannel::Green,
                    Some(2) => ColorChannel::Blue,
                    Some(3) => ColorChannel::Alpha,
                    _ => ColorChannel::Red,
                };
                let map = channel_map(Some(texture), channel, false);
                return Factor { value, map };
            }
            feed = match kind.as_str() {
                "constant" => input("value"),
                "convert" | "dot" | "extract" | "swizzle" | "separate2" | "separate3"
                | "separate4" => input("in"),
                "normalmap" => {
                    factor = times(factor, constant(&input("scale"), 1.0));
                    input("in")
                }
                "multiply" => {
                    let mut sides = [input("in1"), input("in2")];
                    sides.sort_by_key(|side| side.source.is_some());
                    let [fixed, other] = sides;
                    if fixed.source.is_some() {
                        break;
                    }
                    factor = times(factor, picked(constant(&fixed, 1.0), channel));
                    other
                }
                // The mesh's own normal, which is the default.
                "normal" => return fallback,
                _ => break,
            };
        }
        shader.unsupported(Message::new(
            format!("its {name} comes from nodes that glTF cannot hold, so it is constant"),
            "bake it to an image",
        ));
        fallback
    }

    /// The texture of a node that reads an image file.
    fn materialx_texture(&mut self, node: &Prim<'_>) -> Option<Texture> {
        let input = |name| node.input(name);
        let mut texture = Texture {
            image: self.image(node)?,
            ..Texture::default()
        };
        texture.sampler.wrap =
            ["uaddressmode", "vaddressmode"].map(|name| match input(name).text().as_str() {
                "clamp" | "constant" => Wrap::Clamp,
                "mirror" => Wrap::Mirror,
                _ => Wrap::Repeat,
            });
        let mut scale = input("uvtiling").or([1.0; 2]);
        let offset = input("uvoffset").or([0.0; 2]).map(|n| -f64::from(n));
        let mut coordinates = input("texcoord");
        if let Some(product) = coordinates.shader("ND_multiply").cloned()
            && let by = product.input("in2")
            && by.source.is_none()
        {
            let both = by.or([by.number(1.0); 2]);
            scale = [scale[0] * both[0], scale[1] * both[1]];
            coordinates = product.input("in1");
        }
        texture.transform = uv_transform(offset, 0.0, scale.map(f64::from));
        let uv_set = uv_set(&coordinates, self.uv_names);
        texture.uv_set = uv_set.unwrap_or(0);
        let is_placed = ["offset", "rotate", "bias"].iter().any(|name| {
            let value = node.input(name).value;
            value.is_some_and(|value| numbers(&value).0.iter().any(|&n| n != 0.0))
        });
        let is_plain =
            ["image", "tiledimage", "colorimage", "normalmap"].contains(&category(node).as_str());
        if uv_set.is_none() || is_placed || !is_plain || input("scale").or([1.0; 2]) != [1.0; 2] {
            node.unsupported(
                "its placement is not converted, so the mesh's UVs are used as they are",
            );
        }
        Some(texture)
    }
}

fn uv_set(coordinates: &ShaderInput<'_>, uv_names: &[String]) -> Option<usize> {
    let Some((node, _)) = &coordinates.source else {
        return Some(0);
    };
    let name = match category(node).as_str() {
        "texcoord" => {
            let index = node.input("index").number(0.0) as usize;
            return (index < uv_names.len()).then_some(index);
        }
        "geompropvalue" => node.input("geomprop").text(),
        _ => coordinates.primvar()?,
    };
    uv_names.iter().position(|known| *known == name)
}
