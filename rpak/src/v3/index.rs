//! The index: a tree of pages, each checked against its parent when it is first touched.

use std::sync::OnceLock;

use super::cipher::Cipher;
use super::header::{ENCRYPTED, Header};
use super::page::{Block, File, Page, Records};
use super::sections::{self, Sections};
use super::trailer;
use crate::error::{Fault, require};
use crate::{ContentHash, PublicKey, Source};

pub(crate) struct Index {
    pub header: Header,
    pub root_hash: ContentHash,
    /// The pack without its trailer, so that no record can point outside the root hash's reach.
    pub source: Source,
    pub cipher: Option<Cipher>,
    pub sections: Sections,
    top: Node,
}

/// A checked page. Its children are kept once read, and found again without a lock.
struct Node {
    page: Page,
    children: Box<[OnceLock<Box<Node>>]>,
}

impl Node {
    fn read(source: &Source, cipher: Option<&Cipher>, block: &Block) -> Result<Self, Fault> {
        let page = Page::read(&source.unmapped(), cipher, block)?;
        let children = match &page.records {
            Records::Branch(blocks) => blocks.iter().map(|_| OnceLock::new()).collect(),
            Records::Leaf(_) => Box::default(),
        };
        Ok(Self { page, children })
    }
}

/// A record of a leaf: its key, and a file or `None` for an empty folder.
pub(crate) type Record<'a> = (&'a [u8], Option<&'a File>);

impl Index {
    /// With any `trusted` key, nothing past the header is read before the signature holds.
    pub fn open(pack: &Source, ciphers: &[Cipher], trusted: &[PublicKey]) -> Result<Self, Fault> {
        let (header, root_hash) = Header::read(&pack.unmapped())?;
        if !trusted.is_empty() {
            trailer::require_signer(&trailer::read(pack, &header)?, root_hash, trusted)?;
        }
        let cipher = (header.required & ENCRYPTED != 0).then(|| {
            let found = ciphers.iter().copied().find(|it| it.id == header.secret_id);
            found.ok_or(Fault::Encrypted(match ciphers {
                [] => "no secret was given",
                _ => "the secret that was given is the wrong key",
            }))
        });
        let cipher = cipher.transpose()?;
        let source = pack
            .range(0, header.length)
            .ok_or_else(|| Fault::corrupt("the file is cut short"))?;
        let top = Node::read(&source, cipher.as_ref(), &header.top_page)?;
        require(
            header.sections.len <= sections::MAX_LEN,
            "the section table is too long",
        )?;
        let table = (header.sections).open(&source, cipher.as_ref(), "the section table")?;
        let sections = Sections::read(&table)?;
        Ok(Self {
            cipher,
            sections,
            header,
            root_hash,
            source,
            top,
        })
    }

    /// The leaf that would hold `key`, and the first key of the leaf after it.
    fn leaf(&self, key: &[u8]) -> Result<(&Page, Option<&[u8]>), Fault> {
        let (mut node, mut limit) = (&self.top, None);
        while let Records::Branch(blocks) = &node.page.records {
            let keys = &node.page.keys;
            let at = keys
                .search(key)
                .unwrap_or_else(|after| after.saturating_sub(1));
            let (Some(block), Some(slot)) = (blocks.get(at), node.children.get(at)) else {
                return Err(Fault::corrupt("a branch of the index is empty"));
            };
            limit = keys.get(at + 1).or(limit);
            node = match slot.get() {
                Some(child) => child,
                None => {
                    let child = Node::read(&self.source, self.cipher.as_ref(), block)?;
                    let fits = child.page.height + 1 == node.page.height
                        && child.page.keys.get(0) == keys.get(at)
                        && limit.is_none_or(|limit| child.page.keys.last() < Some(limit));
                    require(fits, "the index is out of order")?;
                    slot.get_or_init(|| Box::new(child))
                }
            };
        }
        Ok((&node.page, limit))
    }

    pub fn find(&self, key: &[u8]) -> Result<Option<&File>, Fault> {
        let (leaf, _) = self.leaf(key)?;
        let at = leaf.keys.search(key).ok();
        Ok(at.and_then(|at| record(leaf, at)?.1))
    }

    /// The records whose keys are not below `key`, in order. It ends after an error.
    pub fn records_from<'a>(
        &'a self,
        key: &[u8],
    ) -> impl Iterator<Item = Result<Record<'a>, Fault>> + use<'a> {
        let start = |key: &[u8]| {
            let (leaf, next) = self.leaf(key)?;
            let at = leaf.keys.search(key).unwrap_or_else(|after| after);
            Ok((leaf, at, next))
        };
        let mut cursor = Some(start(key));
        std::iter::from_fn(move || {
            loop {
                let (leaf, at, next) = match cursor.take()? {
                    Ok(place) => place,
                    Err(fault) => return Some(Err(fault)),
                };
                if let Some(record) = record(leaf, at) {
                    cursor = Some(Ok((leaf, at + 1, next)));
                    return Some(Ok(record));
                }
                cursor = next.map(|key| self.leaf(key).map(|(leaf, next)| (leaf, 0, next)));
            }
        })
    }

    /// The folders that were packed with nothing in them.
    #[cfg(feature = "write")]
    pub fn empty_folders(&self) -> Result<Vec<crate::AssetPath>, Fault> {
        let folders = self.records_from(b"").filter_map(|record| match record {
            Ok((_, Some(_))) => None,
            Ok(([path @ .., b'/'], None)) => Some(crate::AssetPath::stored(path)),
            Ok((key, None)) => Some(Err(crate::path::not_inside(key))),
            Err(fault) => Some(Err(fault)),
        });
        folders.collect()
    }

    /// The pages that have been read: all of them, after a walk over every record.
    #[cfg(feature = "write")]
    pub fn pages_read(&self) -> Vec<Block> {
        let (mut pages, mut nodes) = (vec![self.header.top_page], vec![&self.top]);
        while let Some(node) = nodes.pop() {
            if let Records::Branch(blocks) = &node.page.records {
                pages.extend(blocks);
                let children = node.children.iter().filter_map(OnceLock::get);
                nodes.extend(children.map(Box::as_ref));
            }
        }
        pages
    }
}

fn record(leaf: &Page, at: usize) -> Option<Record<'_>> {
    match &leaf.records {
        Records::Leaf(contents) => Some((leaf.keys.get(at)?, contents.get(at)?.as_ref())),
        Records::Branch(_) => None,
    }
}
