//! What a scanner finds.

use rpak_archive::AssetPath;

/// One mention of another file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// As it is written, less any `#label`.
    pub text: String,
    /// Its line, from 1; outside scenes, the first that has it. In a GLB, the line of its JSON.
    pub line: usize,
    /// How it names its file.
    pub kind: Kind,
    /// The paths that it may mean, likeliest first. None if it leads out of the asset root.
    pub places: Vec<AssetPath>,
    /// Whether Rust code gives it to the asset server, if only in some builds.
    pub is_loaded: bool,
}

/// How a [`Reference`] names its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// The syntax says that it is a file: a glTF URI, a scene's `Path("…")`, a shader's import.
    Certain,
    /// A string that may be a path, or a part of one.
    Possible,
    /// A script's `require` or `import`, which the host may also serve.
    Module,
    /// A shader's import of what another, or the engine, defines.
    ImportsName,
    /// A shader's `#define_import_path`.
    DefinesName,
    /// The syntax says that it is a folder, or else a file, to load whole.
    Folder,
    /// A word that keeps a file or a folder if there is one, and is no fault if there is none.
    Guess,
    /// A path that is worked out at run time. In `places`, each `*` stands for any text.
    Pattern,
    /// A path with `${name}` in it, which stands for the name of the material that is being loaded.
    Template,
    /// The material whose settings, and so whose templates, this one starts from.
    Inherits,
    /// A path without its extension, and perhaps without its first folders, as a map's face has it.
    Stem,
}

impl Reference {
    /// A reference that no scanner found.
    pub fn new(text: &str, line: usize, kind: Kind, places: Vec<AssetPath>) -> Self {
        Self {
            text: text.into(),
            line,
            kind,
            places,
            is_loaded: false,
        }
    }
}
