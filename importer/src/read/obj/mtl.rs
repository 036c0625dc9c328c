//! MTL materials as metallic-roughness.

use std::collections::BTreeMap;

use rpak_archive::Message;

use super::libraries::Library;
use crate::read::Context;
use crate::read::material::{
    ImageTable, channel_map, phong_roughness, set_clearcoat, set_opacity, uv_transform,
};
use crate::scene::{ColorChannel, Material, Scene, Texture, Wrap};

/// The lines after one `newmtl`, by their key in lower case.
#[derive(Clone)]
struct Definition<'a> {
    library: &'a str,
    from_blender: bool,
    lines: BTreeMap<String, &'a str>,
}

/// One `map_` line.
#[derive(Clone, Copy)]
struct Map {
    texture: Texture,
    strength: f32,
    channel: Option<ColorChannel>,
}

/// Reads the materials with these names, in that order.
pub(super) fn read_all(
    names: &[String],
    libraries: &[Library],
    scene: &mut Scene,
    context: &mut Context<'_>,
) {
    let definitions = definitions(libraries);
    let all_read = !libraries.is_empty() && libraries.iter().all(|l| l.text.is_some());
    let mut pictures = ImageTable::default();
    for name in names {
        let mut material = Material {
            name: name.into(),
            ..Material::default()
        };
        let exact = definitions.get(&words(name));
        let found = exact.or_else(|| definitions.get(&before_comment(name)));
        match found.cloned() {
            Some(definition) => definition.fill(&mut material, &mut pictures, context),
            // Blender's name for no material.
            None if name == "None" => {}
            None if all_read || libraries.is_empty() => context.warnings.missing_data(format!(
                "material {name:?} is in no library that an `mtllib` line names, so it is white"
            )),
            None => {}
        }
        scene.materials.push(material);
    }
    scene.images = pictures.images;
}

fn words(name: &str) -> Vec<&str> {
    name.split_whitespace().collect()
}

fn before_comment(name: &str) -> Vec<&str> {
    let words = name.split_whitespace();
    words.take_while(|word| !word.starts_with('#')).collect()
}

fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Exporters that follow the computer's language write a decimal comma.
pub(super) fn parse(word: &str) -> Option<f32> {
    let number = word.replace(',', ".").parse().ok();
    number.filter(|number: &f32| number.is_finite())
}

fn definitions(libraries: &[Library]) -> BTreeMap<Vec<&str>, Definition<'_>> {
    let mut all = BTreeMap::new();
    // The first library to define a name wins.
    for library in libraries.iter().rev() {
        let text = library.text.as_deref().unwrap_or_default();
        let from_blender = text.trim_start().starts_with("# Blender");
        let mut current = None;
        for (key, rest) in text.split(['\n', '\r']).map(|line| word(line.trim())) {
            if key.eq_ignore_ascii_case("newmtl") {
                let definition = Definition {
                    library: &library.name,
                    from_blender,
                    lines: BTreeMap::new(),
                };
                current = Some(all.entry(words(rest)).insert_entry(definition).into_mut());
            } else if let Some(definition) = current.as_mut().filter(|_| !rest.is_empty()) {
                definition.lines.insert(key.to_ascii_lowercase(), rest);
            }
        }
    }
    // After a `#` comes part of the name or, failing that, a comment.
    for (mut name, definition) in all.clone() {
        let comment = name.iter().position(|word| word.starts_with('#'));
        name.truncate(comment.unwrap_or(name.len()));
        all.entry(name).or_insert(definition);
    }
    all
}

impl Definition<'_> {
    fn fill(
        mut self,
        material: &mut Material,
        pictures: &mut ImageTable,
        context: &mut Context<'_>,
    ) {
        let blender = self.from_blender;
        let mut map = |keys: &[&str]| {
            let line = keys.iter().find_map(|&key| self.lines.remove(key))?;
            Some(read_map(line, self.library, pictures))
        };
        let texture = |map: Option<Map>| map.map(|map| map.texture);
        let separate = |map: Option<Map>, usual, inverted| {
            channel_map(texture(map), map?.channel.unwrap_or(usual), inverted)
        };
        material.base_color_texture = texture(map(&["map_kd"]));
        material.emissive_texture = texture(map(&["map_ke"]));
        material.occlusion_texture = texture(map(&["map_ao"]));
        // Blender keeps roughness and metalness in the slots for shininess and reflection.
        material.roughness_map = separate(map(&["map_pr"]), ColorChannel::Red, false)
            .or_else(|| separate(map(&["map_ns"]), ColorChannel::Red, !blender));
        let metal = map(&["map_pm"]).or_else(|| map(blender.then_some(&["map_refl", "refl"])?));
        material.metallic_map = separate(metal, ColorChannel::Red, false);
        let opacity_map = separate(map(&["map_d"]), ColorChannel::Alpha, false);
        let normal = map(&["norm", "map_norm", "map_kn"]);
        let bump = map(&["map_bump", "bump"]);
        material.normal_texture = texture(normal);
        if let Some(bump) = bump {
            pictures.set_bump(material, bump.texture, context);
        }
        material.normal_scale = normal.or(bump).map_or(1.0, |map| map.strength);

        let mut color = |key: &str| {
            let line = *self.lines.get(key)?;
            let words = before_comment(line)
                .into_iter()
                .filter(|&word| word != "-halo");
            match words.map(parse).collect::<Option<Vec<_>>>().as_deref() {
                Some(&[grey]) => Some([grey; 3]),
                Some(&[r, g, b, ..]) => Some([r, g, b]),
                _ => {
                    let name = &material.name;
                    context.warnings.repaired(Message::new(
                        format!("material {name:?} has `{key} {line}`, which is left out"),
                        "write one or three numbers",
                    ));
                    None
                }
            }
        };
        let [diffuse, glow, specular] = ["kd", "ke", "ks"].map(&mut color);
        let mut number = |key| color(key).map(|[first, ..]| first);
        let [rough, exponent, metal, ambient] = ["pr", "ns", "pm", "ka"].map(&mut number);
        let [model, opacity, clear] = ["illum", "d", "tr"].map(&mut number);
        let [coat, coat_rough, sheen] = ["pc", "pcr", "ps"].map(number);

        // Exporters write a grey or black colour beside a map, which must not darken it.
        if let (Some(diffuse), None) = (diffuse, material.base_color_texture) {
            material.base_color[..3].copy_from_slice(&diffuse);
        }
        let glow = glow.filter(|&glow| glow != [0.0; 3]);
        material.emissive = glow
            .or(material.emissive_texture.map(|_| [1.0; 3]))
            .unwrap_or_default();
        let from_exponent = exponent.map(|exponent| match specular {
            _ if blender => 1.0 - (exponent / 1000.0).clamp(0.0, 1.0).sqrt(),
            Some([0.0, 0.0, 0.0]) => 1.0,
            _ => phong_roughness(exponent),
        });
        if material.roughness_map.is_none() {
            material.roughness = rough.or(from_exponent).unwrap_or(1.0);
        }
        let reflects = blender && matches!(model, Some(3.0 | 6.0));
        let metal = metal.or(ambient.filter(|_| reflects)).unwrap_or(0.0);
        material.metallic = material.metallic_map.map_or(metal, |_| 1.0);
        // Some exporters write `Tr 1` for opaque, and nobody exports an invisible surface.
        let opacity = opacity.or(clear.filter(|&clear| clear < 1.0).map(|clear| 1.0 - clear));
        set_opacity(material, opacity.unwrap_or(1.0), opacity_map);
        if let Some(coat) = coat.filter(|&coat| coat > 0.0) {
            set_clearcoat(material, coat, coat_rough.unwrap_or(0.0));
        }

        // An ambient map is the colour map again, as a rule.
        let lost = self.lines.keys().filter(|key| match key.as_str() {
            "map_ka" => material.base_color_texture.is_none(),
            "ps" => sheen.is_some_and(|sheen| sheen > 0.0),
            "map_bump" | "bump" => false,
            key => key.starts_with("map_") || ["disp", "decal", "refl"].contains(&key),
        });
        for key in lost {
            context.warnings.unsupported(format!(
                "material {:?} loses its `{key}`, which has no place in metallic-roughness",
                material.name
            ));
        }
    }
}

/// The options of one `map_` line.
#[derive(Clone, Copy)]
struct Options {
    offset: [f32; 3],
    scale: [f32; 3],
    strength: f32,
    channel: Option<ColorChannel>,
    wrap: Wrap,
}

impl Options {
    /// Reads the options that `line` starts with, and returns the rest. With `before_path`, the
    /// last word is never taken for a number.
    fn read<'a>(&mut self, mut line: &'a str, before_path: bool) -> &'a str {
        loop {
            let (option, mut rest) = word(line);
            let mut numbers = |slots: &mut [f32]| {
                for slot in slots {
                    let (text, later) = word(rest);
                    let is_path = before_path && later.is_empty();
                    let Some(number) = parse(text).filter(|_| !is_path) else {
                        break;
                    };
                    (*slot, rest) = (number, later);
                }
            };
            match option {
                "-o" => numbers(&mut self.offset),
                "-s" => numbers(&mut self.scale),
                "-t" => numbers(&mut [0.0; 3]),
                "-mm" => numbers(&mut [0.0; 2]),
                "-bm" => numbers(std::slice::from_mut(&mut self.strength)),
                "-blendu" | "-blendv" | "-boost" | "-cc" | "-clamp" | "-colorspace"
                | "-imfchan" | "-texres" | "-type" => {
                    let value;
                    (value, rest) = word(rest);
                    match (option, value) {
                        ("-clamp", "on") => self.wrap = Wrap::Clamp,
                        ("-imfchan", "r") => self.channel = Some(ColorChannel::Red),
                        ("-imfchan", "g") => self.channel = Some(ColorChannel::Green),
                        ("-imfchan", "b") => self.channel = Some(ColorChannel::Blue),
                        ("-imfchan", "m") => self.channel = Some(ColorChannel::Alpha),
                        _ => {}
                    }
                }
                _ => return line,
            }
            line = rest;
        }
    }

    /// Reads the options that `line` ends with, and returns the path before them.
    fn read_trailing<'a>(&mut self, line: &'a str) -> &'a str {
        // More than there are options, so that a long line is not read over and over.
        const MAX_DASHES: usize = 32;
        for (at, _) in line.match_indices('-').take(MAX_DASHES) {
            let (path, tail) = line.split_at(at);
            let mut options = *self;
            if path.ends_with(char::is_whitespace) && options.read(tail, false).is_empty() {
                *self = options;
                return path.trim_end();
            }
        }
        line
    }
}

/// A path that may hold spaces and is relative to `library`, with options before or after it.
fn read_map(line: &str, library: &str, pictures: &mut ImageTable) -> Map {
    let mut options = Options {
        offset: [0.0; 3],
        scale: [1.0; 3],
        strength: 1.0,
        channel: None,
        wrap: Wrap::Repeat,
    };
    let line = options.read(line, true);
    // What follows " #" is a comment or, failing that, part of the name.
    let short = line
        .split_once(" #")
        .map_or(line, |(path, _)| path.trim_end());
    let [short, line] = [short, line].map(|text| options.read_trailing(text));
    let mut texture = Texture::default();
    texture.sampler.wrap = [options.wrap; 2];
    let folder = library.rsplit_once(['/', '\\']).map(|(folder, _)| folder);
    let paths = [short, line].map(|path| path.trim_matches('"'));
    let beside = folder
        .into_iter()
        .flat_map(|folder| paths.map(|path| format!("{folder}/{path}")));
    texture.image = pictures.add(beside.chain(paths.map(String::from)).collect(), &[]);
    let plane = |[u, v, _]: [f32; 3]| [u, v].map(f64::from);
    texture.transform = uv_transform(plane(options.offset), 0.0, plane(options.scale));
    Map {
        texture,
        strength: options.strength,
        channel: options.channel,
    }
}
