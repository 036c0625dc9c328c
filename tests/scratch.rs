//! A scratch folder, and the files in it. `run.rs` runs programs there.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::media::tiny;

pub struct Scratch(tempfile::TempDir);

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../fixtures")
        .join(name)
}

pub fn fixture_bytes(name: &str) -> Vec<u8> {
    fs::read(fixture(name)).unwrap()
}

pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Every file under `root` with its content, and every folder with none.
fn tree(root: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for entry in walkdir::WalkDir::new(root).min_depth(1) {
        let path = entry.unwrap().into_path();
        let name = path.strip_prefix(root).unwrap().to_owned();
        found.insert(name, fs::read(path).ok());
    }
    found
}

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With the `files` that [`write_all`](Self::write_all) writes.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self::new();
        scratch.write_all("", files);
        scratch
    }

    /// With the demo project's sources under `name`.
    pub fn with_demo(name: &str) -> Self {
        let scratch = Self::new();
        for (path, bytes) in tree(&fixture("demo")) {
            if let Some(bytes) =
                bytes.filter(|_| path.starts_with("assets") || path == Path::new("project.toml"))
            {
                scratch.write(Path::new(name).join(path), bytes);
            }
        }
        scratch
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let file = self.path(name);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    /// Writes each name and text in `folder`. A media file with no text gets the bytes of a real one.
    pub fn write_all(&self, folder: &str, files: &[(&str, &str)]) {
        for (name, text) in files {
            let file = Path::new(folder).join(name);
            match tiny(name).filter(|_| text.is_empty()) {
                Some(bytes) => self.write(file, bytes),
                None => self.write(file, text),
            }
        }
    }

    /// Writes project.toml.
    pub fn set_config(&self, text: impl AsRef<[u8]>) {
        self.write("project.toml", text);
    }

    pub fn copy_fixture(&self, name: &str, to: &str) {
        self.write(to, fixture_bytes(name));
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.text(name) + text);
    }

    pub fn replace_text(&self, name: &str, from: &str, to: &str) {
        self.write(name, self.text(name).replace(from, to));
    }

    /// Flips one bit of the byte at `offset`.
    pub fn damage(&self, name: &str, offset: usize) {
        let mut bytes = self.read(name);
        bytes[offset] ^= 1;
        self.write(name, bytes);
    }

    pub fn copy(&self, from: &str, to: &str) {
        self.write(to, self.read(from));
    }

    pub fn rename(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    pub fn remove(&self, name: impl AsRef<Path>) {
        fs::remove_file(self.path(name)).unwrap();
    }

    pub fn remove_folder(&self, name: &str) {
        fs::remove_dir_all(self.path(name)).unwrap();
    }

    #[cfg(unix)]
    pub fn symlink(&self, target: impl AsRef<Path>, name: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    #[cfg(unix)]
    pub fn set_mode(&self, name: &str, mode: u32) {
        let mode = std::os::unix::fs::PermissionsExt::from_mode(mode);
        fs::set_permissions(self.path(name), mode).unwrap();
    }

    pub fn open_for_writing(&self, name: impl AsRef<Path>) -> File {
        File::options().write(true).open(self.path(name)).unwrap()
    }

    pub fn set_modified(&self, name: impl AsRef<Path>, time: SystemTime) {
        self.open_for_writing(name).set_modified(time).unwrap();
    }

    pub fn modified(&self, name: &str) -> SystemTime {
        self.path(name).metadata().unwrap().modified().unwrap()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// Every file under `folder` with its content, and every folder with none.
    pub fn tree(&self, folder: impl AsRef<Path>) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        tree(&self.path(folder))
    }

    /// The names of the files under `folder`, with `/` between their parts.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let files = self.tree(folder).into_iter().filter(|it| it.1.is_some());
        Vec::from_iter(files.map(|it| it.0.to_str().unwrap().replace('\\', "/")))
    }
}
