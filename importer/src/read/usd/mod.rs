//! USD as text, binary or package. `openusd` composes the stage, and the schemas are read here.

mod binary;
mod extras;
mod files;
mod instancer;
mod material;
mod materialx;
mod mesh;
mod motion;
mod normal_map;
mod optics;
mod primvar;
mod shader;
mod shapes;
mod skel;
mod stage;
mod xform;

use std::collections::BTreeMap;
use std::{mem, panic, thread};

use indexmap::IndexMap;
use openusd::sdf::Path;

use self::stage::{Prim, Stage};
use super::Context;
use super::assemble::add_node;
use crate::scene::{Image, Scene};
use crate::{ErrorKind, UpAxis};

const MAX_DEPTH: usize = 256;
const MAX_NODES: usize = 1_000_000;
/// Parsing and composition recurse, so the caller's stack must not decide what can be read.
const STACK_BYTES: usize = 256 << 20;

pub(super) fn read(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let (inputs, warnings) = (&mut *context.inputs, &mut *context.warnings);
    thread::scope(|scope| {
        let reader = thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn_scoped(scope, || {
                let loan = files::BorrowedInputs::new(inputs, bytes)?;
                let stage = Stage::open(loan.files.clone(), mem::take(warnings))?;
                let scene = build(&stage);
                // A missing layer explains whatever else went wrong.
                *warnings = stage.finish()?;
                scene
            });
        let ended = reader.map_err(ErrorKind::Io)?.join();
        ended.unwrap_or_else(|cause| panic::resume_unwind(cause))
    })
}

/// A scene in the making.
#[derive(Default)]
struct Builder {
    scene: Scene,
    meshes: BTreeMap<mesh::Key, Option<usize>>,
    materials: BTreeMap<material::Key, material::BoundMaterial>,
    images: IndexMap<String, Image>,
    /// The joint nodes of each skeleton, by its path.
    skeletons: BTreeMap<String, Vec<usize>>,
    unbound: Vec<skel::PendingSkin>,
    tracks: Vec<motion::Track>,
    keys: usize,
}

fn build(stage: &Stage) -> Result<Scene, ErrorKind> {
    let mut builder = Builder::default();
    let unit = stage.metadata("metersPerUnit");
    let unit = unit.and_then(|unit| stage::numbers(&unit).0.pop());
    builder.scene.space.metres_per_unit = unit.unwrap_or_else(|| {
        let message = "it states no metersPerUnit, so it is read in centimetres as USD defines";
        stage.warnings.borrow_mut().guessed(message);
        0.01
    });
    if stage::text(stage.metadata("upAxis")) == "Z" {
        builder.scene.space.up_axis = UpAxis::Z;
    }
    builder.scene.extras = extras::dictionary(stage.metadata("customLayerData"));
    for root in stage.prim(Path::abs_root()).children() {
        builder.visit(&root, None, 0)?;
    }
    builder.bind_skins(stage, 0);
    builder.finish_clip(stage)?;
    builder.scene.images = builder.images.into_values().collect();
    Ok(builder.scene)
}

impl Builder {
    fn visit(
        &mut self,
        prim: &Prim<'_>,
        parent: Option<usize>,
        depth: usize,
    ) -> Result<(), ErrorKind> {
        if depth > MAX_DEPTH {
            return Err(ErrorKind::malformed(format_args!(
                "its prims are nested over {MAX_DEPTH} deep, or an instancer contains itself"
            )));
        }
        let kind = prim.kind();
        let read_by_others = matches!(
            kind.as_str(),
            "Material" | "Shader" | "NodeGraph" | "GeomSubset" | "SkelAnimation" | "BlendShape"
        );
        // A skeleton is often hidden, and still poses its meshes.
        if read_by_others || (kind != "Skeleton" && !is_shown(prim)) {
            return Ok(());
        }
        let stack = xform::Stack::of(prim);
        let node = self.add_node(prim.name(), parent.filter(|_| !stack.resets))?;
        self.scene.nodes[node].extras = extras::of(prim);
        self.place(node, prim, &stack)?;
        let unbound = self.unbound.len();
        match kind.as_str() {
            "" | "Xform" | "Scope" | "SkelRoot" => {}
            "Mesh" | "Points" | "Cube" | "Sphere" | "Cylinder" | "Cylinder_1" | "Cone"
            | "Capsule" | "Capsule_1" | "Plane" => self.add_mesh(node, prim)?,
            "Skeleton" => self.add_skeleton(node, prim)?,
            "Camera" => self.add_camera(node, prim),
            "DistantLight" | "SphereLight" | "DiskLight" | "RectLight" | "CylinderLight" => {
                self.add_light(node, prim);
            }
            // What is under an instancer is drawn only through it.
            "PointInstancer" => return self.add_instances(node, prim, depth),
            _ => prim.unsupported(format!("a {kind} is not converted, so its node is empty")),
        }
        let children = prim.children();
        for child in &children {
            self.visit(child, Some(node), depth + 1)?;
        }
        if kind == "SkelRoot" {
            self.bind_skins(prim.stage, unbound);
        }
        let only_materials = matches!(kind.as_str(), "" | "Scope")
            && !children.is_empty()
            && children.iter().all(|child| child.kind() == "Material");
        if only_materials && stack.is_empty() && self.scene.nodes[node].extras.is_empty() {
            self.scene.nodes.pop();
            parent.map(|parent| self.scene.nodes[parent].children.pop());
        }
        Ok(())
    }

    fn add_node(&mut self, name: String, parent: Option<usize>) -> Result<usize, ErrorKind> {
        if self.scene.nodes.len() == MAX_NODES {
            return Err(ErrorKind::malformed(format_args!(
                "its instances make over {MAX_NODES} nodes"
            )));
        }
        Ok(add_node(&mut self.scene.nodes, name, parent))
    }
}

fn is_shown(prim: &Prim<'_>) -> bool {
    let purpose = prim.text("purpose");
    if purpose == "guide" || purpose == "proxy" {
        prim.unsupported(format!("it is left out, as its purpose is {purpose}"));
        return false;
    }
    let hidden = |time| stage::text(prim.value_at("visibility", time)) == "invisible";
    let (times, starts_hidden) = (prim.times("visibility"), hidden(None));
    if times.iter().any(|&at| hidden(Some(at)) != starts_hidden) {
        prim.unsupported("glTF cannot animate visibility, so it is always shown");
    } else if starts_hidden {
        prim.unsupported("it is left out, as it is invisible");
        return false;
    }
    true
}
