//! Walks a tree one depth at a time, with its folders spread over the cores.
//!
//! A folder is handled whole, because clashing names are found among siblings, and because asking for
//! metadata through the open folder spares the system a walk down the path for every file.

use std::fs::{self, DirEntry, Metadata};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rpak_archive::AssetPath;

use crate::{Cause, Fault, File, Index};

type Skip<'a> = &'a (dyn Fn(&AssetPath) -> bool + Sync);

struct Folder {
    path: AssetPath,
    location: PathBuf,
    /// Whether `location` spells a name otherwise than `path` does.
    respelled: bool,
    /// The real folders that hold the links that led here.
    link_sites: Vec<PathBuf>,
}

#[derive(Default)]
struct Listing {
    files: Vec<File>,
    folders: Vec<Folder>,
    faults: Vec<Fault>,
}

impl Index {
    /// Scans `root` on the current rayon pool, following links. A file or folder for which `skip` is
    /// true is neither entered nor reported.
    pub fn scan(root: impl AsRef<Path>, skip: impl Fn(&AssetPath) -> bool + Sync) -> Self {
        walk(root.as_ref(), &skip)
    }
}

fn walk(root: &Path, skip: Skip) -> Index {
    let mut index = Index {
        root: root.to_owned(),
        ..Index::default()
    };
    let top = Folder {
        path: AssetPath::root(),
        location: root.to_owned(),
        respelled: false,
        link_sites: Vec::new(),
    };
    let mut depth = vec![top];
    while !depth.is_empty() {
        let listings: Vec<_> = depth
            .par_iter()
            .with_max_len(1)
            .map(|folder| list(folder, skip))
            .collect();
        index
            .files
            .reserve(listings.iter().map(|listing| listing.files.len()).sum());
        for (folder, listing) in std::mem::take(&mut depth).into_iter().zip(listings) {
            if listing.files.is_empty() && listing.folders.is_empty() && !folder.path.is_root() {
                index.empty_folders.push(folder.path);
            }
            index.files.extend(listing.files);
            index.faults.extend(listing.faults);
            depth.extend(listing.folders);
        }
    }
    index.files.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    index.empty_folders.sort();
    index.faults.sort_by(|a, b| a.path.cmp(&b.path));
    index
}

fn list(folder: &Folder, skip: Skip) -> Listing {
    let mut listing = Listing::default();
    let entries = fs::read_dir(&folder.location).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.unwrap_or_else(|cause| {
        listing.faults.push(Fault {
            path: folder.location.clone(),
            cause: Cause::Io(cause),
        });
        Vec::new()
    });
    let mut siblings = Vec::with_capacity(entries.len());
    for entry in &entries {
        match add(&mut listing, folder, entry, skip) {
            Ok(Some(path)) => siblings.push((path.file_name().to_lowercase(), path, entry)),
            Ok(None) => {}
            Err(cause) => listing.faults.push(Fault {
                path: entry.path(),
                cause,
            }),
        }
    }
    siblings.sort_unstable_by(|a, b| {
        (&a.0, &a.1)
            .cmp(&(&b.0, &b.1))
            .then_with(|| a.2.file_name().cmp(&b.2.file_name()))
    });
    for pair in siblings.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        let clash = if pair[0].1 == pair[1].1 {
            Cause::FormClash
        } else {
            Cause::CaseClash
        };
        listing.faults.push(Fault {
            path: pair[0].2.path(),
            cause: clash(pair[1].2.path()),
        });
    }
    listing
}

/// Adds `entry` to `listing` and gives its path, unless it is skipped.
fn add(
    listing: &mut Listing,
    folder: &Folder,
    entry: &DirEntry,
    skip: Skip,
) -> Result<Option<AssetPath>, Cause> {
    let name = entry.file_name();
    let text = name.to_string_lossy();
    let path = folder.path.join(&text);
    if path.as_ref().is_ok_and(skip) {
        return Ok(None);
    }
    if name.to_str().is_none() {
        return Err(Cause::NotUtf8);
    }
    if text.contains('\\') {
        return Err(Cause::Backslash);
    }
    let path = path.map_err(Cause::Path)?;
    let respelled = folder.respelled || !path.as_str().ends_with(&*text);

    let own = entry.metadata().map_err(Cause::Io)?;
    let is_link = own.is_symlink();
    let metadata = if is_link { follow(&entry.path())? } else { own };
    if metadata.is_file() {
        let spelled = respelled.then(|| entry.path().into());
        listing.files.push(File {
            path: path.clone(),
            stamp: (&metadata).into(),
            spelled,
        });
    } else if metadata.is_dir() {
        let (location, mut link_sites) = (entry.path(), folder.link_sites.clone());
        if is_link {
            let target = location.canonicalize().map_err(Cause::Io)?;
            link_sites.push(folder.location.canonicalize().map_err(Cause::Io)?);
            if link_sites.iter().any(|site| site.starts_with(&target)) {
                return Err(Cause::Loop(target));
            }
        }
        listing.folders.push(Folder {
            path: path.clone(),
            location,
            respelled,
            link_sites,
        });
    } else {
        return Err(Cause::Special);
    }
    Ok(Some(path))
}

fn follow(link: &Path) -> Result<Metadata, Cause> {
    use std::io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};

    fs::metadata(link).map_err(|error| {
        let target = fs::read_link(link).unwrap_or_default();
        match error.kind() {
            NotFound | NotADirectory => Cause::BrokenLink(target),
            PermissionDenied => Cause::Io(error),
            // What is left is the system's "too many links", which has no stable kind.
            _ => Cause::Loop(target),
        }
    })
}
