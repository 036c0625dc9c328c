//! FBX, through ufbx.

mod animation;
mod hidden;
mod legacy;
mod light;
mod material;
mod mesh;
mod morph;
mod node;
mod rig;
mod smoothing;

use rpak_archive::Message;
use ufbx::{ErrorType, FileFormat, LoadOpts, SpaceConversion, WarningType};

use super::Context;
use crate::ErrorKind;
use crate::scene::{Property, Scene};

pub(super) fn read_fbx(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    // Blender writes metres with a scale of 100 on each root, which adjusting the roots cancels.
    // Other programs write true centimetres or inches, which belong in the geometry.
    let from_blender =
        memchr::memmem::find(&bytes[..bytes.len().min(4096)], b"Blender (stable FBX IO)").is_some();
    let y_up = ufbx::CoordinateAxes::right_handed_y_up();
    let mut options = LoadOpts {
        file_format: FileFormat::Fbx,
        geometry_transform_handling: ufbx::GeometryTransformHandling::ModifyGeometry,
        // ufbx stops recognising an FBX keyword, such as `Geometry`, that is given as a name here.
        geometry_transform_helper_name: "Geometry offset".into(),
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        scale_helper_name: "Inherited scale".into(),
        space_conversion: if from_blender {
            SpaceConversion::AdjustTransforms
        } else {
            SpaceConversion::ModifyGeometry
        },
        handedness_conversion_axis: ufbx::MirrorAxis::X,
        target_unit_meters: 1.0,
        target_camera_axes: y_up,
        target_light_axes: y_up,
        clean_skin_weights: true,
        use_blender_pbr_material: true,
        ..LoadOpts::default()
    };
    if context.settings.up_axis.is_none() {
        options.target_axes = y_up;
    }
    let file = load(&bytes, options)?;
    if file.metadata.version < legacy::FBX_7 && !file.anim_stacks.is_empty() {
        legacy::warn_of_skipped_animation(&bytes, context.warnings)?;
    }
    drop(bytes);
    if file.nodes.len() <= 1 && file.materials.is_empty() {
        return Err(ErrorKind::malformed(
            "it holds no objects, so it is cut short or nothing was selected",
        ));
    }
    convert(&file, context)
}

fn load(bytes: &[u8], options: LoadOpts<'_>) -> Result<ufbx::SceneRoot, ErrorKind> {
    let options = LoadOpts {
        index_error_handling: ufbx::IndexErrorHandling::AbortLoading,
        node_depth_limit: 1024,
        path_separator: b'/',
        ..options
    };
    ufbx::load_memory(bytes, options).map_err(|error| {
        if error.type_ == ErrorType::OutOfMemory {
            return ErrorKind::Io(std::io::ErrorKind::OutOfMemory.into());
        }
        ErrorKind::Malformed(match error.type_ {
            ErrorType::TruncatedFile | ErrorType::Io => "the file is cut short".into(),
            ErrorType::BadIndex => "a face has an index that is out of range".into(),
            ErrorType::NodeDepthLimit => "its nodes form a cycle or nest over 1024 deep".into(),
            _ => format!(
                "it is damaged, cut short or not an FBX file ({})",
                error.description
            ),
        })
    })
}

fn convert(file: &ufbx::Scene, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let mut scene = Scene::default();
    material::read_all(file, &mut scene, context);
    let warnings = &mut *context.warnings;
    for warning in &file.metadata.warnings {
        use WarningType::{BadUnicode, MissingGeometryData, TruncatedArray, UnsupportedVersion};
        if matches!(
            warning.type_,
            BadUnicode | MissingGeometryData | TruncatedArray | UnsupportedVersion
        ) {
            warnings.repaired(format!(
                "part of the file was not understood: {}",
                warning.description
            ));
        }
    }
    if !file.nurbs_curves.is_empty() || !file.line_curves.is_empty() {
        let fix = "convert those that should show to polygons";
        warnings.unsupported(Message::new("curves are left out", fix));
    }
    if !file.nurbs_trim_surfaces.is_empty() {
        let fix = "convert them to polygons";
        warnings.unsupported(Message::new("trimmed NURBS surfaces are left out", fix));
    }
    if !file.constraints.is_empty() {
        let fix = "bake the animation when you export";
        warnings.unsupported(Message::new("constraints are left out", fix));
    }
    if !file.cache_deformers.is_empty() {
        let fix = "use a skin or morph targets";
        warnings.unsupported(Message::new("geometry caches are left out", fix));
    }
    node::read_all(file, &mut scene, warnings)?;
    scene.clips = animation::read_all(file, warnings)?;
    // A hidden node has no mesh to morph.
    for clip in &mut scene.clips {
        clip.channels.retain(|channel| {
            channel.property != Property::MorphWeights || scene.nodes[channel.node].mesh.is_some()
        });
    }
    Ok(scene)
}

fn vec3(v: ufbx::Vec3) -> [f32; 3] {
    [v.x as f32, v.y as f32, v.z as f32]
}

fn quat(q: ufbx::Quat) -> [f32; 4] {
    [q.x as f32, q.y as f32, q.z as f32, q.w as f32]
}

/// The properties that the artist added to `element`.
fn extras(element: &ufbx::Element) -> crate::scene::Extras {
    use ufbx::PropType as Type;
    // Maya and 3ds Max mark some bookkeeping of their own as the user's.
    const BOOKKEEPING: [&str; 3] = ["currentUVSet", "lockInfluenceWeights", "MaxHandle"];
    let own = element.props.props.iter().filter(|prop| {
        prop.flags.has_any(ufbx::PropFlags::USER_DEFINED) && !BOOKKEEPING.contains(&&*prop.name)
    });
    own.filter_map(|prop| {
        let v = prop.value_vec4;
        let value = match prop.type_ {
            Type::Boolean => (prop.value_int != 0).into(),
            Type::Integer => prop.value_int.into(),
            Type::Number | Type::Distance => v.x.into(),
            Type::Vector | Type::Color | Type::Translation | Type::Rotation | Type::Scaling => {
                [v.x, v.y, v.z].into()
            }
            Type::ColorWithAlpha => [v.x, v.y, v.z, v.w].into(),
            Type::Unknown if prop.value_str.is_empty() => v.x.into(),
            Type::String | Type::DateTime | Type::Unknown => prop.value_str.to_string().into(),
            Type::Compound | Type::Blob | Type::Reference => return None,
        };
        Some((prop.name.to_string(), value))
    })
    .collect()
}
