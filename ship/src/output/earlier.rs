//! Tells what an earlier export wrote from the user's own files, which rpak neither replaces nor deletes.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use rpak_archive::{ContentHash, Executable, Message, Opener};
use rpak_pipeline::internal::{read_checked, write_checked};
use rpak_pipeline::{Error, code};
use zip::{DateTime, ZipArchive};

use crate::Target;
use crate::output::archive::TIME;

/// Marks an exported page that has no loader.
pub(crate) const GENERATOR: &str = r#"<meta name="generator" content="rpak">"#;

/// Refuses to replace `file`. `why` ends the sentence.
fn not_ours(file: &Path, why: &str) -> Error {
    let text = Message::new(
        format!("the output would replace this file, which {why}"),
        "move it away, or choose another output",
    );
    Error::at(code::OUTPUT, file, text)
}

/// Each file's path in the output folder, the hash of what was written there, and the platform that it was for.
type Written = BTreeSet<(PathBuf, String, String)>;

/// What earlier exports left in an output folder.
pub(crate) struct Earlier<'a> {
    folder: &'a Path,
    record: Option<PathBuf>,
    platform: String,
    written: Written,
    /// The list of what is in the folder once this export is done.
    afterwards: Written,
    /// The folder holds this game, but the list is gone, as after `.rpak/` was deleted.
    is_unlisted: bool,
}

impl<'a> Earlier<'a> {
    /// `new` are the files that are about to be written.
    pub fn in_folder(
        folder: &'a Path,
        record: Option<PathBuf>,
        target: Target,
        new: &BTreeSet<PathBuf>,
    ) -> Self {
        let bytes = record.as_deref().and_then(read_checked);
        let written: Option<Written> = bytes.and_then(|it| serde_json::from_slice(&it).ok());
        Self {
            is_unlisted: written.is_none() && new.iter().any(|it| is_exported(&folder.join(it))),
            written: written.unwrap_or_default(),
            afterwards: Written::new(),
            platform: format!("{target:?}"),
            folder,
            record,
        }
    }

    /// Fails unless `staged` may replace the file at `path`. A notice may have a namesake that rpak never wrote.
    pub fn require_own(&self, path: &Path, staged: &Path, is_notice: bool) -> Result<(), Error> {
        let file = self.folder.join(path);
        // A program is signed or stripped where it lies, and `rpak build` writes packs too.
        let is_built = is_pack(&file) || self.lists(path) && is_program(&file);
        if is_built
            || self.is_unlisted && !is_notice
            || self.is_unchanged(path)
            || hash(&file) == hash(staged)
        {
            return Ok(());
        }
        if self.lists(path) {
            return Err(not_ours(&file, "was changed after rpak wrote it"));
        }
        Err(not_ours(&file, "rpak did not write"))
    }

    /// The files that are still as an export for this platform wrote them, and are not among `new`.
    pub fn unchanged_except(&self, new: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let paths = self.written.iter().map(|(path, ..)| path);
        let stale = paths.filter(|it| self.is_for_this_platform(it) && !new.contains(*it));
        stale.filter(|it| self.is_unchanged(it)).cloned().collect()
    }

    pub fn may_have_written(&self, path: &Path) -> bool {
        self.is_unlisted || self.lists(path) && self.is_for_this_platform(path)
    }

    /// Records the files `new` of `staged` beside the earlier ones, so that a run that is killed forgets none.
    pub fn add(&mut self, staged: &Path, new: &BTreeSet<PathBuf>) -> Result<(), Error> {
        let entries_in = |folder: &Path| -> Written {
            let with_text_names = new.iter().filter(|it| it.to_str().is_some());
            with_text_names
                .filter_map(|it| Some((it.clone(), hash(&folder.join(it))?, self.platform.clone())))
                .collect()
        };
        if self.is_unlisted {
            // Once there is a list, only it shows that these may be replaced.
            self.written = entries_in(self.folder);
        }
        self.afterwards = entries_in(staged);
        let of_others = self.written.iter().filter(|it| it.2 != self.platform);
        self.afterwards.extend(of_others.cloned());
        self.written.extend(self.afterwards.iter().cloned());
        self.save(&self.written)
    }

    /// Forgets the earlier exports, once their files are gone.
    pub fn settle(self) -> Result<(), Error> {
        self.save(&self.afterwards)
    }

    fn save(&self, written: &Written) -> Result<(), Error> {
        let Some(file) = &self.record else {
            return Ok(());
        };
        write_checked(file, &serde_json::to_vec(written).map_err(Error::internal)?)
    }

    fn entries(&self, path: &Path) -> impl Iterator<Item = &(PathBuf, String, String)> {
        let first = (path.to_owned(), String::new(), String::new());
        self.written
            .range(first..)
            .take_while(move |it| it.0 == path)
    }

    fn lists(&self, path: &Path) -> bool {
        self.entries(path).next().is_some()
    }

    fn is_for_this_platform(&self, path: &Path) -> bool {
        self.entries(path).all(|it| it.2 == self.platform)
    }

    fn is_unchanged(&self, path: &Path) -> bool {
        hash(&self.folder.join(path)).is_some_and(|now| self.entries(path).any(|it| it.1 == now))
    }
}

/// Fails if the file `output` has content and is no archive of rpak's, whose entries all have one date.
pub(crate) fn require_own_archive(output: &Path) -> Result<(), Error> {
    let open = || File::open(output).ok().map(BufReader::new);
    let is_own_zip = || {
        let mut zip = ZipArchive::new(open()?).ok()?;
        // Signing puts entries of its own first.
        let pack = zip.file_names().position(|it| it.ends_with(".rpak"));
        let first = zip.file_names().position(|it| !it.starts_with("META-INF/"));
        let date = zip.by_index_raw(pack.or(first)?).ok()?.last_modified()?;
        Some(date == DateTime::DEFAULT)
    };
    let is_own_tar = || {
        let mut tar = tar::Archive::new(GzDecoder::new(open()?));
        let first = tar.entries().ok()?.next()?.ok()?;
        Some(first.header().mtime().ok()? == TIME)
    };
    let is_empty = !output.metadata().is_ok_and(|it| it.len() > 0);
    if is_empty || is_own_tar().or_else(is_own_zip) == Some(true) {
        return Ok(());
    }
    Err(not_ours(output, "rpak did not write"))
}

/// Of a file's content, or of where a link leads.
fn hash(file: &Path) -> Option<String> {
    let hash = match fs::read_link(file) {
        Ok(target) => ContentHash::of(target.as_os_str().as_encoded_bytes()),
        Err(_) if file.is_file() => ContentHash::of_file(file).ok()?,
        Err(_) => return None,
    };
    Some(hash.to_string())
}

fn is_program(file: &Path) -> bool {
    file.is_file() && matches!(Executable::of(file), Ok(Some(_)))
}

/// Whether `file` is a pack or embeds one, even one that does not open.
fn is_pack(file: &Path) -> bool {
    let is_named_so = file.extension().is_some_and(|end| end == "rpak");
    file.is_file()
        && (is_named_so
            || is_program(file) && !matches!(Opener::default().open_embedded(file), Ok(None)))
}

/// Whether `file` is a game or a page as only an export leaves it.
fn is_exported(file: &Path) -> bool {
    if is_program(file) {
        let pack = file.with_extension("rpak");
        let in_app = file
            .with_file_name("../Resources")
            .join(pack.file_name().unwrap_or_default());
        return [file, &pack, &in_app].into_iter().any(is_pack);
    }
    let is_page = file.extension().is_some_and(|end| end == "html") && file.is_file();
    is_page
        && fs::read_to_string(file)
            .is_ok_and(|page| page.contains("rpak-loader") || page.contains(GENERATOR))
}
