//! The hierarchy of a document's nodes.

use serde_json::Value;

use super::document::{index, list};

pub(super) struct Tree {
    pub parents: Vec<Option<usize>>,
    /// Each node comes after its parent. Those of a cycle are left out, and have no parent.
    pub order: Vec<usize>,
}

impl Tree {
    pub fn of(json: &Value) -> Self {
        let nodes = list(&json["nodes"]);
        let children = |node: usize| {
            let listed = list(&nodes[node]["children"]).iter().filter_map(index);
            listed.filter(|it| *it < nodes.len())
        };
        let mut is_waiting = vec![false; nodes.len()];
        for child in (0..nodes.len()).flat_map(children) {
            is_waiting[child] = true;
        }
        let mut order = Vec::from_iter((0..nodes.len()).filter(|it| !is_waiting[*it]));
        let mut parents = vec![None; nodes.len()];
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for child in children(node) {
                if std::mem::take(&mut is_waiting[child]) {
                    parents[child] = Some(node);
                    order.push(child);
                }
            }
            next += 1;
        }
        Self { parents, order }
    }

    /// From the parent of `node` up to its root.
    pub fn ancestors(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.parents[node], |it| self.parents[*it])
    }

    /// For each node, whether one below it `is_marked`.
    pub fn above(&self, is_marked: &[bool]) -> Vec<bool> {
        let mut is_above = vec![false; self.parents.len()];
        for &node in self.order.iter().rev() {
            if let Some(parent) = self.parents[node] {
                is_above[parent] |= is_above[node] || is_marked[node];
            }
        }
        is_above
    }
}
