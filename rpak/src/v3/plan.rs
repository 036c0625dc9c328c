//! A patch's plan, as `docs/format.md` specifies it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::error::{Fault, require};
use crate::limits::require_limits;
use crate::v3::sections::Sections;
use crate::wire::Fields;
use crate::{AssetPath, ContentHash};

const REMOVED: u8 = 0;
const COPIED: u8 = 1;
const MADE: u8 = 2;
/// As `COPIED`, and it stands for the removal of its source.
const MOVED: u8 = 3;

/// Bytes of a new file that come from one place.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    /// Where it is in the new file.
    pub start: u64,
    pub len: u64,
    /// The file that `offset` is in. In a patch, 0 is the data and 1 is the old file.
    pub source: u8,
    pub offset: u64,
}

impl Run {
    pub fn is_old(&self) -> bool {
        self.source == 1
    }
}

#[cfg_attr(not(feature = "write"), expect(dead_code, reason = "for `apply`"))]
pub(crate) struct Plan {
    pub base_root: ContentHash,
    pub base_name: String,
    pub new_root: ContentHash,
    pub level: u8,
    /// Whether the base stores the files that did not change as the new pack does.
    pub reuses_frames: bool,
    pub trailer: Vec<u8>,
    pub sections: Sections,
    pub empty_folders: Vec<AssetPath>,
    pub changes: BTreeMap<AssetPath, Change>,
}

#[derive(Clone)]
pub(crate) enum Change {
    Removed,
    /// It has the content of this file of the base.
    Copied(AssetPath),
    /// It is put together from the data and this file of the base.
    Made(Option<AssetPath>, Arc<[Run]>),
}

impl Plan {
    pub fn read(bytes: &[u8]) -> Result<Self, Fault> {
        let mut fields = Fields(bytes);
        let mut plan = Self {
            base_root: fields.hash()?,
            base_name: String::from_utf8_lossy(fields.bytes()?).into(),
            new_root: fields.hash()?,
            level: fields.u8()?,
            reuses_frames: fields.u8()? != 0,
            trailer: fields.bytes()?.into(),
            sections: Sections::read(fields.bytes()?)?,
            empty_folders: (0..fields.varint()?)
                .map(|_| AssetPath::stored(fields.bytes()?))
                .collect::<Result<_, _>>()?,
            changes: BTreeMap::new(),
        };
        while !fields.0.is_empty() {
            let (kind, path) = (fields.u8()?, AssetPath::stored(fields.bytes()?)?);
            let change = match kind {
                REMOVED => Change::Removed,
                COPIED | MOVED => {
                    Change::Copied(AssetPath::stored(&read_source(&mut fields, &path)?)?)
                }
                MADE => read_made(&mut fields, &path)?,
                _ => {
                    return Err(Fault::Unsupported(format!(
                        "its plan has a change of kind {kind}"
                    )));
                }
            };
            if let (MOVED, Change::Copied(source)) = (kind, &change) {
                plan.changes.insert(source.clone(), Change::Removed);
            }
            plan.changes.insert(path, change);
        }
        Ok(plan)
    }

    #[cfg(feature = "write")]
    pub fn encode(&self) -> Vec<u8> {
        use crate::wire::{put_bytes, put_varint};

        let put_path =
            |out: &mut Vec<u8>, path: &AssetPath| put_bytes(out, path.as_str().as_bytes());
        let out = &mut self.base_root.0.to_vec();
        put_bytes(out, self.base_name.as_bytes());
        out.extend(self.new_root.0);
        out.extend([self.level, self.reuses_frames.into()]);
        put_bytes(out, &self.trailer);
        put_bytes(out, &self.sections.encode().0);
        put_varint(out, self.empty_folders.len() as u64);
        self.empty_folders
            .iter()
            .for_each(|path| put_path(out, path));
        let moved = self.changes.values().filter_map(|change| match change {
            Change::Copied(source) if matches!(self.changes.get(source), Some(Change::Removed)) => {
                Some(source)
            }
            _ => None,
        });
        let moved = std::collections::BTreeSet::from_iter(moved);
        for (path, change) in self.changes.iter().filter(|it| !moved.contains(it.0)) {
            // The same few bytes for every file of a folder that was renamed.
            let put_source = |out: &mut Vec<u8>, source: &str| {
                let (path, source) = (path.as_str().as_bytes(), source.as_bytes());
                let ends = path.iter().rev().zip(source.iter().rev());
                let shared = ends.take_while(|(a, b)| a == b).count();
                put_varint(out, (path.len() - shared) as u64);
                put_bytes(out, &source[..source.len() - shared]);
            };
            out.push(match change {
                Change::Removed => REMOVED,
                Change::Copied(source) if moved.contains(source) => MOVED,
                Change::Copied(_) => COPIED,
                Change::Made(..) => MADE,
            });
            put_path(out, path);
            match change {
                Change::Removed => {}
                Change::Copied(source) => put_source(out, source.as_str()),
                Change::Made(source, runs) => {
                    put_source(out, source.as_ref().map_or("", AssetPath::as_str));
                    put_varint(out, runs.len() as u64);
                    for run in runs.iter() {
                        put_varint(out, run.len << 1 | u64::from(run.source));
                        put_varint(out, run.offset);
                    }
                }
            }
        }
        std::mem::take(out)
    }
}

/// `path` with another start.
fn read_source(fields: &mut Fields, path: &AssetPath) -> Result<Vec<u8>, Fault> {
    let mut end = Fields(path.as_str().as_bytes());
    end.take(fields.varint()?)?;
    Ok([fields.bytes()?, end.0].concat())
}

fn read_made(fields: &mut Fields, path: &AssetPath) -> Result<Change, Fault> {
    let source = Some(read_source(fields, path)?).filter(|name| !name.is_empty());
    let (mut runs, mut start) = (Vec::new(), 0);
    for _ in 0..fields.varint()? {
        let (word, offset) = (fields.varint()?, fields.varint()?);
        let (len, is_old) = (word >> 1, word & 1 == 1);
        let sound = len > 0 && (source.is_some() || !is_old);
        require(sound, "its plan has an impossible run")?;
        runs.push(Run {
            start,
            len,
            source: is_old.into(),
            offset,
        });
        start += len;
        require_limits(0, start)?;
    }
    Ok(Change::Made(
        source.as_deref().map(AssetPath::stored).transpose()?,
        runs.into(),
    ))
}
