//! Turns the worker's data into a scene.

use std::collections::BTreeMap;

use glam::{Mat4, Vec4};
use rpak_archive::Message;

use super::data::{self, Slot};
use crate::read::assemble::append;
use crate::read::material::channel_map;
use crate::read::polygon::Triangulator;
use crate::scene::{
    AlphaMode, Channel, Clip, ColorChannel, Image, ImageSource, Influences, Material, Mesh, Node,
    Primitive, Property, Scene, Skin, Texture, Topology, Transform, Wrap,
};
use crate::warning::Warnings;
use crate::{ErrorKind, UpAxis};

/// The first node of each name.
type Names<'a> = BTreeMap<&'a str, usize>;

pub(super) fn build(mut model: data::Model, warnings: &mut Warnings) -> Result<Scene, ErrorKind> {
    let mut scene = Scene::default();
    scene.space.up_axis = take_up_axis(&mut model);
    for (cause, fix) in std::mem::take(&mut model.warnings) {
        let mut message = Message::from(cause);
        message.fix = fix;
        warnings.unsupported(message);
    }
    let numbered = model.nodes.iter().enumerate().rev();
    let names: Names<'_> = numbered.map(|(at, node)| (&*node.name, at)).collect();

    let mut shared = BTreeMap::new();
    for (at, source) in model.nodes.iter().enumerate() {
        let mut node = Node {
            name: source.name.clone(),
            transform: transform(source, warnings),
            children: source.children.clone(),
            ..Node::default()
        };
        let parts = source.meshes.iter().map(|&part| model.meshes.get(part));
        let parts: Option<Vec<_>> = parts.collect();
        let parts = parts.ok_or_else(|| out_of_range("mesh"))?;
        if let Some(&mesh) = shared.get(&source.meshes) {
            node.mesh = Some(mesh);
        } else if let Some(first) = parts.first() {
            let skinned = parts.iter().any(|part| !part.bones.is_empty());
            let mut skin = Skin::default();
            let mut mesh = Mesh {
                name: first.name.clone(),
                ..Mesh::default()
            };
            for part in parts {
                let weights = skinned.then(|| influences(part, at, &names, &mut skin));
                let weights = weights.transpose()?.unwrap_or_default();
                mesh.primitives.extend(primitives(part, &weights)?);
            }
            node.mesh = Some(scene.meshes.len());
            if skinned {
                node.skin = Some(append(&mut scene.skins, skin));
            } else {
                shared.insert(&source.meshes, scene.meshes.len());
            }
            scene.meshes.push(mesh);
        }
        scene.nodes.push(node);
    }
    let clips = model.clips.iter().map(|item| clip(item, &names, warnings));
    scene.clips = clips.filter(|clip| !clip.channels.is_empty()).collect();
    for source in model.materials {
        let material = material(source, &mut scene.images);
        scene.materials.push(material);
    }
    Ok(scene)
}

fn out_of_range(what: &str) -> ErrorKind {
    ErrorKind::malformed(format_args!("a {what} index is out of range"))
}

/// Undoes the turn that Assimp gives the root of a Z-up format, so that a setting can replace it.
fn take_up_axis(model: &mut data::Model) -> UpAxis {
    let mut tracks = model.clips.iter().flat_map(|clip| &clip.tracks);
    match model.nodes.first_mut() {
        Some(root)
            if matches!(root.matrix, [[x, 0.0, 0.0, _], [0.0, 0.0, y, _], [0.0, z, 0.0, _], _]
                if x > 0.0 && y < 0.0 && z > 0.0)
                && tracks.all(|track| track.node != root.name) =>
        {
            root.matrix = root.matrix.map(|[x, y, z, w]| [x, -z, y, w]);
            UpAxis::Z
        }
        _ => UpAxis::Y,
    }
}

fn transform(node: &data::Node, warnings: &mut Warnings) -> Transform {
    let matrix = Mat4::from_cols_array_2d(&node.matrix);
    let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
    // A scale of zero leaves no rotation to find.
    let rotation = Vec4::from(rotation).try_normalize().unwrap_or(Vec4::W);
    let turn = glam::Quat::from_vec4(rotation);
    let rebuilt = Mat4::from_scale_rotation_translation(scale, turn, translation);
    if !rebuilt.abs_diff_eq(matrix, 1e-3 * scale.abs().max_element()) {
        let name = &node.name;
        warnings.unsupported(format!(
            "node {name:?} loses its shear, which glTF cannot hold"
        ));
    }
    Transform {
        translation: translation.into(),
        rotation: rotation.into(),
        scale: scale.into(),
    }
}

/// Adds the bones of `mesh` to `skin`. A vertex without weights follows the mesh's own `node`.
fn influences(
    mesh: &data::Mesh,
    node: usize,
    names: &Names<'_>,
    skin: &mut Skin,
) -> Result<Vec<Influences>, ErrorKind> {
    let mut joint = |node: usize, inverse_bind: Mat4| {
        let known = skin.joints.iter().position(|&joint| joint == node);
        let at = known.unwrap_or_else(|| {
            skin.joints.push(node);
            skin.inverse_binds.push(inverse_bind.to_cols_array());
            skin.joints.len() - 1
        });
        u16::try_from(at).map_err(|_| out_of_range("joint"))
    };
    let mut vertices = vec![Vec::new(); mesh.positions.len()];
    for bone in &mesh.bones {
        let node = names.get(&*bone.node).ok_or_else(|| {
            ErrorKind::malformed(format_args!("the bone {:?} has no node", bone.node))
        })?;
        let joint = joint(*node, Mat4::from_cols_array_2d(&bone.inverse_bind))?;
        for &(vertex, weight) in bone.weights.iter().filter(|(_, weight)| *weight != 0.0) {
            let list = vertices.get_mut(vertex as usize);
            list.ok_or_else(|| out_of_range("vertex"))?
                .push((joint, weight));
        }
    }
    let most = vertices.iter().map(Vec::len).max().unwrap_or(0);
    let mut sets = vec![Influences::default(); most.div_ceil(4).max(1)];
    for mut list in vertices {
        if list.is_empty() {
            list.push((joint(node, Mat4::IDENTITY)?, 1.0));
        }
        list.sort_by(|a, b| b.1.total_cmp(&a.1));
        list.resize(sets.len() * 4, (0, 0.0));
        for (set, four) in sets.iter_mut().zip(list.as_chunks::<4>().0) {
            set.joints.push(four.map(|(joint, _)| joint));
            set.weights.push(four.map(|(_, weight)| weight));
        }
    }
    Ok(sets)
}

/// One primitive for each topology among the faces.
fn primitives(mesh: &data::Mesh, influences: &[Influences]) -> Result<Vec<Primitive>, ErrorKind> {
    let mut corners = mesh.faces.iter().flatten();
    if corners.any(|&vertex| vertex as usize >= mesh.positions.len()) {
        return Err(out_of_range("vertex"));
    }
    let mut triangulator = Triangulator::default();
    let [mut points, mut lines, mut triangles] = [const { Vec::new() }; 3];
    for face in &mesh.faces {
        match face.len() {
            1 => points.extend(face),
            2 => lines.extend(face),
            _ => {
                let corners = face.iter().map(|&vertex| mesh.positions[vertex as usize]);
                let cut = triangulator.cut(corners, &[]);
                triangles.extend(cut.iter().map(|&corner| face[corner as usize]));
            }
        }
    }
    let shapes = [
        (Topology::Triangles, triangles),
        (Topology::Lines, lines),
        (Topology::Points, points),
    ];
    let drawn = shapes.into_iter().filter(|(_, list)| !list.is_empty());
    let primitive = |(topology, indices)| Primitive {
        topology,
        indices,
        positions: mesh.positions.clone(),
        normals: mesh.normals.clone(),
        uv_sets: mesh.uv_sets.clone(),
        color_sets: mesh.color_sets.clone(),
        influences: influences.into(),
        material: Some(mesh.material),
        ..Primitive::default()
    };
    Ok(drawn.map(primitive).collect())
}

fn material(source: data::Material, images: &mut Vec<Image>) -> Material {
    let [red, green, blue] = source.color;
    let mut material = Material {
        name: source.name,
        base_color: [red, green, blue, source.opacity],
        emissive: source.emissive,
        metallic: source.metallic,
        roughness: source.roughness,
        double_sided: source.double_sided,
        ..Material::default()
    };
    for used in source.textures.into_iter().filter(|t| !t.path.is_empty()) {
        let reference = || ImageSource::Reference(vec![used.path]);
        let image = Image {
            source: used.embedded.map_or_else(reference, ImageSource::Embedded),
            ..Image::default()
        };
        let known = images.iter().position(|known| *known == image);
        let mut texture = Texture {
            image: known.unwrap_or_else(|| append(images, image)),
            uv_set: used.uv_set,
            ..Texture::default()
        };
        texture.sampler.wrap = [0, 1].map(|axis| match (used.clamp[axis], used.mirror[axis]) {
            (true, _) => Wrap::Clamp,
            (_, true) => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        match used.slot {
            // In these formats a map replaces its colour, where glTF multiplies the two.
            Slot::Color => {
                material.base_color[..3].fill(1.0);
                material.base_color_texture = Some(texture);
            }
            Slot::Emissive => {
                material.emissive = [1.0; 3];
                material.emissive_texture = Some(texture);
            }
            Slot::Normal => material.normal_texture = Some(texture),
            Slot::Occlusion => material.occlusion_texture = Some(texture),
            Slot::Opacity => {
                material.opacity_map = channel_map(Some(texture), ColorChannel::Alpha, false);
            }
        }
    }
    if source.opacity < 1.0 || material.opacity_map.is_some() {
        material.alpha_mode = AlphaMode::Blend;
    }
    material
}

fn clip(source: &data::Clip, names: &Names<'_>, warnings: &mut Warnings) -> Clip {
    let mut lists = BTreeMap::new();
    for track in &source.tracks {
        let Some(&node) = names.get(&*track.node) else {
            let name = &track.node;
            warnings.missing_data(format!("a clip moves {name:?}, which the model lacks"));
            continue;
        };
        lists.insert((node, Property::Translation), &track.translations);
        lists.insert((node, Property::Rotation), &track.rotations);
        lists.insert((node, Property::Scale), &track.scales);
    }
    lists.retain(|_, keys| !keys.is_empty());
    let times = lists.values().flat_map(|keys| keys.iter().map(|key| key.0));
    let start = times.fold(f64::INFINITY, f64::min);
    let channels = lists.into_iter().map(|((node, property), keys)| {
        let mut channel = Channel {
            node,
            property,
            ..Channel::default()
        };
        for (time, value) in keys {
            let time = (time - start) as f32;
            if channel.times.last().is_none_or(|&last| last < time) {
                channel.times.push(time);
                channel.values.extend(value);
            }
        }
        channel
    });
    Clip {
        name: source.name.clone(),
        channels: channels.collect(),
        ..Clip::default()
    }
}
