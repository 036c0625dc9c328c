//! What files older than FBX 7 store in their own way, and ufbx passes on as it is or not at all.

use ufbx::{AnimStack, DomNode, LoadOpts};

use crate::ErrorKind;
use crate::warning::{WarningKind, Warnings};

/// From this version on, animation is kept in objects and not in takes.
pub(super) const FBX_7: u32 = 7000;
/// Before this version, a property's value is only the default of its animation channel.
const FBX_6: u32 = 6000;

pub(super) fn is_visible(file: &ufbx::Scene, node: &ufbx::Node) -> bool {
    if file.metadata.version >= FBX_6 {
        return node.visible;
    }
    // ufbx looks at the integer, which it does not fill in from a channel.
    let visibility = node.element.props.find_prop("Visibility");
    visibility.is_none_or(|prop| prop.value_vec4.x != 0.0)
}

/// ufbx makes a stack of the channels outside all takes. Without keys, they are only the rest pose.
pub(super) fn is_rest_pose(file: &ufbx::Scene, stack: &AnimStack) -> bool {
    let values = stack.layers.iter().flat_map(|layer| &layer.anim_values);
    let mut curves = values.flat_map(|value| value.curves.iter().flatten());
    file.metadata.version < FBX_6
        && stack.element.name == "(internal)"
        && curves.all(|curve| curve.keyframes.is_empty())
}

/// ufbx reads only the models in a take, so the materials and textures are found in the raw tree.
pub(super) fn warn_of_skipped_animation(
    bytes: &[u8],
    warnings: &mut Warnings,
) -> Result<(), ErrorKind> {
    let options = LoadOpts {
        file_format: ufbx::FileFormat::Fbx,
        retain_dom: true,
        ignore_all_content: true,
        ..LoadOpts::default()
    };
    let file = super::load(bytes, options)?;
    let takes = file.dom_root.as_ref().and_then(|root| root.find("Takes"));
    let takes = takes.into_iter().flat_map(|takes| &takes.children);
    for object in takes.flat_map(|take| &take.children) {
        if object.name == "Model" || !has_keys(object) {
            continue;
        }
        // Text files write `Material::Paint`, and binary ones `Paint`, 0, 1 and `Material`.
        let id = object.values.first().map_or("", |value| &value.value_str);
        let name = id.split_once("::").map_or(id, |(_, name)| name);
        let name = name.split_once('\0').map_or(name, |(name, _)| name);
        warnings.add(WarningKind::EngineLimit, format!(
            "the animation of {} {name:?} is left out, as Bevy plays only motion and morph weights",
            object.name.to_lowercase()
        ));
    }
    Ok(())
}

fn has_keys(node: &DomNode) -> bool {
    if node.name == "KeyCount" {
        return node.values.first().is_some_and(|count| count.value_int > 1);
    }
    node.children.iter().any(|child| has_keys(child))
}
