//! What the worker hands back: Assimp's scene as plain data, with nothing yet checked.

use serde::{Deserialize, Serialize};

/// Four columns.
pub(super) type Matrix = [[f32; 4]; 4];

#[derive(Serialize, Deserialize)]
pub(super) struct Model {
    /// The root first.
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) materials: Vec<Material>,
    pub(super) clips: Vec<Clip>,
    /// Causes and fixes.
    pub(super) warnings: Vec<(String, Option<String>)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Node {
    pub(super) name: String,
    pub(super) matrix: Matrix,
    pub(super) children: Vec<usize>,
    pub(super) meshes: Vec<usize>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Mesh {
    pub(super) name: String,
    pub(super) material: usize,
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) normals: Vec<[f32; 3]>,
    pub(super) uv_sets: Vec<Vec<[f32; 2]>>,
    pub(super) color_sets: Vec<Vec<[f32; 4]>>,
    pub(super) faces: Vec<Vec<u32>>,
    pub(super) bones: Vec<Bone>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Bone {
    pub(super) node: String,
    pub(super) inverse_bind: Matrix,
    /// Vertices and their weights.
    pub(super) weights: Vec<(u32, f32)>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Material {
    pub(super) name: String,
    pub(super) color: [f32; 3],
    pub(super) opacity: f32,
    pub(super) emissive: [f32; 3],
    pub(super) metallic: f32,
    pub(super) roughness: f32,
    pub(super) double_sided: bool,
    pub(super) textures: Vec<Texture>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Texture {
    pub(super) slot: Slot,
    pub(super) path: String,
    pub(super) embedded: Option<Vec<u8>>,
    pub(super) uv_set: usize,
    pub(super) clamp: [bool; 2],
    pub(super) mirror: [bool; 2],
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Slot {
    Color,
    Normal,
    Emissive,
    Occlusion,
    Opacity,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Clip {
    pub(super) name: String,
    pub(super) tracks: Vec<Track>,
}

/// Keys are a time in seconds and a value.
#[derive(Serialize, Deserialize)]
pub(super) struct Track {
    pub(super) node: String,
    pub(super) translations: Vec<(f64, Vec<f32>)>,
    pub(super) rotations: Vec<(f64, Vec<f32>)>,
    pub(super) scales: Vec<(f64, Vec<f32>)>,
}
