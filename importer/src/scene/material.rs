//! Metallic-roughness materials and their images.

use super::Extras;

/// A surface. The default is white, rough and not metallic. Each factor multiplies its texture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Its name, or nothing.
    pub name: String,
    /// The colour, with opacity last.
    pub base_color: [f32; 4],
    /// From 0 to 1.
    pub metallic: f32,
    /// From 0 to 1.
    pub roughness: f32,
    /// The emitted colour, which may exceed 1.
    pub emissive: [f32; 3],
    /// The strength of `normal_texture`.
    pub normal_scale: f32,
    /// The strength of `occlusion_texture`.
    pub occlusion_strength: f32,
    /// What opacity does.
    pub alpha_mode: AlphaMode,
    /// Whether the file says that it is opaque, whatever the alpha of its texture.
    pub(crate) states_opaque: bool,
    /// Whether back faces are drawn.
    pub double_sided: bool,
    /// Whether light is ignored.
    pub unlit: bool,
    /// The colour and opacity.
    pub base_color_texture: Option<Texture>,
    /// Roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<Texture>,
    /// Normals in tangent space. A grey image is taken for heights, and normals are made from it.
    pub normal_texture: Option<Texture>,
    /// What turns the texels of `normal_texture` into normals, where that is not what glTF does.
    pub(crate) normal_decoding: Option<NormalDecoding>,
    /// Occlusion in red.
    pub occlusion_texture: Option<Texture>,
    /// The emitted colour.
    pub emissive_texture: Option<Texture>,
    /// Roughness in an image of its own, which is packed into `metallic_roughness_texture`.
    pub roughness_map: Option<ChannelMap>,
    /// Metalness in an image of its own, which is packed into `metallic_roughness_texture`.
    pub metallic_map: Option<ChannelMap>,
    /// Opacity in an image of its own, which is folded into `base_color_texture`.
    pub opacity_map: Option<ChannelMap>,
    /// glTF material extensions by name, such as `KHR_materials_ior`. They must hold no index.
    pub extensions: Extras,
    /// Custom properties.
    pub extras: Extras,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            base_color: [1.0; 4],
            metallic: 0.0,
            roughness: 1.0,
            emissive: [0.0; 3],
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            alpha_mode: AlphaMode::Opaque,
            states_opaque: false,
            double_sided: false,
            unlit: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_decoding: None,
            occlusion_texture: None,
            emissive_texture: None,
            roughness_map: None,
            metallic_map: None,
            opacity_map: None,
            extensions: Extras::new(),
            extras: Extras::new(),
        }
    }
}

impl Material {
    /// The textures in the slots that glTF has.
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        [
            &self.base_color_texture,
            &self.metallic_roughness_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
        ]
        .into_iter()
        .flatten()
    }

    /// Those, and the textures of the separate maps.
    pub(crate) fn all_textures(&self) -> impl Iterator<Item = &Texture> {
        let maps = [&self.roughness_map, &self.metallic_map, &self.opacity_map];
        self.textures()
            .chain(maps.into_iter().flatten().map(|map| &map.texture))
    }
}

/// A normal is a texel, from 0 to 1, times `scale` plus `bias`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct NormalDecoding {
    pub(crate) scale: [f32; 3],
    pub(crate) bias: [f32; 3],
}

impl NormalDecoding {
    pub(crate) const GLTF: Self = Self {
        scale: [2.0; 3],
        bias: [-1.0; 3],
    };

    /// The texel that gives the same normal in glTF.
    pub(crate) fn to_gltf(self, texel: [u8; 3]) -> [u8; 3] {
        let normal =
            [0, 1, 2].map(|at| f32::from(texel[at]) / 255.0 * self.scale[at] + self.bias[at]);
        let longest = normal
            .iter()
            .fold(1.0, |longest, part| part.abs().max(longest));
        normal.map(|part| (part / longest * 127.5 + 128.0) as u8)
    }
}

/// What a material's opacity does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum AlphaMode {
    /// Nothing.
    #[default]
    Opaque,
    /// What is less opaque than this is cut out.
    Mask(f32),
    /// The surface is blended with what is behind it.
    Blend,
}

/// One use of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Texture {
    /// The image.
    pub image: usize,
    /// The UV set that places it.
    pub uv_set: usize,
    /// How it is sampled.
    pub sampler: Sampler,
    /// What is done to the UVs first.
    pub transform: UvTransform,
}

/// One number for each texel, taken from a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ChannelMap {
    /// The texture.
    pub texture: Texture,
    /// Where the number is.
    pub channel: ColorChannel,
    /// Whether it holds one minus the number, as a glossiness map does.
    pub inverted: bool,
}

/// A channel of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorChannel {
    /// Red, which is also the value of a grey image.
    #[default]
    Red,
    /// Green.
    Green,
    /// Blue.
    Blue,
    /// Alpha, or the grey value if the image has no alpha.
    Alpha,
}

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampler {
    /// What lies beyond the edges, along U and V.
    pub wrap: [Wrap; 2],
    /// What lies between texels.
    pub filter: Filter,
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// The edge.
    Clamp,
    /// The texture's mirror image.
    Mirror,
}

/// What lies between texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Filter {
    /// The file does not say, so the game's default holds.
    #[default]
    Unstated,
    /// A blend of them.
    Linear,
    /// The nearest.
    Nearest,
}

/// `KHR_texture_transform`: scale, then rotation, then offset. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct UvTransform {
    /// The offset.
    pub offset: [f32; 2],
    /// The angle, in radians.
    pub rotation: f32,
    /// The factors.
    pub scale: [f32; 2],
}

impl Default for UvTransform {
    fn default() -> Self {
        Self {
            offset: [0.0; 2],
            rotation: 0.0,
            scale: [1.0; 2],
        }
    }
}

/// A picture.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Image {
    /// Its name, or nothing.
    pub name: String,
    /// Where its bytes are.
    pub source: ImageSource,
}

/// Where an [`Image`]'s bytes are.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ImageSource {
    /// An image file's content, in any format.
    Embedded(Vec<u8>),
    /// The paths that the model gives for one file, best first and as it wrote them. They are
    /// looked up after the passes.
    Reference(Vec<String>),
}

impl Default for ImageSource {
    fn default() -> Self {
        Self::Reference(Vec::new())
    }
}
