//! A `PointInstancer`, as a node for each instance.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::motion::key_times;
use super::stage::Prim;
use super::{Builder, xform};
use crate::ErrorKind;

impl Builder {
    pub(super) fn add_instances(
        &mut self,
        parent: usize,
        prim: &Prim<'_>,
        depth: usize,
    ) -> Result<(), ErrorKind> {
        let prototypes = prim.targets("prototypes");
        let choices = prim.indices("protoIndices", prototypes.len())?;
        let orientations = match prim.value("orientationsf") {
            Some(_) => "orientationsf",
            None => "orientations",
        };
        let names = ["positions", orientations, "scales"];
        let lists = |time| names.map(|name| prim.numbers_at(name, time));
        let rest = lists(None);
        if rest[0].len() != choices.len() * 3 {
            return Err(prim.malformed("its positions and protoIndices differ in number"));
        }
        prim.warn_if_animated(&["protoIndices", "invisibleIds"]);
        if prim.has_property_under("primvars:") {
            prim.unsupported("the primvars of its instances are dropped");
        }
        let mut times = key_times(prim, names, false)?;
        self.count_keys(times.len().saturating_mul(choices.len()))?;
        let mut frames: Vec<_> = times.iter().map(|&time| lists(Some(time))).collect();
        if frames.iter().any(|frame| frame[0].len() != rest[0].len()) {
            prim.unsupported("its instances come and go, so only its first frame is kept");
            (times, frames) = Default::default();
        }
        let ids = prim.numbers("ids");
        let hidden = BTreeSet::from_iter(prim.numbers("invisibleIds").iter().map(|&id| id as i64));
        let mut copyable: BTreeMap<u32, Range<usize>> = BTreeMap::new();
        for (index, &choice) in choices.iter().enumerate() {
            if hidden.contains(&ids.get(index).map_or(index as i64, |&id| id as i64)) {
                continue;
            }
            let prototype = &prototypes[choice as usize];
            let node = self.add_node(format!("{}_{index}", prototype.name()), Some(parent))?;
            self.scene.nodes[node].transform = xform::from_lists(&rest, index);
            self.animate(node, &times, &xform::poses(&frames, index))?;
            if let Some(nodes) = copyable.get(&choice) {
                self.copy_nodes(nodes.clone(), node)?;
                continue;
            }
            let before = self.moving_parts();
            self.visit(prototype, Some(node), depth + 1)?;
            if before == self.moving_parts() {
                copyable.insert(choice, node + 1..self.scene.nodes.len());
            }
        }
        Ok(())
    }

    /// How many tracks and skins there are. A subtree that adds any cannot be copied.
    fn moving_parts(&self) -> [usize; 3] {
        let skins = &self.scene.skins;
        [self.tracks.len(), skins.len(), self.unbound.len()]
    }

    /// Repeats a subtree whose root comes first, which is far quicker than reading it again.
    fn copy_nodes(&mut self, nodes: Range<usize>, parent: usize) -> Result<(), ErrorKind> {
        let shift = self.scene.nodes.len() - nodes.start;
        for source in nodes.clone() {
            let copy = self.add_node(String::new(), (source == nodes.start).then_some(parent))?;
            self.scene.nodes[copy] = self.scene.nodes[source].clone();
            for child in &mut self.scene.nodes[copy].children {
                *child += shift;
            }
        }
        Ok(())
    }
}
