//! What goes wrong, as data.

use std::path::PathBuf;
use std::{fmt, io};

/// Why one model was not converted. Its text names the file and the cause.
#[derive(Debug, thiserror::Error)]
#[error("{}: {kind}", path.display())]
#[non_exhaustive]
pub struct Error {
    /// The model, as the caller named it.
    pub path: PathBuf,
    /// The cause.
    pub kind: ErrorKind,
    /// Every file that the attempt read or looked for. A change to one may mend the model.
    pub tried: Vec<PathBuf>,
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model cannot be read from the disk.
    #[error("cannot read the file: {0}")]
    Io(io::Error),
    /// No reader takes the extension.
    #[error("not a known model format; export it as one of {}", crate::extensions().collect::<Vec<_>>().join(", "))]
    UnknownFormat,
    /// The file holds no bytes.
    #[error("the file is empty; export it again")]
    Empty,
    /// Git LFS has not fetched the file.
    #[error("this is a Git LFS pointer, not the file itself; run `git lfs pull`")]
    LfsPointer,
    /// A download saved the page that led to the model.
    #[error("this is a web page, not a model; download the file itself")]
    WebPage,
    /// The content is damaged, or is not of the format that the extension names.
    #[error("{0}; export the model again")]
    Malformed(String),
    /// The file is glTF of this version, which is older than 2.
    #[error(
        "this is glTF {0}, and Bevy loads only glTF 2; export it again as glTF 2, or upgrade it with `npx gltf-pipeline -i OLD -o NEW.glb`"
    )]
    OldGltf(String),
    /// A Photoshop or Aseprite document is damaged.
    #[error("the file is damaged ({0}); save it again")]
    DamagedDrawing(String),
    /// A Photoshop or Aseprite document cannot be drawn rightly. The text has the fix.
    #[error("{0}")]
    UnsupportedDrawing(String),
    /// A file that holds part of the model cannot be used.
    #[error("it needs {name:?}, which {cause}")]
    #[non_exhaustive]
    Needs {
        /// The file, as the model names it.
        name: String,
        /// What is wrong with it.
        cause: String,
    },
    /// The format needs Blender, and none was found.
    #[error(
        "this format needs Blender 3 or later; install it from blender.org, or set RPAK_BLENDER to its path"
    )]
    NoBlender,
    /// The format needs the `assimp` feature, which is off.
    #[error(
        "this format needs Assimp; install CMake, a C++ compiler and zlib, then run `cargo install --locked --path cli --features assimp` in rpak's source folder, or export the model as glTF"
    )]
    NoAssimp,
    /// The format needs Assimp, and the program has not called [`enable_worker`](crate::enable_worker).
    #[error(
        "Assimp runs in a child process; call `rpak_importer::enable_worker()` first in `main`"
    )]
    NoWorker,
    /// Blender or Assimp refused the file, crashed or ran out of time.
    #[error("{name} {cause}")]
    #[non_exhaustive]
    Program {
        /// The program.
        name: &'static str,
        /// What happened, in its own words where it gave any.
        cause: String,
    },
    /// A file cannot be stripped or cooked, or its outside step failed. The text has the fix.
    #[error("{0}")]
    Cook(String),
    /// A setting has a value that cannot be applied.
    #[error("{0}")]
    Setting(String),
    /// A pass is unknown.
    #[error(transparent)]
    Passes(#[from] PassError),
    /// A pass refused the scene or left it invalid.
    #[error("the pass {name:?} failed: {cause}")]
    #[non_exhaustive]
    Pass {
        /// The pass.
        name: String,
        /// What it reported.
        cause: String,
    },
    /// The result exceeds what a GLB can address.
    #[error("the result is larger than a GLB's 4 GiB; split the model")]
    TooLarge,
    /// The system has no room for an image.
    #[error("out of memory: an image needs another {} MiB; allow more memory, run fewer --jobs, or scale the image down", bytes.div_ceil(1 << 20))]
    #[non_exhaustive]
    OutOfMemory {
        /// How much the system refused.
        bytes: usize,
    },
    /// The result cannot be stored.
    #[error("cannot write to the cache {}: {cause}", folder.display())]
    #[non_exhaustive]
    Cache {
        /// The cache's folder.
        folder: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// The code panicked. The text is the panic's.
    #[error("internal error: {0:?}; this is a bug in rpak, so please report it with the file")]
    Internal(String),
}

impl ErrorKind {
    /// A name for the cause that stays the same in later releases.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Io(_) | Self::Cache { .. } => "io",
            Self::UnknownFormat | Self::UnsupportedDrawing(_) => "unknown-format",
            Self::Empty => "empty-file",
            Self::LfsPointer => "lfs-pointer",
            Self::WebPage | Self::Malformed(_) | Self::OldGltf(_) | Self::DamagedDrawing(_) => {
                "malformed"
            }
            Self::Needs { .. } => "missing-input",
            Self::NoBlender | Self::NoAssimp | Self::NoWorker => "missing-converter",
            Self::Program { .. } => "converter-failed",
            Self::Cook(_) => "cook-failed",
            Self::Setting(_) | Self::Passes(_) => "config",
            Self::Pass { .. } => "pass-failed",
            Self::TooLarge => "too-large",
            Self::OutOfMemory { .. } => "out-of-memory",
            Self::Internal(_) => "internal",
        }
    }

    pub(crate) fn malformed(cause: impl fmt::Display) -> Self {
        Self::Malformed(cause.to_string())
    }
}

/// Why a name does not address a pass.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PassError {
    /// No pass has the name.
    #[error("there is no pass named {name:?}; {}", advice(name, known))]
    #[non_exhaustive]
    Unknown {
        /// The name asked for.
        name: String,
        /// The names there are.
        known: Vec<String>,
    },
    /// A pass has the name already.
    #[error("there is already a pass named {0:?}; choose another name")]
    Duplicate(String),
}

fn advice(name: &str, known: &[String]) -> String {
    match rpak_registry::nearest(name, known) {
        Some(near) => format!("did you mean {near:?}?"),
        None => format!("the passes are: {}", known.join(", ")),
    }
}
