//! The steps by which readers add to their scene.

use crate::scene::{Mesh, Node, Primitive, Scene};

/// Adds `item` to the end of `list`, and returns its index.
pub(super) fn append<T>(list: &mut Vec<T>, item: T) -> usize {
    list.push(item);
    list.len() - 1
}

/// Adds an empty node, and returns its index.
pub(super) fn add_node(nodes: &mut Vec<Node>, name: String, parent: Option<usize>) -> usize {
    let index = nodes.len();
    nodes.push(Node {
        name,
        ..Node::default()
    });
    if let Some(parent) = parent {
        nodes[parent].children.push(index);
    }
    index
}

/// Adds a mesh, and a root node of the same name that shows it.
pub(super) fn add_object(scene: &mut Scene, name: String, primitives: Vec<Primitive>) {
    let node = add_node(&mut scene.nodes, name.clone(), None);
    scene.nodes[node].mesh = Some(scene.meshes.len());
    scene.meshes.push(Mesh {
        name,
        primitives,
        ..Mesh::default()
    });
}
