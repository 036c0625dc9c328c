//! COLLADA 1.4 and 1.5, read as leniently as real exporters need.

mod animation;
mod bake;
mod curve;
mod document;
mod extras;
mod geometry;
mod material;
mod mesh;
mod node;
mod optics;
mod skin;
mod source;
mod transform;
mod zae;

use foldhash::HashMap;

use self::document::{Collada, Element};
use super::Context;
use crate::scene::{Scene, Space};
use crate::warning::Warnings;
use crate::{ErrorKind, UpAxis};

/// A scene under way, and which elements its items came from.
struct Reader<'a> {
    document: &'a Collada<'a>,
    warnings: &'a mut Warnings,
    scene: Scene,
    /// The scene's nodes for each `<node>`, which instancing makes several.
    nodes: HashMap<Element<'a>, Vec<usize>>,
    /// The origin of each of the scene's nodes.
    places: Vec<node::Place<'a>>,
    /// The nodes that each source of morph weights drives.
    morphed: HashMap<Element<'a>, Vec<usize>>,
    meshes: HashMap<mesh::Key<'a>, mesh::BuiltMesh>,
    /// A material is repeated for each choice of UV sets.
    materials: HashMap<(Element<'a>, material::UvSets<'a>), usize>,
    images: HashMap<Element<'a>, usize>,
}

pub(super) fn read(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    if bytes.starts_with(b"PK") {
        zae::read(bytes, context)
    } else {
        read_document(&bytes, context)
    }
}

fn read_document(bytes: &[u8], context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let xml = document::parse(&text)?;
    let document = Collada::new(&xml)?;
    let mut reader = Reader {
        document: &document,
        warnings: context.warnings,
        scene: Scene::default(),
        nodes: HashMap::default(),
        places: Vec::new(),
        morphed: HashMap::default(),
        meshes: HashMap::default(),
        materials: HashMap::default(),
        images: HashMap::default(),
    };
    reader.scene.space = space(document.root)?;
    reader.hierarchy()?;
    reader.clips()?;
    if document.library("library_physics_models").next().is_some() {
        let message = "its physics is left out, as glTF cannot hold it";
        reader.warnings.unsupported(message);
    }
    Ok(reader.scene)
}

fn space(root: Element<'_>) -> Result<Space, ErrorKind> {
    let mut space = Space::default();
    let setting = |tag| root.child("asset")?.child(tag);
    if let Some(unit) = setting("unit")
        && let Some(metres) = unit.attribute("meter")
    {
        let parsed = metres.trim().replace(',', ".").parse();
        space.metres_per_unit =
            parsed.map_err(|_| unit.fault(format!("gives {metres:?}, not a length")))?;
    }
    if let Some(axis) = setting("up_axis") {
        space.up_axis = match &*axis.text().to_ascii_uppercase() {
            "X_UP" => UpAxis::X,
            "Y_UP" | "" => UpAxis::Y,
            "Z_UP" => UpAxis::Z,
            other => return Err(axis.fault(format!("is {other:?}, not X_UP, Y_UP or Z_UP"))),
        };
    }
    Ok(space)
}
