//! The hierarchy, with every `<instance_node>` expanded.

use glam::DMat4;
use rpak_archive::Message;

use super::document::{Element, MAX_DEPTH};
use super::transform::{self, Pose};
use super::{Reader, extras, optics};
use crate::ErrorKind;
use crate::read::assemble::{add_node, append};

const MAX_NODES: usize = 1_000_000;

/// Where one of the scene's nodes came from.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub(super) element: Option<Element<'a>>,
    pub(super) parent: Option<usize>,
    pub(super) world: DMat4,
}

impl<'a> Reader<'a> {
    pub(super) fn hierarchy(&mut self) -> Result<(), ErrorKind> {
        let document = self.document;
        let library = document.library("library_visual_scenes");
        let scenes = Vec::from_iter(library.filter(|it| it.tag() == "visual_scene"));
        let chosen = document.root.child("scene").and_then(|scene| {
            document.instanced(scene.child("instance_visual_scene")?, "visual_scene")
        });
        let Some(root) = chosen
            .or(scenes.first().copied())
            .or(document.root.child("library_nodes"))
        else {
            return self.loose_geometry();
        };
        if scenes.len() > 1 {
            let name = root.name();
            self.warnings
                .unsupported(format!("of its scenes, only {name:?} is converted"));
        }
        self.scene.extras = extras::read(root);
        self.expand(root)?;

        // Skins need all their joints, so contents wait until every node is there.
        for node in 0..self.places.len() {
            let element = self.places[node].element;
            for instance in element.into_iter().flat_map(Element::children) {
                self.attach(node, instance)?;
            }
        }
        Ok(())
    }

    fn expand(&mut self, root: Element<'a>) -> Result<(), ErrorKind> {
        let mut pending: Vec<_> = root.children().rev().map(|e| (e, None, 0)).collect();
        while let Some((written, parent, depth)) = pending.pop() {
            let element = match written.tag() {
                "node" => Some(written),
                "instance_node" => self.linked(written, &["node", "visual_scene"]),
                _ => None,
            };
            let Some(element) = element else { continue };
            if depth > MAX_DEPTH {
                return Err(written.fault("is in a cycle of nodes, or nested too deeply"));
            }
            if self.places.len() >= MAX_NODES {
                return Err(written.fault(format!("makes more than {MAX_NODES} nodes")));
            }
            let steps = transform::stack(element)?;
            let pose = Pose::of(&steps);
            if pose.sheared {
                self.warn_of_shear(element.name());
            }
            let index = self.add_node(element.name(), parent);
            self.places[index].element = Some(element);
            self.places[index].world *= transform::product(&steps);
            self.scene.nodes[index].transform = pose.transform();
            self.scene.nodes[index].extras = extras::read(element);
            self.nodes.entry(element).or_default().push(index);
            let children = element.children().rev();
            pending.extend(children.map(|child| (child, Some(index), depth + 1)));
        }
        Ok(())
    }

    /// A file without a scene shows each geometry once.
    fn loose_geometry(&mut self) -> Result<(), ErrorKind> {
        let document = self.document;
        for geometry in document.library("library_geometries") {
            if geometry.tag() == "geometry" {
                let node = self.add_node(geometry.name(), None);
                self.show(node, geometry, geometry)?;
            }
        }
        if self.places.is_empty() {
            return Err(ErrorKind::malformed("it has no scene and no geometry"));
        }
        Ok(())
    }

    pub(super) fn warn_of_shear(&mut self, name: &str) {
        self.warnings.unsupported(Message::new(
            format!("node {name:?} loses its shear, which glTF cannot hold"),
            "apply its transform",
        ));
    }

    pub(super) fn add_node(&mut self, name: &str, parent: Option<usize>) -> usize {
        self.places.push(Place {
            element: None,
            parent,
            world: parent.map_or(DMat4::IDENTITY, |parent| self.places[parent].world),
        });
        add_node(&mut self.scene.nodes, name.into(), parent)
    }

    /// `node` and the nodes above it.
    pub(super) fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.places[node].parent)
    }

    fn linked(&mut self, instance: Element<'a>, tags: &[&str]) -> Option<Element<'a>> {
        let url = instance.attribute("url").unwrap_or_default();
        let found = tags.iter().find_map(|tag| self.document.get(tag, url));
        if found.is_none() {
            self.warnings.missing_data(Message::new(
                format!("{url:?} is left out, as it is not in the file"),
                "export the scene as one file",
            ));
        }
        found
    }

    fn attach(&mut self, mut node: usize, instance: Element<'a>) -> Result<(), ErrorKind> {
        let own = &self.scene.nodes[node];
        let (tags, taken): (&[&str], _) = match instance.tag() {
            "instance_geometry" => (&["geometry", "controller"], own.mesh),
            "instance_controller" => (&["controller", "geometry"], own.mesh),
            "instance_camera" => (&["camera"], own.camera),
            "instance_light" => (&["light"], own.light),
            _ => return Ok(()),
        };
        let Some(target) = self.linked(instance, tags) else {
            return Ok(());
        };
        // A glTF node holds one of each kind.
        if taken.is_some() {
            if self.places.len() >= MAX_NODES {
                return Err(instance.fault(format!("makes more than {MAX_NODES} nodes")));
            }
            node = self.add_node(target.name(), Some(node));
        }
        let scene = &mut self.scene;
        let own = &mut scene.nodes[node];
        match target.tag() {
            "camera" => own.camera = Some(append(&mut scene.cameras, optics::camera(target))),
            "light" => {
                let light = optics::light(target, self.warnings);
                own.light = light.map(|light| append(&mut scene.lights, light));
            }
            _ => self.show(node, instance, target)?,
        }
        Ok(())
    }
}
