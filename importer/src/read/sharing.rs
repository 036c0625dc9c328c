//! Finds the vertex that a corner can share, in formats that index each stream apart.

const NONE: u32 = u32::MAX;
/// How many vertices at one position a corner is compared with. It keeps a large fan linear.
const MAX_COMPARED: usize = 32;

/// The vertices of one primitive, by their position's index.
pub(super) struct VertexSharing {
    /// The newest vertex at each position.
    latest: Vec<u32>,
    /// For each vertex, the one before it at the same position.
    earlier: Vec<u32>,
}

impl VertexSharing {
    pub(super) fn new(positions: usize) -> Self {
        Self {
            latest: vec![NONE; positions],
            earlier: Vec::new(),
        }
    }

    #[inline]
    pub(super) fn find(&self, position: u32, is_same: impl Fn(u32) -> bool) -> Option<u32> {
        let known = |vertex: u32| (vertex != NONE).then_some(vertex);
        let newest = known(self.latest[position as usize]);
        std::iter::successors(newest, |&vertex| known(self.earlier[vertex as usize]))
            .take(MAX_COMPARED)
            .find(|&vertex| is_same(vertex))
    }

    /// Numbers a new vertex.
    #[inline]
    pub(super) fn add(&mut self, position: u32) -> u32 {
        let vertex = self.earlier.len() as u32;
        let newest = &mut self.latest[position as usize];
        self.earlier.push(std::mem::replace(newest, vertex));
        vertex
    }

    /// Starts the next primitive. Only the `used` positions are reset, as a mesh may have many parts.
    pub(super) fn clear(&mut self, used: impl Iterator<Item = u32>) {
        used.for_each(|position| self.latest[position as usize] = NONE);
        self.earlier = Vec::new();
    }
}
