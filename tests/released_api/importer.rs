//! `rpak-importer` as it was released.

use std::collections::BTreeMap;
use std::fmt::{Debug, Display};
use std::io;
use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use rpak_archive::AssetPath;
use rpak_importer::cook::{Components, Compression, Recipe, Step, TextureSettings, Usage};
use rpak_importer::references::{Kind, Reference};
use rpak_importer::scene::{
    AlphaMode, Attribute, Camera, Channel, ChannelMap, Clip, ColorChannel, Extras, Filter, Image,
    ImageSource, Influences, Interpolation, Light, LightKind, Material, Mesh, MorphTarget, Node,
    Primitive, Projection, Property, Sampler, Scene, Skin, Space, Texture, Topology, Transform,
    UvTransform, Wrap,
};
use rpak_importer::{
    Blob, CacheSize, ContentHash, Converted, Dependencies, Error, ErrorKind, Imported, Importer,
    Input, Normals, Output, PassContext, PassError, PassResult, Passes, Project, SettingError,
    Settings, SharedCache, UpAxis, Warning, cook, references,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

implements!(CacheSize: Copy + Debug + Default + Eq + Send + Sync);
fields! { CacheSize { entries: u64, bytes: u64 } }

implements!(Project<'static>: Debug + Send + Sync);
functions! { Project {
    fn cache_size(this: &Project<'_>) -> CacheSize;
    fn trim_cache(this: &Project<'_>, bytes: u64) -> io::Result<()>;
    fn clear_unfinished(this: &Project<'_>);
    fn cook(
        this: &Project<'_>,
        path: &AssetPath,
        file: &Path,
        recipe: Recipe,
    ) -> Result<Imported, Error>;
    fn new<'a>(folder: &Path, asset_root: &Path, cache: &Path) -> Project<'a>;
    fn with_hashes<'a>(
        this: Project<'a>,
        hash_file: impl Fn(&Path) -> io::Result<ContentHash> + Send + Sync + 'a,
    ) -> Project<'a>;
    fn with_shared<'a>(this: Project<'a>, shared: &'a dyn SharedCache) -> Project<'a>;
    fn reuse_cached<'a>(this: Project<'a>, reuse: bool) -> Project<'a>;
} }

implements!(Recipe<'static>: Copy + Debug + Serialize + Send + Sync);
const _: for<'a> fn(
    &'a Components,
    &'a TextureSettings,
    Option<&'a [u8]>,
    &'a Step,
) -> [Recipe<'a>; 3] = |kept, settings, meta, step| {
    [
        Recipe::Strip(kept),
        Recipe::Texture(settings, meta),
        Recipe::Run(step),
    ]
};
functions! { Recipe {
    fn suits(this: &Recipe<'_>, path: &AssetPath) -> bool;
} }

implements!(Step: Clone + Debug + Eq + Serialize + DeserializeOwned + Default + Send + Sync);
fields! { Step { run: Vec<String>, timeout: u32 } }

implements!(Components: Clone + Debug + Default + Eq + Serialize + Send + Sync);
fields! { Components { keep: Option<Vec<String>>, drop: Vec<String> } }
functions! { Components {
    fn filter(this: &Components, scene: &str) -> Result<String, String>;
} }

implements!(TextureSettings: Clone + Debug + Default + Eq + Serialize + DeserializeOwned + Send);
implements!(TextureSettings: Sync);
fields! { TextureSettings {
    compress: Compression, max_size: Option<NonZeroU16>, mipmaps: Option<bool>,
    usage: Option<Usage>,
} }

implements!(Compression: Copy + Debug + Default + Eq + Serialize + DeserializeOwned + Send + Sync);
variants! { Compression { None, Bc, Astc } }

implements!(Usage: Copy + Debug + Ord + Serialize + DeserializeOwned + Send + Sync);
variants! { Usage { Single, Normal, Data, Color, Cutout } }
functions! { Usage {
    fn with(this: Usage, other: Usage) -> Usage;
} }

implements!(Error: std::error::Error + Send + Sync);
fields! { Error { path: PathBuf, kind: ErrorKind, tried: Vec<PathBuf> } }
functions! { Error {
    fn concerns(this: &Error, path: &Path) -> bool;
} }

implements!(ErrorKind: std::error::Error + From<PassError> + Send + Sync);
variants! { ErrorKind {
    Io(io::Error), UnknownFormat, Empty, LfsPointer, WebPage, Malformed(String),
    Needs { name: String, cause: String, .. }, NoBlender, NoAssimp, NoWorker,
    Program { name: &'static str, cause: String, .. }, Cook(String), Setting(String),
    Passes(PassError), Pass { name: String, cause: String, .. }, TooLarge,
    Cache { folder: PathBuf, cause: io::Error, .. },
} }

implements!(Warning: Clone + Debug + Eq + Serialize + DeserializeOwned + Display + Send + Sync);
fields! { Warning { message: String } }

implements!(Importer: Debug + Default + Send + Sync);
functions! { Importer {
    fn new() -> Importer;
    fn passes(this: &Importer) -> &Passes;
    fn passes_mut(this: &mut Importer) -> &mut Passes;
    fn convert(this: &Importer, file: &Path, settings: &Settings) -> Result<Converted, Error>;
    fn import(
        this: &Importer,
        project: &Project<'_>,
        source: &AssetPath,
        file: &Path,
        settings: &Settings,
    ) -> Result<Imported, Error>;
} }

implements!(Converted: Clone + Debug + Send + Sync);
fields! { Converted { outputs: Vec<Output>, warnings: Vec<Warning>, dependencies: Dependencies } }

implements!(Output: Clone + Debug + Eq + Send + Sync);
fields! { Output { path: AssetPath, bytes: Vec<u8> } }

implements!(Imported: Clone + Debug + Send + Sync);
fields! { Imported {
    cached: bool, ships_source: bool, outputs: Vec<Blob>, warnings: Vec<Warning>,
    dependencies: Dependencies,
} }

implements!(Blob: Clone + Debug + Eq + Send + Sync);
fields! { Blob { path: AssetPath, file: PathBuf, hash: ContentHash, size: u64 } }

implements!(Dependencies: Clone + Debug + Default + Eq + Send + Sync);
fields! { Dependencies {
    read: Vec<Input>, missed: Vec<PathBuf>, references: Vec<AssetPath>,
    import_only: Vec<AssetPath>,
} }
functions! { Dependencies {
    fn concerns(this: &Dependencies, path: &Path) -> bool;
} }

implements!(Input: Clone + Debug + Eq + Send + Sync);
fields! { Input { file: PathBuf, hash: ContentHash } }

implements!(Passes: Default + Debug + Send + Sync);
functions! { Passes {
    fn names(this: &Passes) -> impl Iterator<Item = &str>;
    fn add(
        this: &mut Passes,
        name: &str,
        run: impl Fn(&mut Scene, &mut PassContext<'_>) -> PassResult + Send + Sync + 'static,
    ) -> Result<(), PassError>;
    fn insert_before(
        this: &mut Passes,
        before: &str,
        name: &str,
        run: impl Fn(&mut Scene, &mut PassContext<'_>) -> PassResult + Send + Sync + 'static,
    ) -> Result<(), PassError>;
    fn enable(this: &mut Passes, name: &str) -> Result<(), PassError>;
    fn disable(this: &mut Passes, name: &str) -> Result<(), PassError>;
    fn remove(this: &mut Passes, name: &str) -> Result<(), PassError>;
} }

implements!(PassError: Clone + Eq + std::error::Error + Send + Sync);
variants! { PassError { Unknown { name: String, known: Vec<String>, .. }, Duplicate(String) } }

implements!(PassContext<'static>: Debug + Send + Sync);
functions! { PassContext {
    fn settings<'a>(this: &'a PassContext<'_>) -> &'a Settings;
    fn warn(this: &mut PassContext<'_>, message: impl Into<String>);
    fn add_output(this: &mut PassContext<'_>, suffix: impl Into<String>, scene: Scene);
} }

implements!(Reference: Clone + Debug + Eq + Send + Sync);
fields! { Reference { text: String, line: usize, kind: Kind, places: Vec<AssetPath> } }

implements!(Kind: Copy + Debug + Eq + Send + Sync);
variants! { Kind { Certain, Possible, Module, ImportsName, DefinesName } }

implements!(Skin: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Skin { name: String, joints: Vec<usize>, inverse_binds: Vec<[f32; 16]> } }

implements!(Clip: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Clip { name: String, channels: Vec<Channel>, extras: Extras } }

implements!(Channel: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Channel {
    node: usize, property: Property, interpolation: Interpolation, times: Vec<f32>,
    values: Vec<f32>,
} }

implements!(Property: Copy + Debug + Default + Ord + Send + Sync);
variants! { Property { Translation, Rotation, Scale, MorphWeights } }

implements!(Interpolation: Copy + Debug + Default + Eq + Send + Sync);
variants! { Interpolation { Step, Linear, CubicSpline } }

implements!(Material: Clone + Debug + PartialEq + Default + Send + Sync);
fields! { Material {
    name: String, base_color: [f32; 4], metallic: f32, roughness: f32, emissive: [f32; 3],
    normal_scale: f32, occlusion_strength: f32, alpha_mode: AlphaMode, double_sided: bool,
    unlit: bool, base_color_texture: Option<Texture>, metallic_roughness_texture: Option<Texture>,
    normal_texture: Option<Texture>, occlusion_texture: Option<Texture>,
    emissive_texture: Option<Texture>, roughness_map: Option<ChannelMap>,
    metallic_map: Option<ChannelMap>, opacity_map: Option<ChannelMap>, extensions: Extras,
    extras: Extras,
} }
functions! { Material {
    fn textures(this: &Material) -> impl Iterator<Item = &Texture>;
} }

implements!(AlphaMode: Copy + Debug + Default + PartialEq + Send + Sync);
variants! { AlphaMode { Opaque, Mask(f32), Blend } }

implements!(Texture: Copy + Debug + Default + PartialEq + Send + Sync);
fields! { Texture { image: usize, uv_set: usize, sampler: Sampler, transform: UvTransform } }

implements!(ChannelMap: Copy + Debug + Default + PartialEq + Send + Sync);
fields! { ChannelMap { texture: Texture, channel: ColorChannel, inverted: bool } }

implements!(ColorChannel: Copy + Debug + Default + Eq + Send + Sync);
variants! { ColorChannel { Red, Green, Blue, Alpha } }

implements!(Sampler: Copy + Debug + Default + Eq + Send + Sync);
fields! { Sampler { wrap: [Wrap; 2], filter: Filter } }

implements!(Wrap: Copy + Debug + Default + Eq + Send + Sync);
variants! { Wrap { Repeat, Clamp, Mirror } }

implements!(Filter: Copy + Debug + Default + Eq + Send + Sync);
variants! { Filter { Linear, Nearest } }

implements!(UvTransform: Copy + Debug + PartialEq + Default + Send + Sync);
fields! { UvTransform { offset: [f32; 2], rotation: f32, scale: [f32; 2] } }

implements!(Image: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Image { name: String, source: ImageSource } }

implements!(ImageSource: Clone + Debug + PartialEq + Default + Send + Sync);
variants! { ImageSource { Embedded(Vec<u8>), Reference(Vec<String>) } }

implements!(Mesh: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Mesh {
    name: String, primitives: Vec<Primitive>, morph_weights: Vec<f32>, morph_names: Vec<String>,
    extras: Extras,
} }

implements!(Primitive: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Primitive {
    topology: Topology, indices: Vec<u32>, positions: Vec<[f32; 3]>, normals: Vec<[f32; 3]>,
    tangents: Vec<[f32; 4]>, uv_sets: Vec<Vec<[f32; 2]>>, color_sets: Vec<Vec<[f32; 4]>>,
    influences: Vec<Influences>, morph_targets: Vec<MorphTarget>, attributes: Vec<Attribute>,
    material: Option<usize>,
} }
functions! { Primitive {
    fn select_vertices(this: &mut Primitive, sources: &[u32]);
} }

implements!(Topology: Copy + Debug + Default + Eq + Send + Sync);
variants! { Topology { Points, Lines, Triangles } }
functions! { Topology {
    fn corners(this: Topology) -> usize;
} }

implements!(Influences: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Influences { joints: Vec<[u16; 4]>, weights: Vec<[f32; 4]> } }

implements!(MorphTarget: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { MorphTarget {
    positions: Vec<[f32; 3]>, normals: Vec<[f32; 3]>, tangents: Vec<[f32; 3]>,
} }

implements!(Attribute: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Attribute { name: String, width: usize, values: Vec<f32> } }

implements!(Scene: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Scene {
    nodes: Vec<Node>, meshes: Vec<Mesh>, materials: Vec<Material>, images: Vec<Image>,
    skins: Vec<Skin>, clips: Vec<Clip>, cameras: Vec<Camera>, lights: Vec<Light>, space: Space,
    extras: Extras,
} }
functions! { Scene {
    fn roots(this: &Scene) -> Vec<usize>;
    fn parents(this: &Scene) -> Vec<Option<usize>>;
    fn primitives_mut(this: &mut Scene) -> impl Iterator<Item = &mut Primitive>;
} }

implements!(Space: Copy + Debug + PartialEq + Default + Send + Sync);
fields! { Space { metres_per_unit: f64, up_axis: UpAxis } }

implements!(Node: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Node {
    name: String, transform: Transform, children: Vec<usize>, mesh: Option<usize>,
    skin: Option<usize>, camera: Option<usize>, light: Option<usize>, extras: Extras,
} }

implements!(Transform: Copy + Debug + PartialEq + Default + Send + Sync);
fields! { Transform { translation: [f32; 3], rotation: [f32; 4], scale: [f32; 3] } }

implements!(Camera: Clone + Debug + Default + PartialEq + Send + Sync);
fields! { Camera { name: String, projection: Projection, near: f32, far: Option<f32> } }

implements!(Projection: Copy + Debug + PartialEq + Default + Send + Sync);
variants! { Projection {
    Perspective { y_fov: f32, aspect_ratio: Option<f32> }, Orthographic { half_size: [f32; 2] },
} }

implements!(Light: Clone + Debug + PartialEq + Default + Send + Sync);
fields! { Light {
    name: String, kind: LightKind, color: [f32; 3], intensity: f32, range: Option<f32>,
} }

implements!(LightKind: Copy + Debug + PartialEq + Send + Sync);
variants! { LightKind { Point, Directional, Spot { inner: f32, outer: f32 } } }

implements!(Settings: Clone + Debug + PartialEq + Serialize + DeserializeOwned + Default + Send);
implements!(Settings: Sync);
fields! { Settings {
    scale: f64, up_axis: Option<UpAxis>, flip_uvs: bool, normals: Normals, lods: Vec<f32>,
    passes: BTreeMap<String, bool>, allow_folders: Vec<PathBuf>, blender: Option<PathBuf>,
} }
functions! { Settings {
    fn check(this: &Settings, passes: &Passes) -> Result<(), SettingError>;
} }

implements!(SettingError: Clone + Eq + std::error::Error + Send + Sync);
fields! { SettingError { key: &'static str, pass: Option<String>, message: String } }

implements!(UpAxis: Copy + Debug + Default + Eq + Serialize + DeserializeOwned + Send + Sync);
variants! { UpAxis { X, Y, Z } }

implements!(Normals: Copy + Debug + Default + Eq + Serialize + DeserializeOwned + Send + Sync);
variants! { Normals { Keep, Smooth, Flat } }

functions! { cook {
    fn texture_uses(path: &AssetPath, file: &Path) -> Vec<(AssetPath, Usage)>;
} }

functions! { rpak_importer {
    fn enable_worker();
    fn extensions() -> impl Iterator<Item = &'static str>;
    fn is_model(path: &AssetPath) -> bool;
    fn shipped_path(source: &AssetPath) -> AssetPath;
} }

functions! { references {
    fn in_file(path: &AssetPath, file: &Path, kept: &Components) -> io::Result<Vec<Reference>>;
    fn in_text(path: &AssetPath, text: &str) -> Vec<Reference>;
} }

const _: fn(ContentHash) -> rpak_archive::ContentHash = |same| same;
const _: fn(PassResult) -> Result<(), Box<dyn std::error::Error + Send + Sync>> = |same| same;
const _: fn(Extras) -> serde_json::Map<String, serde_json::Value> = |same| same;

struct EmptyCache;

impl SharedCache for EmptyCache {
    fn get(&self, _name: &str) -> Option<Vec<u8>> {
        None
    }
    fn is_writable(&self) -> bool {
        false
    }
    fn put(&self, _name: &str, _bytes: Vec<u8>) -> bool {
        false
    }
    fn damaged(&self, _name: &str) {}
}
implements!(Box<dyn SharedCache>: Sync);
