//! What a node shows: a geometry, with its morph targets, weights and materials.

use super::document::Element;
use super::geometry::{self, Part};
use super::material::Binding;
use super::source::{Source, names, required};
use super::{Reader, extras, skin};
use crate::ErrorKind;
use crate::read::assemble::append;
use crate::scene::vector::sub;
use crate::scene::{Mesh, MorphTarget};

/// Instances of one geometry or controller share a mesh if they bind the same materials.
pub(super) type Key<'a> = (Element<'a>, Vec<Binding<'a>>);

#[derive(Clone, Copy)]
pub(super) struct BuiltMesh {
    mesh: usize,
    /// Whether some vertex of a skin follows no joint.
    loose: bool,
}

/// A geometry and the controllers over it.
struct Chain<'a> {
    geometry: Element<'a>,
    skin: Option<Element<'a>>,
    morph: Option<Element<'a>>,
}

impl<'a> Reader<'a> {
    pub(super) fn show(
        &mut self,
        node: usize,
        instance: Element<'a>,
        target: Element<'a>,
    ) -> Result<(), ErrorKind> {
        let chain = self.chain(target)?;
        let key = (target, Binding::all(instance));
        let built = match self.meshes.get(&key) {
            Some(&built) => built,
            None => {
                let built = self.mesh(&chain, &key.1)?;
                *self.meshes.entry(key).or_insert(built)
            }
        };
        self.scene.nodes[node].mesh = Some(built.mesh);
        if let Some(skin) = chain.skin {
            self.bind_skin(node, instance, skin, built.loose)?;
        }
        if let Some(input) = chain.morph.and_then(weights_input) {
            let source = self.document.follow(input, "source")?;
            self.morphed.entry(source).or_default().push(node);
        }
        Ok(())
    }

    fn chain(&self, mut target: Element<'a>) -> Result<Chain<'a>, ErrorKind> {
        let document = self.document;
        let (mut skin, mut morph) = (None, None);
        while target.tag() == "controller" {
            let (slot, controller) = match (target.child("skin"), target.child("morph")) {
                (Some(own), _) => (&mut skin, own),
                (_, Some(own)) => (&mut morph, own),
                _ => return Err(target.fault("is neither a skin nor a morph")),
            };
            if slot.replace(controller).is_some() {
                return Err(target.fault("is in a cycle or stack of controllers of one kind"));
            }
            let inner = |fault| document.follow(controller, "controller").map_err(|_| fault);
            target = document.follow(controller, "geometry").or_else(inner)?;
        }
        // Blender writes a morph controller, and then shows the bare geometry.
        if morph.is_none() && document.tool.starts_with("Blender") {
            let base = |morph: Element<'a>| document.get("geometry", morph.attribute("source")?);
            morph = document
                .library("library_controllers")
                .filter_map(|controller| controller.child("morph"))
                .find(|&morph| base(morph) == Some(target));
        }
        Ok(Chain {
            geometry: target,
            skin,
            morph,
        })
    }

    fn mesh(
        &mut self,
        chain: &Chain<'a>,
        bindings: &[Binding<'a>],
    ) -> Result<BuiltMesh, ErrorKind> {
        let mut parts = geometry::read(self.document, chain.geometry, self.warnings)?;
        let mut mesh = Mesh {
            name: chain.geometry.name().into(),
            extras: extras::read(chain.geometry),
            ..Mesh::default()
        };
        if let Some(morph) = chain.morph {
            self.morph(morph, &mut mesh, &mut parts)?;
        }
        let loose = match chain.skin {
            Some(skin) => skin::weigh(self.document, skin, &mut parts)?,
            None => false,
        };
        // Maya and 3ds Max state this on the geometry.
        let double_sided = chain.geometry.number("double_sided") == Some(1.0);
        for mut part in parts {
            part.primitive.material = self.bound_material(&part, bindings)?;
            if let Some(material) = part.primitive.material {
                self.scene.materials[material].double_sided |= double_sided;
            }
            mesh.primitives.push(part.primitive);
        }
        let mesh = append(&mut self.scene.meshes, mesh);
        Ok(BuiltMesh { mesh, loose })
    }

    fn morph(
        &mut self,
        morph: Element<'a>,
        mesh: &mut Mesh,
        parts: &mut [Part<'a>],
    ) -> Result<(), ErrorKind> {
        let document = self.document;
        let targets = morph.child("targets").unwrap_or(morph);
        let relative = morph.attribute("method") == Some("RELATIVE");
        for id in names(document, required(targets, "MORPH_TARGET")?)? {
            let target = document.get("geometry", &id).ok_or_else(|| {
                morph.fault(format!("has the target {id:?}, which is not in the file"))
            })?;
            let positions = geometry::positions(document, target)?;
            // A target needs no faces, so there is nothing to warn of.
            let shapes = geometry::read(document, target, &mut Default::default())?;
            for (index, part) in parts.iter_mut().enumerate() {
                let base = &mut part.primitive;
                let offset = |to, from| if relative { to } else { sub(to, from) };
                let mut moved = MorphTarget::default();
                for (&point, &from) in part.points.iter().zip(&base.positions) {
                    let to = positions.row(point, [0.0; 3])?;
                    moved.positions.push(offset(to, from));
                }
                if let Some(shape) = shapes.get(index).filter(|s| s.points == part.points) {
                    let pairs = shape.primitive.normals.iter().zip(&base.normals);
                    moved.normals = pairs.map(|(&to, &from)| offset(to, from)).collect();
                }
                base.morph_targets.push(moved);
            }
            mesh.morph_names.push(target.name().into());
        }
        if let Some(input) = weights_input(morph) {
            mesh.morph_weights = Source::of(document, input, 1)?.values;
        }
        mesh.morph_weights.resize(mesh.morph_names.len(), 0.0);
        Ok(())
    }
}

fn weights_input(morph: Element<'_>) -> Option<Element<'_>> {
    morph.child("targets")?.input("MORPH_WEIGHT")
}
