//! The section table: what a pack says about other packs.

use super::header::{DELETIONS, LATER_FEATURES, PARTS};
use crate::error::{Fault, require};
use crate::wire::Fields;
use crate::{AssetPath, ContentHash};

/// The tag of the load order. A reader can do without it, so it has no feature bit.
const LOAD_ORDER: u32 = 256;

pub(crate) const MAX_LEN: u64 = 1 << 24;

#[derive(Clone, Default)]
pub(crate) struct Sections {
    /// Files and folders that it takes away from the packs below it, in path order.
    pub deleted: Vec<AssetPath>,
    pub parts: Vec<PartLink>,
    /// The files that come first, in the order in which a game asks for them.
    pub load_order: Vec<AssetPath>,
    /// The bits of those of [`LATER_FEATURES`] that the pack uses.
    pub later_features: u32,
}

/// Another file of a split pack.
#[derive(Clone)]
pub(crate) struct PartLink {
    pub name: String,
    pub optional: bool,
    pub root_hash: ContentHash,
}

/// A part's name goes into a file's, so it can name no other folder.
pub(crate) fn is_part_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    (1..=64).contains(&name.len()) && name.bytes().all(is_plain)
}

impl Sections {
    pub fn read(table: &[u8]) -> Result<Self, Fault> {
        let (mut table, mut sections) = (Fields(table), Self::default());
        while !table.0.is_empty() {
            let (tag, len) = (table.u32()?, table.u32()?);
            let mut fields = Fields(table.take(len.into())?);
            if LATER_FEATURES.contains(&tag) {
                sections.later_features |= tag;
            }
            while !fields.0.is_empty() {
                match tag {
                    DELETIONS => sections.deleted.push(AssetPath::stored(fields.bytes()?)?),
                    LOAD_ORDER => sections
                        .load_order
                        .push(AssetPath::stored(fields.bytes()?)?),
                    PARTS => sections.parts.push(PartLink {
                        name: String::from_utf8_lossy(fields.bytes()?).into(),
                        optional: fields.u8()? != 0,
                        root_hash: fields.hash()?,
                    }),
                    _ => break,
                }
            }
        }
        let named = sections.parts.iter().all(|part| is_part_name(&part.name));
        let sound = named && sections.parts.len() <= 1000 && sections.deleted.is_sorted();
        require(sound, "the section table is impossible").map(|()| sections)
    }

    /// Gives each file's place in the layout: that in the load order, or else one after all those.
    #[cfg(feature = "write")]
    pub fn ranks(&self) -> impl Fn(&AssetPath) -> usize {
        let places = self.load_order.iter().zip(0..self.load_order.len()).rev();
        let ranks = std::collections::HashMap::<_, _>::from_iter(places);
        move |path| ranks.get(path).copied().unwrap_or(usize::MAX)
    }

    /// The table, and the required feature bits that go with it. Each is also its section's tag.
    #[cfg(feature = "write")]
    pub fn encode(&self) -> (Vec<u8>, u32) {
        use crate::wire::put_bytes;

        let [deleted, load_order] = [&self.deleted, &self.load_order].map(|paths| {
            let mut bytes = Vec::new();
            for path in paths {
                put_bytes(&mut bytes, path.as_str().as_bytes());
            }
            bytes
        });
        let mut parts = Vec::new();
        for part in &self.parts {
            put_bytes(&mut parts, part.name.as_bytes());
            parts.push(part.optional.into());
            parts.extend(part.root_hash.0);
        }
        let mut sections = vec![(DELETIONS, deleted), (PARTS, parts)];
        sections.extend(LATER_FEATURES.map(|tag| (tag, Vec::new())));
        sections.push((LOAD_ORDER, load_order));
        let (mut table, mut bits) = (Vec::new(), 0);
        for (tag, bytes) in sections {
            if !bytes.is_empty() || self.later_features & tag != 0 {
                table.extend(tag.to_le_bytes());
                table.extend((bytes.len() as u32).to_le_bytes());
                table.extend(bytes);
                bits |= tag & !LOAD_ORDER;
            }
        }
        (table, bits)
    }
}
