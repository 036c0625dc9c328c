//! Finds the vertices that hold the same values.

use std::hash::{BuildHasher, Hasher};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rayon::prelude::*;

use crate::scene::Primitive;

/// Vertices are dealt by hash to this many tables, which stay small and fill in parallel.
const SHARDS: u8 = 8;
const BATCH: usize = 1 << 14;

/// The values that tell vertices apart.
pub(super) struct Streams<'a> {
    count: usize,
    /// Each stream, with the numbers that a vertex has in it.
    floats: Vec<(&'a [f32], usize)>,
    joints: Vec<&'a [[u16; 4]]>,
}

impl<'a> Streams<'a> {
    pub(super) fn positions(positions: &'a [[f32; 3]]) -> Self {
        Self {
            count: positions.len(),
            floats: vec![(positions.as_flattened(), 3)],
            joints: Vec::new(),
        }
    }

    pub(super) fn all(p: &'a Primitive) -> Self {
        let mut streams = Self::positions(&p.positions);
        streams.add(&p.normals);
        streams.add(&p.tangents);
        p.uv_sets.iter().for_each(|set| streams.add(set));
        p.color_sets.iter().for_each(|set| streams.add(set));
        for set in &p.influences {
            streams.add(&set.weights);
            streams.joints.push(&set.joints);
        }
        for target in &p.morph_targets {
            streams.add(&target.positions);
            streams.add(&target.normals);
            streams.add(&target.tangents);
        }
        let custom = p.attributes.iter().map(|a| (a.values.as_slice(), a.width));
        streams.floats.extend(custom);
        streams
    }

    fn add<const N: usize>(&mut self, stream: &'a [[f32; N]]) {
        if !stream.is_empty() {
            self.floats.push((stream.as_flattened(), N));
        }
    }

    /// For each vertex, the first that equals it.
    pub(super) fn firsts(&self) -> Vec<u32> {
        // A slot holds its vertex's hash, until the vertex's shard puts the answer there.
        let (slots, shards): (Vec<AtomicU32>, Vec<u8>) = (0..self.count)
            .into_par_iter()
            .with_min_len(BATCH)
            .map(|vertex| {
                let hash = self.hash(vertex);
                (AtomicU32::new(hash as u32), (hash >> 32) as u8 % SHARDS)
            })
            .unzip();
        let spread = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let fill = |shard| {
            let mut table = HashTable::<(u32, u32)>::with_capacity(self.count / 48);
            for vertex in memchr::memchr_iter(shard, &shards) {
                let hash = slots[vertex].load(Relaxed);
                let same =
                    |known: &(u32, u32)| known.0 == hash && self.same(known.1 as usize, vertex);
                let first = match table.entry(spread(hash), same, |known| spread(known.0)) {
                    Entry::Occupied(known) => known.get().1,
                    Entry::Vacant(free) => free.insert((hash, vertex as u32)).get().1,
                };
                slots[vertex].store(first, Relaxed);
            }
        };
        if self.count > BATCH {
            (0..SHARDS).into_par_iter().for_each(fill)
        } else {
            (0..SHARDS).for_each(fill)
        }
        slots.into_iter().map(AtomicU32::into_inner).collect()
    }

    fn hash(&self, vertex: usize) -> u64 {
        let mut hasher = foldhash::quality::FixedState::default().build_hasher();
        for &(values, width) in &self.floats {
            let row = &values[vertex * width..][..width];
            row.iter().for_each(|&x| hasher.write_u32(bits(x)));
        }
        for &joint in self.joints.iter().flat_map(|joints| &joints[vertex]) {
            hasher.write_u16(joint);
        }
        hasher.finish()
    }

    fn same(&self, a: usize, b: usize) -> bool {
        self.floats.iter().all(|&(values, width)| {
            let row = |vertex: usize| values[vertex * width..][..width].iter();
            row(a).zip(row(b)).all(|(&x, &y)| bits(x) == bits(y))
        }) && self.joints.iter().all(|joints| joints[a] == joints[b])
    }
}

/// Adding zero turns -0 into 0.
fn bits(value: f32) -> u32 {
    (value + 0.0).to_bits()
}
