//! The hashes of the files in the mounted packs. They are remembered from one change of packs to the
//! next, because a file of a version 2 pack, or one that a patch makes, must be read to be hashed.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::Arc;

use rpak_archive::{AssetPath, ContentHash, Pack};

use crate::Error;
use crate::mount::Mount;

/// The hash of each file that the packs serve, and `None` for each that they delete.
pub(crate) type Served = BTreeMap<AssetPath, Option<ContentHash>>;

/// One item for each pack, the lowest first.
#[derive(Default)]
pub(crate) struct Hashes(Vec<Arc<PackHashes>>);

struct PackHashes {
    /// The root hashes of the pack and of its parts that are present. Version 2 has none.
    roots: Option<Vec<ContentHash>>,
    deletions: Vec<AssetPath>,
    files: Vec<(AssetPath, ContentHash)>,
}

impl Hashes {
    /// Reads only the packs that `known` does not have.
    pub fn read(mounts: &[Mount], known: &Self) -> Result<Self, Error> {
        let packs = mounts.iter().rev().filter_map(Mount::pack);
        packs
            .map(|pack| known.of(pack))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    fn of(&self, pack: &Pack) -> Result<Arc<PackHashes>, Error> {
        let whole = std::iter::once(pack).chain(pack.parts());
        let roots: Option<Vec<_>> = whole.map(Pack::root_hash).collect();
        if roots.is_some()
            && let Some(known) = self.0.iter().find(|it| it.roots == roots)
        {
            return Ok(known.clone());
        }
        let mut files = Vec::new();
        for entry in pack.entries() {
            let entry = entry?;
            files.push((entry.path().clone(), entry.hash()?));
        }
        Ok(Arc::new(PackHashes {
            roots,
            deletions: pack.deletions().to_vec(),
            files,
        }))
    }

    pub fn served(&self) -> Served {
        let mut served = Served::new();
        for pack in &self.0 {
            for path in &pack.deletions {
                // `0` is the byte after `/`.
                let (start, end) = (format!("{path}/"), format!("{path}0"));
                let below =
                    served.range_mut::<str, _>((Bound::Included(&*start), Bound::Excluded(&*end)));
                below.for_each(|(_, hash)| *hash = None);
                served.insert(path.clone(), None);
            }
            for (path, hash) in &pack.files {
                served.insert(path.clone(), Some(*hash));
            }
        }
        served
    }
}

#[cfg(test)]
mod tests {
    use rpak_archive::PackWriter;

    use super::*;

    #[test]
    fn only_a_pack_that_changed_is_read_again() {
        let folder = tempfile::tempdir().unwrap();
        let path = AssetPath::new("a.txt").unwrap();
        let mount = |name: &str, content: &[u8]| {
            let (mut writer, file) = (PackWriter::new(), folder.path().join(name));
            writer.add_bytes(path.clone(), content.to_vec());
            writer.write(&file).unwrap();
            Mount::Pack(Pack::open(&file).unwrap())
        };
        let old = Hashes::read(&[mount("old.rpak", b"base")], &Hashes::default()).unwrap();
        let new = Hashes::read(
            &[mount("mod.rpak", b"mod"), mount("new.rpak", b"base")],
            &old,
        )
        .unwrap();
        assert!(Arc::ptr_eq(&old.0[0], &new.0[0]));
        assert_eq!(new.served()[&path], Some(ContentHash::of(b"mod")));
    }
}
