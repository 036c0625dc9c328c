//! GPU instancing. Each instance becomes a child node, and Bevy batches those again by itself.

use rpak_archive::Message;
use serde_json::{Value, json};

use super::{extensions, nodes};
use crate::ErrorKind;
use crate::gltf::document::{Gltf, index, list};
use crate::warning::{WarningKind, Warnings};

const INSTANCING: &str = "EXT_mesh_gpu_instancing";
/// A node takes far more memory than an instance.
const MAX_INSTANCES: usize = 500_000;

pub(super) fn expand(document: &mut Gltf<'_>, warnings: &mut Warnings) -> Result<(), ErrorKind> {
    let mut instanced = Vec::new();
    let mut total = 0usize;
    for (at, node) in list(&document.json["nodes"]).iter().enumerate() {
        let Some(extension) = node["extensions"].get(INSTANCING) else {
            continue;
        };
        let attributes = extension["attributes"].as_object();
        let count = match attributes.and_then(|it| it.values().next()) {
            Some(first) => index(&document.item("accessors", first)?["count"]).unwrap_or(0),
            None => 0,
        };
        total = total.saturating_add(count);
        instanced.push((at, count));
    }
    if total > MAX_INSTANCES {
        let cause = format!(
            "Bevy lacks GPU instancing, and rpak makes nodes of at most {MAX_INSTANCES} instances"
        );
        let fix = format!("split its {total} among several files");
        warnings.add(WarningKind::EngineLimit, Message::new(cause, fix));
        return Ok(());
    }
    if !instanced.is_empty() || extensions::is_required(&document.json, INSTANCING) {
        extensions::forget(&mut document.json, INSTANCING);
    }
    for (at, count) in instanced {
        let node = &mut document.json["nodes"][at];
        let extension = extensions::take(node, INSTANCING).unwrap_or_default();
        let Some(mesh) = node.get("mesh").filter(|_| count > 0) else {
            continue;
        };
        let mut child = json!({"mesh": mesh});
        if let Some(skin) = node.get("skin") {
            child["skin"] = skin.clone();
        }
        let mut children = vec![child; count];
        for (name, reference) in extension["attributes"].as_object().into_iter().flatten() {
            set_attribute(document, &mut children, name, reference)?;
        }
        nodes::add_mesh_children(&mut document.json, at, children);
        nodes::remove_mesh(&mut document.json, at);
    }
    Ok(())
}

/// An attribute that is not part of the transform becomes an extra.
fn set_attribute(
    document: &Gltf<'_>,
    children: &mut [Value],
    name: &str,
    reference: &Value,
) -> Result<(), ErrorKind> {
    let rows = document.rows(reference, |x| x)?;
    let width = match name {
        "TRANSLATION" | "SCALE" => 3,
        "ROTATION" => 4,
        _ => rows.width,
    };
    if rows.width != width
        || rows.values.len() != children.len() * width
        || !rows.values.iter().all(|x| x.is_finite())
    {
        return Err(ErrorKind::malformed(format_args!(
            "accessor {reference} does not hold a valid {name} for each instance"
        )));
    }
    for (child, row) in children.iter_mut().zip(rows.values.chunks_exact(width)) {
        match name {
            "TRANSLATION" => child["translation"] = row.into(),
            "SCALE" => child["scale"] = row.into(),
            "ROTATION" => {
                let unit = glam::DVec4::from_slice(row).normalize_or(glam::DVec4::W);
                child["rotation"] = json!(unit.to_array());
            }
            _ if width == 1 => child["extras"][name] = row[0].into(),
            _ => child["extras"][name] = row.into(),
        }
    }
    Ok(())
}
