//! The invariants of a scene. Code that runs after the check may index without looking.

use std::collections::BTreeSet;

use super::{Camera, Channel, Clip, Light, Material, Mesh, Node, Primitive, Property, Scene, Skin};

type Checked = Result<(), String>;

impl Scene {
    /// Names the first broken invariant.
    pub(crate) fn check(&self) -> Checked {
        let unit = self.space.metres_per_unit;
        require(
            unit.is_finite() && unit > 0.0,
            "its unit is not a length above zero",
        )?;
        each("mesh", &self.meshes, |m| &m.name, |m| self.check_mesh(m))?;
        each("skin", &self.skins, |s| &s.name, |s| self.check_skin(s))?;
        each("node", &self.nodes, |n| &n.name, |n| self.check_node(n))?;
        self.check_hierarchy()?;
        each(
            "material",
            &self.materials,
            |m| &m.name,
            |m| self.check_material(m),
        )?;
        each("camera", &self.cameras, |c| &c.name, check_camera)?;
        each("light", &self.lights, |l| &l.name, check_light)?;
        each("clip", &self.clips, |c| &c.name, |c| self.check_clip(c))
    }

    fn check_clip(&self, clip: &Clip) -> Checked {
        let mut seen = BTreeSet::new();
        for channel in &clip.channels {
            let is_first = seen.insert((channel.node, channel.property));
            require(is_first, "a property has two channels")?;
            self.check_channel(channel)?;
        }
        Ok(())
    }

    fn check_node(&self, node: &Node) -> Checked {
        let transform = &node.transform;
        finite("its translation", &transform.translation)?;
        finite("its rotation", &transform.rotation)?;
        finite("its scale", &transform.scale)?;
        within("child", node.children.iter().copied(), self.nodes.len())?;
        within("mesh", node.mesh, self.meshes.len())?;
        within("skin", node.skin, self.skins.len())?;
        within("camera", node.camera, self.cameras.len())?;
        within("light", node.light, self.lights.len())?;
        if let (Some(mesh), Some(skin)) = (node.mesh, node.skin) {
            for primitive in &self.meshes[mesh].primitives {
                require(
                    !primitive.influences.is_empty(),
                    "it has a skin, but its mesh has no weights",
                )?;
                for set in &primitive.influences {
                    let joints = set.joints.as_flattened().iter().map(|&joint| joint.into());
                    within("joint", joints, self.skins[skin].joints.len())?;
                }
            }
        }
        Ok(())
    }

    fn check_hierarchy(&self) -> Checked {
        let mut reached = vec![false; self.nodes.len()];
        let mut stack = self.roots();
        let fault = |index: usize, cause| {
            let node = label("node", index, &self.nodes[index].name);
            Err(format!("{node} {cause}"))
        };
        while let Some(node) = stack.pop() {
            if std::mem::replace(&mut reached[node], true) {
                return fault(node, "has two parents or is part of a cycle");
            }
            stack.extend(&self.nodes[node].children);
        }
        match reached.iter().position(|&reached| !reached) {
            Some(node) => fault(node, "is in or under a cycle of nodes"),
            None => Ok(()),
        }
    }

    fn check_mesh(&self, mesh: &Mesh) -> Checked {
        let targets = mesh.morph_weights.len();
        finite("a morph weight", &mesh.morph_weights)?;
        require(
            [0, targets].contains(&mesh.morph_names.len()),
            "its morph targets and their names differ in number",
        )?;
        mesh.primitives.iter().try_for_each(|primitive| {
            require(
                primitive.morph_targets.len() == targets,
                "its morph targets and their weights differ in number",
            )?;
            within("material", primitive.material, self.materials.len())?;
            check_primitive(primitive)
        })
    }

    fn check_skin(&self, skin: &Skin) -> Checked {
        require(!skin.joints.is_empty(), "it has no joints")?;
        within("joint", skin.joints.iter().copied(), self.nodes.len())?;
        require(
            BTreeSet::from_iter(&skin.joints).len() == skin.joints.len(),
            "it lists a joint twice",
        )?;
        require(
            skin.inverse_binds.len() == skin.joints.len(),
            "its joints and bind matrices differ in number",
        )?;
        finite("a bind matrix", skin.inverse_binds.as_flattened())
    }

    fn check_material(&self, m: &Material) -> Checked {
        finite("its colour", &m.base_color)?;
        finite("its emission", &m.emissive)?;
        finite("a factor", &[m.metallic, m.roughness])?;
        finite("a factor", &[m.normal_scale, m.occlusion_strength])?;
        for texture in m.all_textures() {
            let uv = &texture.transform;
            let numbers = [uv.offset, uv.scale, [uv.rotation; 2]];
            finite("a UV transform", numbers.as_flattened())?;
            within("UV set", Some(texture.uv_set), 64)?;
            within("image", Some(texture.image), self.images.len())?;
        }
        Ok(())
    }

    fn check_channel(&self, channel: &Channel) -> Checked {
        within("node", Some(channel.node), self.nodes.len())?;
        finite("a key's time", &channel.times)?;
        finite("a key", &channel.values)?;
        let starts = channel.times.first().is_some_and(|&first| first >= 0.0);
        require(
            starts && channel.times.is_sorted_by(|a, b| a < b),
            "its key times do not rise from zero or above",
        )?;
        let width = match channel.property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights => self.nodes[channel.node]
                .mesh
                .map_or(0, |mesh| self.meshes[mesh].morph_weights.len()),
        };
        let rows = channel.times.len() * channel.rows_in_key();
        let fits = width > 0 && channel.values.len() == rows * width;
        require(fits, "its keys and their values differ in number")
    }
}

fn check_camera(camera: &Camera) -> Checked {
    finite("a clip plane", &[camera.near, camera.far.unwrap_or(0.0)])
}

fn check_light(light: &Light) -> Checked {
    finite("its colour", &light.color)?;
    finite("its intensity", &[light.intensity])
}

fn check_primitive(p: &Primitive) -> Checked {
    let count = p.positions.len();
    let length = |what: &str, len: usize| {
        if len == count {
            Ok(())
        } else {
            Err(format!("{what} is given for {len} of {count} vertices"))
        }
    };
    let stream = |what: &str, values: &[f32], width: usize| {
        length(what, values.len() / width).and(finite(what, values))
    };
    finite("a position", p.positions.as_flattened())?;
    require(
        p.indices.len().is_multiple_of(p.topology.corners()),
        "its last shape lacks a corner",
    )?;
    let highest = p.indices.iter().max().map(|&index| index as usize);
    within("vertex", highest, count)?;
    if !p.normals.is_empty() {
        length("a normal", p.normals.len())?;
    }
    if !p.tangents.is_empty() {
        length("a tangent", p.tangents.len())?;
    }
    for set in &p.uv_sets {
        stream("a UV", set.as_flattened(), 2)?;
    }
    for set in &p.color_sets {
        stream("a colour", set.as_flattened(), 4)?;
    }
    for set in &p.influences {
        length("a joint", set.joints.len())?;
        stream("a weight", set.weights.as_flattened(), 4)?;
    }
    let offsets = p
        .morph_targets
        .iter()
        .flat_map(|t| [&t.positions, &t.normals, &t.tangents]);
    for offsets in offsets.filter(|offsets| !offsets.is_empty()) {
        stream("a morph offset", offsets.as_flattened(), 3)?;
    }
    p.attributes.iter().try_for_each(|attribute| {
        let (width, values) = (attribute.width, &attribute.values);
        require(
            (1..=4).contains(&width) && values.len().is_multiple_of(width),
            "a custom attribute is not 1 to 4 numbers a vertex",
        )?;
        stream("a custom attribute", values, width)
    })
}

fn each<T>(
    kind: &str,
    items: &[T],
    name: fn(&T) -> &String,
    check: impl Fn(&T) -> Checked,
) -> Checked {
    items.iter().enumerate().try_for_each(|(index, item)| {
        check(item).map_err(|cause| format!("{}: {cause}", label(kind, index, name(item))))
    })
}

fn label(kind: &str, index: usize, name: &str) -> String {
    if name.is_empty() {
        format!("{kind} {index}")
    } else {
        format!("{kind} {name:?}")
    }
}

fn require(holds: bool, cause: &str) -> Checked {
    if holds { Ok(()) } else { Err(cause.into()) }
}

fn finite(what: &str, values: &[f32]) -> Checked {
    // Without an early exit, the loop is vectorised.
    if values
        .iter()
        .fold(true, |all, value| all & value.is_finite())
    {
        Ok(())
    } else {
        Err(format!("{what} is NaN or infinite"))
    }
}

fn within(what: &str, indices: impl IntoIterator<Item = usize>, count: usize) -> Checked {
    match indices.into_iter().find(|&index| index >= count) {
        Some(index) => Err(format!(
            "{what} index {index} is out of range, as there are {count}"
        )),
        None => Ok(()),
    }
}
