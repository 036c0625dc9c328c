//! What differs between the contents of two packs.

use rpak_archive::{AssetPath, Entry, Pack};

use crate::Error;

/// How a file differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// It is only in the new pack.
    Added,
    /// It is only in the old pack.
    Removed,
    /// It has other content.
    Changed,
}

/// A file that differs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Its path.
    pub path: AssetPath,
    /// How it differs.
    pub change: Change,
    /// Its size in the old pack.
    pub old_size: Option<u64>,
    /// Its size in the new pack.
    pub new_size: Option<u64>,
}

/// The files whose content differs, in path order. Format and compression do not count.
pub fn diff(old: &Pack, new: &Pack) -> Result<Vec<Difference>, Error> {
    old.require_whole()?;
    new.require_whole()?;
    let (mut olds, mut news) = (old.entries(), new.entries());
    let (mut old, mut new) = (olds.next().transpose()?, news.next().transpose()?);
    let mut differences = Vec::new();
    loop {
        let paths = [&old, &new].map(|it| it.as_ref().map(Entry::path));
        // The entries of the first path that is left, of which one pack may have none.
        let Some(path) = paths.into_iter().flatten().min().cloned() else {
            return Ok(differences);
        };
        let [is_in_old, is_in_new] = paths.map(|it| it == Some(&path));
        let was = if is_in_old {
            std::mem::replace(&mut old, olds.next().transpose()?)
        } else {
            None
        };
        let is = if is_in_new {
            std::mem::replace(&mut new, news.next().transpose()?)
        } else {
            None
        };
        let change = match (&was, &is) {
            (Some(was), Some(is)) if was.size() == is.size() && was.hash()? == is.hash()? => {
                continue;
            }
            (Some(_), Some(_)) => Change::Changed,
            (Some(_), None) => Change::Removed,
            (None, _) => Change::Added,
        };
        differences.push(Difference {
            path,
            change,
            old_size: was.as_ref().map(Entry::size),
            new_size: is.as_ref().map(Entry::size),
        });
    }
}
