//! The one model that readers fill, passes change and the writer emits.
//!
//! Its conventions are glTF's: right-handed, counter-clockwise faces, UVs from the top left, linear
//! colours, quaternions as `[x, y, z, w]`. Items refer to each other by index into the [`Scene`].

mod animation;
mod check;
mod material;
mod mesh;
pub(crate) mod space;
pub(crate) mod vector;

pub use animation::{Channel, Clip, Interpolation, Property, Skin};
pub(crate) use material::NormalDecoding;
pub use material::{
    AlphaMode, ChannelMap, ColorChannel, Filter, Image, ImageSource, Material, Sampler, Texture,
    UvTransform, Wrap,
};
pub use mesh::{Attribute, Influences, Mesh, MorphTarget, Primitive, Topology};

use crate::UpAxis;

/// Free-form JSON properties.
pub type Extras = serde_json::Map<String, serde_json::Value>;

/// Everything in one model file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Scene {
    /// The nodes. Those that are nobody's child are the roots.
    pub nodes: Vec<Node>,
    /// The meshes. Several nodes may show one.
    pub meshes: Vec<Mesh>,
    /// The materials.
    pub materials: Vec<Material>,
    /// The images that materials use.
    pub images: Vec<Image>,
    /// The skins.
    pub skins: Vec<Skin>,
    /// The animation clips.
    pub clips: Vec<Clip>,
    /// The cameras.
    pub cameras: Vec<Camera>,
    /// The lights.
    pub lights: Vec<Light>,
    /// The units and axes of all the above. Passes see metres with Y up.
    pub space: Space,
    /// Custom properties.
    pub extras: Extras,
}

impl Scene {
    /// The nodes without a parent, in order.
    pub fn roots(&self) -> Vec<usize> {
        let parents = self.parents();
        (0..parents.len())
            .filter(|&node| parents[node].is_none())
            .collect()
    }

    /// Each node's parent.
    pub fn parents(&self) -> Vec<Option<usize>> {
        let mut parents = vec![None; self.nodes.len()];
        for (parent, node) in self.nodes.iter().enumerate() {
            for &child in &node.children {
                if let Some(slot) = parents.get_mut(child) {
                    *slot = Some(parent);
                }
            }
        }
        parents
    }

    /// The primitives of every mesh.
    pub fn primitives_mut(&mut self) -> impl Iterator<Item = &mut Primitive> {
        self.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives)
    }
}

/// A unit and an up axis. The default is metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Space {
    /// The length of one unit.
    pub metres_per_unit: f64,
    /// The axis that points up.
    pub up_axis: UpAxis,
}

impl Default for Space {
    fn default() -> Self {
        Self {
            metres_per_unit: 1.0,
            up_axis: UpAxis::Y,
        }
    }
}

/// A place in the hierarchy.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Node {
    /// Its name, or nothing.
    pub name: String,
    /// Its place relative to its parent.
    pub transform: Transform,
    /// Its children.
    pub children: Vec<usize>,
    /// The mesh that it shows.
    pub mesh: Option<usize>,
    /// The skin that poses that mesh.
    pub skin: Option<usize>,
    /// The camera that looks along its -Z.
    pub camera: Option<usize>,
    /// The light that shines along its -Z.
    pub light: Option<usize>,
    /// Custom properties.
    pub extras: Extras,
}

/// Scale, then rotation, then translation. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transform {
    /// The offset.
    pub translation: [f32; 3],
    /// A unit quaternion.
    pub rotation: [f32; 4],
    /// The factor along each axis.
    pub scale: [f32; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self {
            translation: [0.0; 3],
            rotation: [0.0, 0.0, 0.0, 1.0],
            scale: [1.0; 3],
        }
    }
}

/// A camera.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Its name, or nothing.
    pub name: String,
    /// How it projects.
    pub projection: Projection,
    /// The distance of the near plane.
    pub near: f32,
    /// The distance of the far plane, if it has one.
    pub far: Option<f32>,
}

/// How a [`Camera`] projects.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// With perspective.
    Perspective {
        /// The vertical field of view, in radians.
        y_fov: f32,
        /// Width over height, unless the viewport decides.
        aspect_ratio: Option<f32>,
    },
    /// In parallel.
    Orthographic {
        /// Half the width and height of the view.
        half_size: [f32; 2],
    },
}

impl Default for Projection {
    fn default() -> Self {
        Self::Perspective {
            y_fov: std::f32::consts::FRAC_PI_4,
            aspect_ratio: None,
        }
    }
}

/// A punctual light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Light {
    /// Its name, or nothing.
    pub name: String,
    /// Its shape.
    pub kind: LightKind,
    /// Its colour.
    pub color: [f32; 3],
    /// Lux if it is directional, otherwise candela.
    pub intensity: f32,
    /// The distance at which it ends, if any.
    pub range: Option<f32>,
}

impl Default for Light {
    fn default() -> Self {
        Self {
            name: String::new(),
            kind: LightKind::Point,
            color: [1.0; 3],
            intensity: 1.0,
            range: None,
        }
    }
}

/// The shape of a [`Light`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LightKind {
    /// In all directions.
    Point,
    /// From infinitely far away.
    Directional,
    /// In a cone.
    Spot {
        /// The angle from the axis at which it starts to fade, in radians.
        inner: f32,
        /// The angle from the axis at which it ends, in radians.
        outer: f32,
    },
}
