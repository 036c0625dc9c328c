//! What goes wrong, as data.

use rpak_archive::Message;
use std::path::{Path, PathBuf};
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

impl Error {
    /// One that depends on nothing but `file`.
    #[doc(hidden)]
    pub fn new(file: &Path, kind: ErrorKind) -> Self {
        Self {
            path: file.into(),
            kind,
            tried: vec![file.into()],
        }
    }
}

/// The cause of an [`Error`].
#[derive(Debug, thiserror::Error)]
#[error("{}", self.message())]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model cannot be read from the disk.
    Io(io::Error),
    /// No reader takes the extension.
    UnknownFormat,
    /// The file holds no bytes.
    Empty,
    /// Git LFS has not fetched the file.
    LfsPointer,
    /// A download saved the page that led to the model.
    WebPage,
    /// The content is damaged, or is not of the format that the extension names.
    Malformed(String),
    /// The file is glTF of this version, which is older than 2.
    OldGltf(String),
    /// A Photoshop or Aseprite document is damaged.
    DamagedDrawing(String),
    /// A Photoshop or Aseprite document cannot be drawn rightly.
    UnsupportedDrawing(Message),
    /// A file that holds part of the model cannot be used.
    #[non_exhaustive]
    Needs {
        /// The file, as the model names it.
        name: String,
        /// What is wrong with it.
        cause: Message,
    },
    /// A file that gives the model clips cannot be used.
    #[non_exhaustive]
    Clips {
        /// The file.
        name: String,
        /// What is wrong with it.
        cause: Box<ErrorKind>,
    },
    /// A file's clips do not suit their character.
    Unfit(Message),
    /// The format needs Blender, and none was found.
    NoBlender,
    /// The format needs the `assimp` feature, which is off.
    NoAssimp,
    /// The format needs Assimp, and the program has not called [`enable_worker`](crate::enable_worker).
    NoWorker,
    /// Blender or Assimp refused the file, crashed or ran out of time.
    #[non_exhaustive]
    Program {
        /// The program.
        name: &'static str,
        /// What happened, in its own words where it gave any.
        cause: Message,
    },
    /// A file cannot be stripped or cooked, or its outside step failed.
    Cook(Message),
    /// A setting has a value that cannot be applied.
    Setting(Message),
    /// A pass is unknown.
    #[error(transparent)]
    Passes(#[from] PassError),
    /// A pass refused the scene or left it invalid.
    #[non_exhaustive]
    Pass {
        /// The pass.
        name: String,
        /// What it reported.
        cause: String,
    },
    /// The result exceeds what a GLB can address.
    TooLarge,
    /// The system has no room for an image.
    #[non_exhaustive]
    OutOfMemory {
        /// How much the system refused.
        bytes: usize,
    },
    /// The result cannot be stored.
    #[non_exhaustive]
    Cache {
        /// The cache's folder.
        folder: PathBuf,
        /// What the system reported.
        cause: io::Error,
    },
    /// The code panicked. The text is the panic's.
    Internal(String),
}

impl ErrorKind {
    /// The cause, and the fix where there is one.
    pub fn message(&self) -> Message {
        match self {
            Self::Io(cause) => format!("cannot read the file: {cause}").into(),
            Self::UnknownFormat => Message::new(
                "not a known model format",
                format!(
                    "export it as one of {}",
                    crate::extensions().collect::<Vec<_>>().join(", ")
                ),
            ),
            Self::Empty => Message::new("the file is empty", "export it again"),
            Self::LfsPointer => Message::new(
                "this is a Git LFS pointer, not the file itself",
                "run `git lfs pull`",
            ),
            Self::WebPage => Message::new(
                "this is a web page, not a model",
                "download the file itself",
            ),
            Self::Malformed(cause) => Message::new(cause, "export the model again"),
            Self::OldGltf(version) => Message::new(
                format!("this is glTF {version}, and Bevy loads only glTF 2"),
                "export it again as glTF 2, or upgrade it with `npx gltf-pipeline -i OLD -o NEW.glb`",
            ),
            Self::DamagedDrawing(cause) => {
                Message::new(format!("the file is damaged ({cause})"), "save it again")
            }
            Self::NoBlender => Message::new(
                "this format needs Blender 3 or later",
                "install it from blender.org, or set RPAK_BLENDER to its path",
            ),
            Self::NoAssimp => Message::new(
                "this format needs Assimp",
                "install CMake, a C++ compiler and zlib, then run `cargo install --locked --path cli --features assimp` in rpak's source folder, or export the model as glTF",
            ),
            Self::NoWorker => Message::new(
                "Assimp runs in a child process",
                "call `rpak_importer::enable_worker()` first in `main`",
            ),
            Self::Pass { name, cause } => format!("the pass {name:?} failed: {cause}").into(),
            Self::TooLarge => {
                Message::new("the result is larger than a GLB's 4 GiB", "split the model")
            }
            Self::OutOfMemory { bytes } => Message::new(
                format!(
                    "out of memory: an image needs another {} MiB",
                    bytes.div_ceil(1 << 20)
                ),
                "allow more memory, run fewer --jobs, or scale the image down",
            ),
            Self::Cache { folder, cause } => {
                format!("cannot write to the cache {}: {cause}", folder.display()).into()
            }
            Self::Internal(panic) => Message::new(
                format!("internal error: {panic:?}"),
                "this is a bug in rpak, so please report it with the file",
            ),
            Self::Needs { name, cause } => cause
                .clone()
                .after(format_args!("it needs {name:?}, which ")),
            Self::Clips { name, cause } => cause
                .message()
                .after(format_args!("it takes clips from {name}: ")),
            Self::Program { name, cause } => cause.clone().after(format_args!("{name} ")),
            Self::UnsupportedDrawing(message)
            | Self::Unfit(message)
            | Self::Cook(message)
            | Self::Setting(message) => message.clone(),
            Self::Passes(error) => error.message(),
        }
    }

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
            Self::Clips { cause, .. } => cause.code(),
            Self::Unfit(_) => "unfit-clips",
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
#[error("{}", self.message())]
#[non_exhaustive]
pub enum PassError {
    /// No pass has the name.
    #[non_exhaustive]
    Unknown {
        /// The name asked for.
        name: String,
        /// The names there are.
        known: Vec<String>,
    },
    /// A pass has the name already.
    Duplicate(String),
}

impl PassError {
    /// The cause and the fix.
    pub fn message(&self) -> Message {
        match self {
            Self::Unknown { name, known } => Message::new(
                format!("there is no pass named {name:?}"),
                advice(name, known),
            ),
            Self::Duplicate(name) => Message::new(
                format!("there is already a pass named {name:?}"),
                "choose another name",
            ),
        }
    }
}

fn advice(name: &str, known: &[String]) -> String {
    match rpak_registry::nearest(name, known) {
        Some(near) => format!("did you mean {near:?}?"),
        None => format!("the passes are: {}", known.join(", ")),
    }
}
