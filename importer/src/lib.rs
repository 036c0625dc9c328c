//! Converts artists' models to GLB, in metres with Y up.
//!
//! A reader fills a [`Scene`](scene::Scene), named [`Passes`] change it in order, and one writer
//! emits the GLB. [`Importer::convert`] makes a self-contained file. [`Importer::import`] converts
//! a model of a [`Project`], shares its textures with other models and caches the result.
//!
//! ```
//! use rpak_importer::{Importer, Settings};
//!
//! let folder = tempfile::tempdir()?;
//! let model = folder.path().join("sail.obj");
//! std::fs::write(&model, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")?;
//!
//! let converted = Importer::new().convert(&model, &Settings::default())?;
//! assert_eq!(converted.outputs[0].path.as_str(), "sail.glb");
//! assert!(converted.outputs[0].bytes.starts_with(b"glTF"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! An authored glTF or GLB is not rebuilt, so it keeps every extension and extra. Only the passes
//! that [`Settings`] ask for run on it, and only their changes to its meshes are written back.
//!
//! [`Project::import_drawing`] converts a Photoshop or Aseprite document to a PNG.
//!
//! `.blend` and `.abc` files need an installed Blender. The `assimp` feature adds 3DS, X, 3MF and
//! more, for a program that calls [`enable_worker`].

#![forbid(unsafe_code)]

mod cache;
mod character;
mod conversion;
mod convert;
mod drawing;
mod error;
mod folders;
mod formats;
mod importer;
mod inputs;
mod model_cache;
mod outcome;
mod panics;
mod passes;
mod project;
mod read;
pub mod scene;
mod settings;
mod warning;
mod write;

// For `rpak-cook`, which changes with this crate. The manual promises none of it.
#[doc(hidden)]
pub mod gltf;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod pixels;
#[doc(hidden)]
pub mod revision;
#[doc(hidden)]
pub use {formats::is_authored, panics::contain_panic, warning::Warnings, write::buffer::Buffer};

pub use cache::{CacheSize, SharedCache};
pub use character::ClipFile;
pub use drawing::drawing_outputs;
pub use error::{Error, ErrorKind, PassError};
pub use formats::{extensions, is_model, shipped_path};
pub use importer::{Batch, Importer};
pub use outcome::{Blob, Converted, Dependencies, Imported, Input, Output};
pub use passes::{PassContext, PassResult, Passes};
pub use project::Project;
pub use read::enable_worker;
pub use rpak_archive::ContentHash;
pub use settings::{AlphaMode, Filter, Normals, SettingError, Settings, UpAxis};
pub use warning::{Warning, WarningKind};
