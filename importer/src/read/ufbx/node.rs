//! The hierarchy, with the meshes, skins, cameras and lights on it.

use std::collections::BTreeMap;

use super::rig::Rig;
use super::{extras, hidden, light, mesh, quat, vec3};
use crate::ErrorKind;
use crate::read::assemble::{add_node, append};
use crate::scene::{Camera, Mesh, Node, Projection, Scene, Transform};
use crate::warning::Warnings;

/// A node's index in the scene, which leaves out ufbx's own root. That root has the first id.
pub(super) fn index(node: &ufbx::Node) -> Option<usize> {
    (node.element.typed_id as usize).checked_sub(1)
}

pub(super) fn read_all(
    file: &ufbx::Scene,
    scene: &mut Scene,
    warnings: &mut Warnings,
) -> Result<(), ErrorKind> {
    // Instances may differ in their materials, which in glTF belong to the mesh.
    let mut meshes = BTreeMap::<(u32, Vec<usize>), usize>::new();
    let hidden = hidden::nodes(file, warnings);
    for source in file.nodes.iter().skip(1) {
        let is_shown = !hidden.contains(&source.element.element_id);
        let transform = &source.local_transform;
        let children = source.children.iter().filter_map(|child| index(child));
        let mut node = Node {
            name: source.element.name.to_string(),
            transform: Transform {
                translation: vec3(transform.translation),
                rotation: quat(transform.rotation),
                scale: vec3(transform.scale),
            },
            children: children.collect(),
            extras: extras(&source.element),
            ..Node::default()
        };
        if is_shown && let Some(mesh) = &source.mesh {
            let rig = Rig::new(mesh, &node.name, warnings)?;
            let materials = source.materials.iter().map(|m| m.element.typed_id as usize);
            let known = meshes.entry((mesh.element.typed_id, materials.collect()));
            node.mesh = Some(*known.or_insert_with_key(|(_, materials)| {
                let mesh = mesh::read(mesh, &node.name, materials, rig.as_ref());
                append(&mut scene.meshes, mesh)
            }));
            let skin = rig.map(|rig| rig.into_skin(&node.name, scene.nodes.len()));
            node.skin = skin.map(|skin| append(&mut scene.skins, skin));
        }
        if is_shown
            && let Some(attribute) = &source.attrib
            && let Some(surface) = ufbx::as_nurbs_surface(attribute)
        {
            let mesh = tessellate(surface, source, warnings);
            node.mesh = mesh.map(|mesh| append(&mut scene.meshes, mesh));
        }
        if let Some(source) = &source.camera {
            let camera = camera(source, file.metadata.root_scale);
            node.camera = Some(append(&mut scene.cameras, camera));
        }
        if is_shown && let Some(source) = &source.light {
            let light = light::read(source, file, &node.name, warnings);
            node.light = Some(append(&mut scene.lights, light));
        }
        scene.nodes.push(node);
    }
    split_repeated_joints(scene);
    Ok(())
}

fn tessellate(
    surface: &ufbx::NurbsSurface,
    node: &ufbx::Node,
    warnings: &mut Warnings,
) -> Option<Mesh> {
    let name = &*node.element.name;
    let steps = |asked: u32| asked.clamp(4, 16) as usize;
    let options = ufbx::TessellateSurfaceOpts {
        span_subdivision_u: steps(surface.span_subdivision_u),
        span_subdivision_v: steps(surface.span_subdivision_v),
        ..Default::default()
    };
    let Ok(polygons) = surface.tessellate(options) else {
        warnings.repaired(format!(
            "the NURBS surface {name:?} is damaged and left out"
        ));
        return None;
    };
    let material = node.materials.first().or(surface.material.as_ref());
    let material = material.map(|material| material.element.typed_id as usize);
    Some(mesh::read(&polygons, name, material.as_slice(), None))
}

/// FBX can bind one bone twice, and glTF cannot. A child in the same place stands in for it.
fn split_repeated_joints(scene: &mut Scene) {
    for skin in &mut scene.skins {
        let mut seen = std::collections::BTreeSet::new();
        for joint in skin.joints.iter_mut().filter(|joint| !seen.insert(**joint)) {
            if let Some(bone) = scene.nodes.get(*joint) {
                let name = format!("{} {}", bone.name, bone.children.len() + 1);
                *joint = add_node(&mut scene.nodes, name, Some(*joint));
            }
        }
    }
}

/// ufbx leaves the clip planes in the file's unit when it moves `root_scale` into the nodes.
fn camera(camera: &ufbx::Camera, root_scale: f64) -> Camera {
    let size = camera.orthographic_size;
    Camera {
        name: camera.element.name.to_string(),
        projection: match camera.projection_mode {
            ufbx::ProjectionMode::Perspective => Projection::Perspective {
                y_fov: camera.field_of_view_deg.y.to_radians() as f32,
                aspect_ratio: Some(camera.aspect_ratio as f32),
            },
            ufbx::ProjectionMode::Orthographic => Projection::Orthographic {
                half_size: [size.x, size.y].map(|x| x as f32 / 2.0),
            },
        },
        near: (camera.near_plane * root_scale) as f32,
        far: Some((camera.far_plane * root_scale) as f32),
    }
}
