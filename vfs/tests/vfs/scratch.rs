//! A scratch folder with a stand-in executable at `bin/game`.

use std::fs;
use std::path::PathBuf;

use rpak_archive::{Pack, PackWriter};
use rpak_vfs::{AssetPath, Vfs, VfsBuilder};

pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.write("bin/game", "#!/bin/sh\n");
        scratch
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path).components().collect()
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let file = self.path(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(&file, bytes).unwrap();
        file
    }

    pub fn pack(&self, path: &str, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> PathBuf {
        let mut writer = PackWriter::new();
        for (name, bytes) in files {
            writer.add_bytes(AssetPath::new(name.as_ref()).unwrap(), bytes.as_ref());
        }
        let file = self.path(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        writer.write(&file).unwrap();
        file
    }

    pub fn embed(&self, exe: &str, files: &[(&str, &str)]) {
        let pack = Pack::open(self.pack("to-embed.rpak", files)).unwrap();
        rpak_archive::embed(&self.path("bin/game"), &pack, &self.path(exe)).unwrap();
    }

    pub fn builder(&self) -> VfsBuilder {
        Vfs::builder().exe("bin/game").cwd(self.0.path())
    }

    pub fn vfs(&self) -> Vfs {
        self.builder().build().unwrap()
    }

    /// A VFS over the project in `project/`.
    pub fn project(&self) -> Vfs {
        self.builder().project("project").build().unwrap()
    }
}

pub fn text(vfs: &Vfs, path: &str) -> String {
    String::from_utf8(vfs.read(path).unwrap().to_vec()).unwrap()
}

/// A listing, with a `/` after each folder.
pub fn names(vfs: &Vfs, path: &str) -> Vec<String> {
    let children = vfs.read_dir(path).unwrap().into_iter();
    children
        .map(|child| format!("{}{}", child.path, if child.is_dir { "/" } else { "" }))
        .collect()
}
