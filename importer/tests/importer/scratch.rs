//! A temporary project, and a GLB read back with the parser that Bevy uses.

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use image::{DynamicImage, ImageFormat};
use rpak_importer::{Converted, Error, Imported, Importer, Project, Settings};
use serde_json::{Value, json};

pub const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0.25\nf 1/1 2/1 3/1\n";

/// The corners of [`TRIANGLE`], and of its like in other formats.
pub const POSITIONS: [f32; 9] = [0., 0., 0., 1., 0., 0., 0., 2., 0.];

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A project of one file.
    pub fn with(name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let scratch = Self::new();
        scratch.write(name, bytes);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("game/assets").join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn image(&self, name: &str, red: u8) {
        self.write(name, "");
        image::RgbImage::from_pixel(1, 1, image::Rgb([red, 0, 0]))
            .save(self.path(name))
            .unwrap();
    }

    /// A triangle whose material has `texture`.
    pub fn textured(&self, stem: &str, texture: &str) {
        let name = stem.rsplit('/').next().unwrap();
        self.write(
            &format!("{stem}.obj"),
            format!("mtllib {name}.mtl\nusemtl paint\n{TRIANGLE}"),
        );
        self.write(
            &format!("{stem}.mtl"),
            format!("newmtl paint\nmap_Kd {texture}\n"),
        );
    }

    pub fn convert(&self, name: &str, settings: &str) -> Result<Converted, Error> {
        Importer::new().convert(&self.path(name), &parse(settings))
    }

    pub fn glb(&self, name: &str, settings: &str) -> Glb {
        Glb::first(&self.convert(name, settings).unwrap())
    }

    /// Why `name` cannot be converted.
    #[track_caller]
    pub fn error(&self, name: &str) -> String {
        self.convert(name, "").unwrap_err().to_string()
    }

    pub fn project(&self) -> Project<'static> {
        let [root, assets, cache] = ["..", "", "../.rpak/cache"].map(|name| self.path(name));
        Project::new(&root, &assets, &cache)
    }

    pub fn try_import(&self, name: &str, settings: &str) -> Result<Imported, Error> {
        let (source, file) = (name.parse().unwrap(), self.path(name));
        Importer::new().import(&self.project(), &source, &file, &parse(settings))
    }

    pub fn import(&self, name: &str, settings: &str) -> Imported {
        self.try_import(name, settings).unwrap()
    }
}

pub fn parse(settings: &str) -> Settings {
    serde_json::from_str(&format!("{{{settings}}}")).unwrap()
}

/// A triangle with `maps` as its material's lines, and these files beside it.
pub fn painted(maps: &str, files: &[(&str, &[u8])]) -> Glb {
    let scratch = Scratch::new();
    scratch.textured("a", "");
    scratch.write("a.mtl", format!("newmtl paint\n{maps}\n"));
    for (name, bytes) in files {
        scratch.write(name, bytes);
    }
    scratch.glb("a.obj", "")
}

/// Checks that the file is refused, with an error that names it and `cause`.
#[track_caller]
pub fn refusal(name: &str, content: impl AsRef<[u8]>, cause: &str) {
    let error = Scratch::with(name, content).error(name);
    assert!(error.contains(name) && error.contains(cause), "{error}");
}

#[track_caller]
pub fn assert_near(found: &[f32], wanted: &[f32]) {
    let near = found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(
        near && found.len() == wanted.len(),
        "{found:?} is not {wanted:?}"
    );
}

pub fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// The items of a list that may be absent.
pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

#[track_caller]
pub fn index(value: &Value) -> usize {
    value.as_u64().unwrap() as usize
}

pub struct Glb {
    pub json: Value,
    /// The warnings of its conversion, on a line each.
    pub warnings: String,
    data: Vec<u8>,
}

impl Glb {
    pub fn new(bytes: &[u8]) -> Self {
        gltf::Gltf::from_slice(bytes).unwrap();
        let glb = gltf::Glb::from_slice(bytes).unwrap();
        Self {
            json: serde_json::from_slice(&glb.json).unwrap(),
            warnings: String::new(),
            data: glb.bin.unwrap_or_default().into(),
        }
    }

    /// The first output of a conversion.
    pub fn first(converted: &Converted) -> Self {
        let warnings = Vec::from_iter(converted.warnings.iter().map(ToString::to_string));
        Self {
            warnings: warnings.join("\n"),
            ..Self::new(&converted.outputs[0].bytes)
        }
    }

    /// What a single file becomes with the default settings.
    pub fn of(model: &str, content: impl AsRef<[u8]>) -> Self {
        Scratch::with(model, content).glb(model, "")
    }

    #[track_caller]
    pub fn assert_warns(&self, cause: &str) {
        let warnings = &self.warnings;
        assert!(warnings.contains(cause), "{cause:?} is not in {warnings:?}");
    }

    pub fn view(&self, index: &Value) -> &[u8] {
        let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
        let view = &self.json["bufferViews"][number(index)];
        &self.data[number(&view["byteOffset"])..][..number(&view["byteLength"])]
    }

    pub fn accessor(&self, accessor: &Value) -> &Value {
        &self.json["accessors"][index(accessor)]
    }

    pub fn floats(&self, accessor: &Value) -> Vec<f32> {
        let accessor = self.accessor(accessor);
        let numbers = self.view(&accessor["bufferView"]).as_chunks().0;
        numbers.iter().copied().map(f32::from_le_bytes).collect()
    }

    pub fn shorts(&self, accessor: &Value) -> Vec<u16> {
        let accessor = self.accessor(accessor);
        assert_eq!(accessor["componentType"], 5123);
        let numbers = self.view(&accessor["bufferView"]).as_chunks().0;
        numbers.iter().copied().map(u16::from_le_bytes).collect()
    }

    /// The first primitive of the first mesh.
    pub fn primitive(&self) -> &Value {
        &self.json["meshes"][0]["primitives"][0]
    }

    pub fn attribute(&self, name: &str) -> Vec<f32> {
        self.floats(&self.primitive()["attributes"][name])
    }

    pub fn indices(&self) -> Vec<u16> {
        self.shorts(&self.primitive()["indices"])
    }

    /// The times and the values of one of the first clip's samplers.
    pub fn keys(&self, sampler: usize) -> (Vec<f32>, Vec<f32>) {
        let sampler = &self.json["animations"][0]["samplers"][sampler];
        (
            self.floats(&sampler["input"]),
            self.floats(&sampler["output"]),
        )
    }

    /// The sampler that drives a node's property in the first clip.
    pub fn sampler(&self, node: usize, path: &str) -> Option<usize> {
        let target = json!({"node": node, "path": path});
        let channel =
            items(&self.json["animations"][0]["channels"]).find(|it| it["target"] == target);
        Some(index(&channel?["sampler"]))
    }

    /// The file of the image in a material's texture slot.
    pub fn image(&self, slot: &Value) -> &[u8] {
        let texture = &self.json["textures"][index(&slot["index"])];
        self.view(&self.json["images"][index(&texture["source"])]["bufferView"])
    }

    pub fn lights(&self) -> &Value {
        &self.json["extensions"]["KHR_lights_punctual"]["lights"]
    }
}
