//! Which packs a file is a part of. A name alone does not tell, since `game.rpak`, `game.exe` and
//! `game.bak` all look for a part in `game.fr.rpak`.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::locate::locate;
use crate::parts::part_file;
use crate::regular_file::open_file;
use crate::v3::cipher::{Cipher, OVERHEAD};
use crate::v3::header::{ENCRYPTED, Header, PARTS, PATCH};
use crate::v3::index::Index;
use crate::v3::sections::{PartLink, Sections, is_part_name};
use crate::{ContentHash, Source};

/// The parts that a main file names, whether or not they are present.
#[derive(Default)]
pub(super) struct Links {
    pub parts: Vec<PartLink>,
    /// The list is encrypted with an unknown secret, and these files only may be on it.
    pub is_guess: bool,
}

impl Links {
    /// Empty for anything but the readable main file of a split pack.
    pub fn of(main: &Path, ciphers: &[Cipher]) -> Self {
        let Some((pack, header, _)) = read_header(main) else {
            return Self::default();
        };
        if header.required & PARTS == 0 {
            return Self::default();
        }
        match Index::open(&pack, ciphers, &[]) {
            Ok(index) => Self {
                parts: index.sections.parts,
                is_guess: false,
            },
            Err(_) if header.required & ENCRYPTED != 0 => Self::sealed(main, &header),
            Err(_) => Self::default(),
        }
    }

    /// The files with a part's name and the same secret. They are exactly the parts if a list of them
    /// has the length of the encrypted one.
    fn sealed(main: &Path, header: &Header) -> Self {
        let stem = main.file_stem().unwrap_or_default().to_string_lossy();
        let mut sections = Sections::default();
        for file_name in names_in(folder_of(main)) {
            let name = (file_name.strip_prefix(&format!("{stem}.")))
                .and_then(|rest| rest.strip_suffix(".rpak"))
                .filter(|name| is_part_name(name));
            if let Some(name) = name
                && let Some((_, other, root_hash)) = read_header(&part_file(main, name))
                && other.secret_id == header.secret_id
                && other.required & (PARTS | PATCH) == 0
            {
                sections.parts.push(PartLink {
                    name: name.into(),
                    optional: false,
                    root_hash,
                });
            }
        }
        let len = (sections.encode().0.len() + OVERHEAD) as u64;
        Self {
            is_guess: !sections.parts.is_empty() && len != header.sections.len,
            parts: sections.parts,
        }
    }

    /// Those that lie beside `main` with the hash that it names.
    pub fn present<'a>(&'a self, main: &'a Path) -> impl Iterator<Item = &'a PartLink> {
        let is_present =
            move |link: &&PartLink| root_hash(&part_file(main, &link.name)) == Some(link.root_hash);
        self.parts.iter().filter(is_present)
    }
}

/// The main files in `folder`, by the path of each part that they have there.
pub(super) fn owners_in(folder: &Path, ciphers: &[Cipher]) -> HashMap<PathBuf, Vec<PathBuf>> {
    let names = names_in(folder);
    let packs = names.iter().filter(|name| name.ends_with(".rpak"));
    let stems: BTreeSet<&str> = packs
        .flat_map(|name| name.match_indices('.').map(|(dot, _)| &name[..dot]))
        .collect();
    let mut owners = HashMap::<_, Vec<_>>::new();
    for main in names.iter().map(|name| folder.join(name)) {
        let stem = main.file_stem().and_then(|stem| stem.to_str());
        if stem.is_some_and(|stem| stems.contains(stem)) {
            for link in Links::of(&main, ciphers).present(&main) {
                let part = part_file(&main, &link.name);
                owners.entry(part).or_default().push(main.clone());
            }
        }
    }
    owners
}

/// That of the version 3 pack that `file` is or embeds. It takes no secret.
pub(super) fn root_hash(file: &Path) -> Option<ContentHash> {
    read_header(file).map(|(_, _, root_hash)| root_hash)
}

fn read_header(file: &Path) -> Option<(Source, Header, ContentHash)> {
    let source = open_file(file).and_then(Source::positioned).ok()?;
    let range = locate(&source).ok()??;
    let pack = source.range(range.start, range.end - range.start)?;
    let (header, root_hash) = Header::read(&pack).ok()?;
    Some((pack, header, root_hash))
}

fn folder_of(file: &Path) -> &Path {
    let folder = file.parent().filter(|it| !it.as_os_str().is_empty());
    folder.unwrap_or(Path::new("."))
}

fn names_in(folder: &Path) -> BTreeSet<String> {
    let items = folder.read_dir().into_iter().flatten().flatten();
    items
        .filter_map(|item| item.file_name().into_string().ok())
        .collect()
}
