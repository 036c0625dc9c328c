//! Patches: a pack whose `plan` says how its `data` and a base pack make a new one.

#[cfg(feature = "write")]
mod apply;
#[cfg(feature = "write")]
mod make;
#[cfg(feature = "write")]
mod matcher;

use std::ops::Bound;

use crate::entry::{Delta, Stored};
use crate::error::Fault;
use crate::pack::{Contents, Entries, Patched, merged};
use crate::v3::header::PATCH;
use crate::v3::plan::{Change, Plan};
use crate::{AssetPath, Entry, Error, Message, Pack};
#[cfg(feature = "write")]
pub use {
    apply::apply,
    make::{PatchSummary, patch},
};

const PLAN: &str = "plan";
const DATA: &str = "data";
const MAX_PLAN_LEN: u64 = 1 << 26;

impl Pack {
    /// Whether it is a patch, whose two entries mean nothing without its base.
    pub fn is_patch(&self) -> bool {
        (self.index()).is_some_and(|index| index.header.required & PATCH != 0)
    }

    /// The files of the pack that this patch leads to, read from it and its base with nothing written.
    /// The base is sought among `packs`, which may be patched themselves, and its place there is given too.
    pub fn over(&self, packs: &[Pack]) -> Result<(usize, Pack), Error> {
        let (plan, data) = self.read_patch()?;
        let Some(at) = packs
            .iter()
            .rposition(|it| it.root_hash() == Some(plan.base_root))
        else {
            let others = packs.iter().map(|pack| match pack.root_hash() {
                Some(hash) => format!("{} has {hash}", pack.name()),
                None => format!("{} is of version 2", pack.name()),
            });
            let mut others = Vec::from_iter(others).join(", ");
            if packs.iter().any(|it| it.root_hash() == Some(plan.new_root)) {
                others += ", and so is up to date already";
            } else if packs.is_empty() {
                others += "no pack is mounted below it";
            }
            let (base_name, base_root) = (plan.base_name, plan.base_root);
            return Err(Error::WrongBase {
                file: self.name().into(),
                cause: format!(
                    "this patch is for {base_name} with root hash {base_root}, but {others}"
                ),
            });
        };
        let base = packs[at].clone();
        if matches!(base.0.contents, Contents::Split(..)) {
            let cause = Message::new(
                "a patch cannot be mounted over a split pack",
                "apply one to each of its files",
            );
            return Err(Error::refused(self.name(), cause));
        }
        let name = format!("{} over {}", self.name(), base.name());
        let contents = Contents::Patched(Patched { base, plan, data });
        Ok((at, Pack::new(name, self.0.source.clone(), contents, None)))
    }

    pub(crate) fn read_patch(&self) -> Result<(Plan, Entry), Error> {
        if !self.is_patch() {
            let cause = Message::new(
                "this is a pack and not a patch",
                "give the pack first, then a file made by `rpak patch`",
            );
            return Err(Error::refused(self.name(), cause));
        }
        let entry = |name: &str, most: u64| {
            let path = AssetPath::stored(name.as_bytes()).map_err(|fault| self.error(fault))?;
            let found = self.entry(&path)?.filter(|entry| entry.size() <= most);
            found.ok_or_else(|| {
                self.error(Fault::corrupt("its plan or its data is absent or too long"))
            })
        };
        let plan = Plan::read(&entry(PLAN, MAX_PLAN_LEN)?.read()?);
        let plan = plan.map_err(|fault| self.error(fault))?;
        Ok((plan, entry(DATA, u64::MAX)?))
    }
}

impl Patched {
    pub fn entry(&self, path: &AssetPath) -> Result<Option<Entry>, Error> {
        let old = |source: &AssetPath| {
            let absent = Fault::Corrupt(format!("the base has no {source:?}"));
            (self.base.entry(source)?).ok_or_else(|| self.data.pack.error(absent))
        };
        Ok(match self.plan.changes.get(path) {
            None => self.base.entry(path)?,
            Some(Change::Removed) => None,
            Some(Change::Copied(source)) => Some(Entry {
                path: path.clone(),
                ..old(source)?
            }),
            Some(Change::Made(source, runs)) => {
                let delta = Delta {
                    old: source.as_ref().map(old).transpose()?,
                    data: self.data.clone(),
                    runs: runs.clone(),
                };
                let stored = Stored::Delta(delta.into());
                Some(Entry::new(&self.data.pack, path.clone(), stored))
            }
        })
    }

    pub fn entries_from(&self, from: &str) -> Entries<'_> {
        let changes = &self.plan.changes;
        let is_changed = |entry: &Entry| changes.contains_key(entry.path());
        let kept =
            (self.base.entries_from(from)).filter(move |it| !it.as_ref().is_ok_and(is_changed));
        let changed = changes.range::<str, _>((Bound::Included(from), Bound::Unbounded));
        let changed = changed.filter_map(|(path, _)| self.entry(path).transpose());
        merged([Box::new(kept) as Entries, Box::new(changed)])
    }
}
