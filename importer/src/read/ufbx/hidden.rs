//! The nodes that an authoring program does not draw, which Bevy cannot be told to hide.

use std::collections::BTreeSet;

use rpak_archive::Message;

use super::legacy;
use crate::warning::Warnings;

/// The element ids of the nodes whose meshes and lights are left out: hidden ones, the lower levels
/// of LOD groups, and what is under either.
pub(super) fn nodes(file: &ufbx::Scene, warnings: &mut Warnings) -> BTreeSet<u32> {
    let mut always_shown = shown_by_a_clip(file);
    let mut lower_levels = BTreeSet::new();
    let mut hidden = BTreeSet::new();
    // Parents come before their children.
    for node in &file.nodes {
        let (id, name) = (node.element.element_id, &*node.element.name);
        if node.attrib_type == ufbx::ElementType::LodGroup {
            let scaled = node.scale_helper.iter().flat_map(|helper| &helper.children);
            let mut levels = node
                .children
                .iter()
                .map(|child| &**child)
                .chain(scaled)
                .filter(|child| !child.is_scale_helper && !child.is_geometry_transform_helper)
                .map(|child| child.element.element_id);
            // The file hides whichever levels did not suit the artist's camera.
            always_shown.extend(levels.next());
            lower_levels.extend(levels);
            warnings.unsupported(Message::new(
                format!("only the first level of the LOD group {name:?} is kept"),
                "export the others apart, or use the `lods` setting",
            ));
        }
        let parent = node.parent.as_ref().map(|parent| parent.element.element_id);
        let is_under = |set: &BTreeSet<u32>| parent.is_some_and(|parent| set.contains(&parent));
        if is_under(&lower_levels) {
            lower_levels.insert(id);
        }
        let inheritance = node.element.props.find_prop("Visibility Inheritance");
        let inherits = inheritance.is_none_or(|prop| prop.value_int != 0);
        // A skeleton is often hidden, while what it carries is meant to show.
        let hides_itself =
            !legacy::is_visible(file, node) && node.bone.is_none() && !always_shown.contains(&id);
        if hides_itself || (inherits && is_under(&hidden)) {
            hidden.insert(id);
            let draws = node.attrib.is_some()
                && node.bone.is_none()
                && node.camera.is_none()
                && node.attrib_type != ufbx::ElementType::Empty;
            if draws && !lower_levels.contains(&id) {
                warnings.unsupported(Message::new(
                    format!("node {name:?} is hidden, so it is left empty"),
                    "show it before you export if the game needs it",
                ));
            }
        }
    }
    hidden.extend(lower_levels);
    hidden
}

fn shown_by_a_clip(file: &ufbx::Scene) -> BTreeSet<u32> {
    let mut shown = BTreeSet::new();
    for prop in file.anim_layers.iter().flat_map(|layer| &layer.anim_props) {
        if prop.prop_name == "Visibility"
            && let Some(curve) = &prop.anim_value.curves[0]
            && curve.keyframes.iter().any(|key| key.value != 0.0)
        {
            shown.insert(prop.element.element_id);
        }
    }
    shown
}
