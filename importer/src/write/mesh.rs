//! Meshes as glTF.

use serde_json::{Value, json};

use super::buffer::{Buffer, VERTICES};
use super::{labelled, put};
use crate::scene::{Mesh, Primitive, Topology};

pub(super) fn mesh<'a>(mesh: &'a Mesh, buffer: &mut Buffer<'a>) -> Value {
    let mut extras = mesh.extras.clone();
    if !mesh.morph_names.is_empty() {
        extras.insert("targetNames".into(), json!(mesh.morph_names));
    }
    let mut out = labelled(&mesh.name, &extras);
    out["primitives"] = mesh
        .primitives
        .iter()
        .map(|part| primitive(part, buffer))
        .collect();
    put(&mut out, "weights", mesh.morph_weights.as_slice());
    out
}

pub(crate) fn primitive<'a>(primitive: &'a Primitive, buffer: &mut Buffer<'a>) -> Value {
    let mut attributes = json!({"POSITION": buffer.bounded(&primitive.positions, VERTICES)});
    let mut add = |name: String, values: &'a [f32], width| {
        if !values.is_empty() {
            attributes[name] = buffer.floats(values, width, VERTICES).into();
        }
    };
    add("NORMAL".into(), primitive.normals.as_flattened(), 3);
    add("TANGENT".into(), primitive.tangents.as_flattened(), 4);
    for (set, uvs) in primitive.uv_sets.iter().enumerate() {
        add(format!("TEXCOORD_{set}"), uvs.as_flattened(), 2);
    }
    for (set, colors) in primitive.color_sets.iter().enumerate() {
        add(format!("COLOR_{set}"), colors.as_flattened(), 4);
    }
    for custom in &primitive.attributes {
        let name = custom.name.strip_prefix('_').unwrap_or(&custom.name);
        add(format!("_{name}"), &custom.values, custom.width);
    }
    for (set, influences) in primitive.influences.iter().enumerate() {
        let weights = influences.weights.as_flattened();
        attributes[format!("JOINTS_{set}")] = buffer.joints(&influences.joints).into();
        attributes[format!("WEIGHTS_{set}")] = buffer.floats(weights, 4, VERTICES).into();
    }

    let mut out = json!({"attributes": attributes, "indices": buffer.indices(&primitive.indices, primitive.positions.len())});
    let targets = primitive.morph_targets.iter().map(|target| {
        let mut out = json!({"POSITION": buffer.bounded(&target.positions, VERTICES)});
        for (name, offsets) in [("NORMAL", &target.normals), ("TANGENT", &target.tangents)] {
            if !offsets.is_empty() {
                out[name] = buffer.floats(offsets.as_flattened(), 3, VERTICES).into();
            }
        }
        out
    });
    put(&mut out, "targets", targets.collect::<Value>());
    put(&mut out, "material", primitive.material);
    if primitive.topology != Topology::Triangles {
        out["mode"] = primitive.topology.mode().into();
    }
    out
}

impl Topology {
    /// Its number in glTF.
    pub(crate) fn mode(self) -> u32 {
        match self {
            Self::Points => 0,
            Self::Lines => 1,
            Self::Triangles => 4,
        }
    }
}
