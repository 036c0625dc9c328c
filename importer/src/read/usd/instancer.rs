//! A `PointInstancer`, as a node for each instance.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::motion::key_times;
use super::stage::Prim;
use super::{Builder, xform};
use crate::ErrorKind;
use crate::warning::WarningKind;

impl Builder<'_> {
    pub(super) fn add_instances(
        &mut self,
        parent: usize,
        prim: &Prim<'_>,
        depth: usize,
    ) -> Result<(), ErrorKind> {
        let prototypes = prim.targets("prototypes");
        let choices = prim.indices("protoIndices", prototypes.len())?;
        let precise = prim.value("orientationsf").is_some();
        let names = [
            "positions",
            if precise {
                "orientationsf"
            } else {
                "orientations"
            },
            "scales",
        ];
        let lists = |time| names.map(|name| prim.numbers_at(name, time));
        let rest = lists(None);
        if rest[0].len() != choices.len() * 3 {
            return Err(prim.malformed("its positions and protoIndices differ in number"));
        }
        self.warn_if_animated(prim, &["protoIndices", "invisibleIds"]);
        if prim
            .properties()
            .iter()
            .any(|name| name.starts_with("primvars:"))
        {
            self.warn(
                WarningKind::UnsupportedFeature,
                prim,
                "the primvars of its instances are dropped",
            );
        }
        let mut times = key_times(prim, names, false)?;
        self.count_keys(times.len().saturating_mul(choices.len()))?;
        let mut frames: Vec<_> = times.iter().map(|&time| lists(Some(time))).collect();
        if frames.iter().any(|frame| frame[0].len() != rest[0].len()) {
            self.warn(
                WarningKind::UnsupportedFeature,
                prim,
                "its instances come and go, so only its first frame is kept",
            );
            (times, frames) = Default::default();
        }
        let ids = prim.numbers("ids");
        let hidden: BTreeSet<_> = prim
            .numbers("invisibleIds")
            .iter()
            .map(|&id| id as i64)
            .collect();
        let mut copyable: BTreeMap<u32, Range<usize>> = BTreeMap::new();
        for (index, &choice) in choices.iter().enumerate() {
            if hidden.contains(&ids.get(index).map_or(index as i64, |&id| id as i64)) {
                continue;
            }
            let prototype = &prototypes[choice as usize];
            let node = self.add_node(format!("{}_{index}", prototype.name()), Some(parent))?;
            self.scene.nodes[node].transform = xform::from_lists(&rest, index);
            let poses: Vec<_> = frames
                .iter()
                .map(|frame| xform::from_lists(frame, index))
                .collect();
            self.animate(node, &times, &poses)?;
            if let Some(nodes) = copyable.get(&choice) {
                self.copy_nodes(nodes.clone(), node)?;
                continue;
            }
            let moving = |this: &Self| {
                (
                    this.tracks.len(),
                    this.scene.skins.len(),
                    this.unbound.len(),
                )
            };
            let before = moving(self);
            self.visit(prototype, Some(node), depth + 1)?;
            if before == moving(self) {
                copyable.insert(choice, node + 1..self.scene.nodes.len());
            }
        }
        Ok(())
    }

    /// Repeats a subtree whose root comes first, which is far quicker than reading it again.
    fn copy_nodes(&mut self, nodes: Range<usize>, parent: usize) -> Result<(), ErrorKind> {
        let shift = self.scene.nodes.len() - nodes.start;
        for source in nodes.clone() {
            let copy = self.add_node(String::new(), (source == nodes.start).then_some(parent))?;
            self.scene.nodes[copy] = self.scene.nodes[source].clone();
            self.scene.nodes[copy]
                .children
                .iter_mut()
                .for_each(|child| *child += shift);
        }
        Ok(())
    }
}
