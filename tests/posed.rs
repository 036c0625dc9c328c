//! What a GLB shows at a given time, worked out with none of the importer's code.

use glam::{Mat4, Quat, Vec3, Vec4};
use gltf::animation::util::ReadOutputs;
use gltf::animation::{Interpolation, Property};

pub struct Model {
    pub gltf: gltf::Gltf,
}

/// One primitive, in world space.
pub struct Part<'a> {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[usize; 3]>,
    pub uvs: Vec<[f32; 2]>,
    pub material: gltf::Material<'a>,
}

impl Model {
    pub fn new(glb: &[u8]) -> Self {
        Self {
            gltf: gltf::Gltf::from_slice(glb).unwrap(),
        }
    }

    fn data(&self) -> Option<&[u8]> {
        self.gltf.blob.as_deref()
    }

    /// The first and last key of each clip.
    pub fn clip_spans(&self) -> Vec<(f32, f32)> {
        let span = |clip: gltf::Animation| {
            let times = clip.channels().flat_map(|channel| {
                Vec::from_iter(channel.reader(|_| self.data()).read_inputs().unwrap())
            });
            times.fold((f32::MAX, 0f32), |(first, last), time| {
                (first.min(time), last.max(time))
            })
        };
        self.gltf.animations().map(span).collect()
    }

    /// Each node's world matrix with all clips playing, since exporters split one motion into several.
    pub fn world(&self, time: f32) -> Vec<Mat4> {
        let mut locals =
            Vec::from_iter(self.gltf.nodes().map(|node| node.transform().decomposed()));
        for channel in self.gltf.animations().flat_map(|clip| clip.channels()) {
            let local = &mut locals[channel.target().node().index()];
            match channel.target().property() {
                Property::Translation => local.0 = self.sample(&channel, time).truncate().into(),
                Property::Rotation => local.1 = self.sample(&channel, time).into(),
                Property::Scale => local.2 = self.sample(&channel, time).truncate().into(),
                Property::MorphTargetWeights => {}
            }
        }
        let mut world = vec![Mat4::NAN; locals.len()];
        let roots = self.gltf.default_scene().unwrap().nodes();
        let mut open = Vec::from_iter(roots.map(|node| (node, Mat4::IDENTITY)));
        while let Some((node, parent)) = open.pop() {
            let (place, turn, scale) = locals[node.index()];
            world[node.index()] = parent
                * Mat4::from_scale_rotation_translation(
                    scale.into(),
                    Quat::from_array(turn),
                    place.into(),
                );
            open.extend(node.children().map(|child| (child, world[node.index()])));
        }
        world
    }

    fn sample(&self, channel: &gltf::animation::Channel, time: f32) -> Vec4 {
        let reader = channel.reader(|_| self.data());
        let times = Vec::from_iter(reader.read_inputs().unwrap());
        let values: Vec<Vec4> = match reader.read_outputs().unwrap() {
            ReadOutputs::Translations(keys) | ReadOutputs::Scales(keys) => {
                keys.map(|key| Vec3::from(key).extend(0.0)).collect()
            }
            ReadOutputs::Rotations(keys) => keys.into_f32().map(Vec4::from).collect(),
            ReadOutputs::MorphTargetWeights(_) => unreachable!(),
        };
        let mode = channel.sampler().interpolation();
        assert_ne!(mode, Interpolation::CubicSpline, "no fixture has such keys");
        let after = times.partition_point(|&key| key <= time + 1e-5);
        if after == 0 || after == times.len() || mode == Interpolation::Step {
            return values[after.saturating_sub(1)];
        }
        let (from, to, share) = (
            values[after - 1],
            values[after],
            (time - times[after - 1]) / (times[after] - times[after - 1]),
        );
        match channel.target().property() {
            Property::Rotation => Quat::from_vec4(from)
                .slerp(Quat::from_vec4(to), share)
                .into(),
            _ => from.lerp(to, share),
        }
    }

    pub fn parts(&self, time: f32) -> Vec<Part<'_>> {
        let (world, mut parts) = (self.world(time), Vec::new());
        for node in self.gltf.nodes() {
            for primitive in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
                let reader = primitive.reader(|_| self.data());
                let matrices: Box<dyn Iterator<Item = Mat4>> = match node.skin() {
                    None => Box::new(std::iter::repeat(world[node.index()])),
                    Some(skin) => {
                        let binds = skin
                            .reader(|_| self.data())
                            .read_inverse_bind_matrices()
                            .unwrap();
                        let joints =
                            Vec::from_iter(skin.joints().zip(binds).map(|(joint, bind)| {
                                world[joint.index()] * Mat4::from_cols_array_2d(&bind)
                            }));
                        let influences = reader
                            .read_joints(0)
                            .unwrap()
                            .into_u16()
                            .zip(reader.read_weights(0).unwrap().into_f32());
                        Box::new(influences.map(move |(which, weights)| {
                            (0..4).map(|i| joints[which[i] as usize] * weights[i]).sum()
                        }))
                    }
                };
                let indices = reader.read_indices().unwrap().into_u32();
                let indices = Vec::from_iter(indices.map(|index| index as usize));
                parts.push(Part {
                    points: reader
                        .read_positions()
                        .unwrap()
                        .zip(matrices)
                        .map(|(point, matrix)| matrix.transform_point3(point.into()))
                        .collect(),
                    triangles: indices.as_chunks().0.to_vec(),
                    uvs: reader
                        .read_tex_coords(0)
                        .map_or(Vec::new(), |uvs| uvs.into_f32().collect()),
                    material: primitive.material(),
                });
            }
        }
        parts
    }

    pub fn base_colour_image(&self, material: &gltf::Material) -> image::RgbImage {
        let texture = material
            .pbr_metallic_roughness()
            .base_color_texture()
            .expect("a base colour texture")
            .texture();
        let gltf::image::Source::View { view, .. } = texture.source().source() else {
            panic!("the texture is not embedded");
        };
        image::load_from_memory(&self.data().unwrap()[view.offset()..][..view.length()])
            .unwrap()
            .into_rgb8()
    }
}

impl Part<'_> {
    /// Negative if the faces are inside out.
    pub fn volume(&self) -> f32 {
        let corners = self
            .triangles
            .iter()
            .map(|triangle| triangle.map(|index| self.points[index]));
        corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
    }
}
