//! The ordered list of named changes to a scene.

mod check;
mod equal;
mod keys;
mod lods;
mod normals;
mod tangents;
mod vertex_cache;
mod vertex_fetch;
mod weld;

use std::fmt;

use rayon::prelude::*;
use rpak_archive::Message;

use crate::scene::{Mesh, Primitive, Scene};
use crate::warning::{WarningKind, Warnings};
use crate::{ErrorKind, PassError, Settings};

/// What a pass returns. An error fails that one model.
pub type PassResult = Result<(), Box<dyn std::error::Error + Send + Sync>>;

type Run = dyn Fn(&mut Scene, &mut PassContext<'_>) -> PassResult + Send + Sync;

struct Pass {
    name: String,
    enabled: bool,
    /// A built-in pass keeps a scene valid, so its result is not checked.
    built_in: bool,
    run: Box<Run>,
}

/// The passes of an [`Importer`](crate::Importer), in the order in which they run.
///
/// | Built in | What it does |
/// |---|---|
/// | `weld` | Merges the vertices that are equal in every stream. |
/// | `normals` | Makes the missing normals, or all: see [`Normals`](crate::Normals). |
/// | `tangents` | Makes the missing MikkTSpace tangents where there is a normal map. Switched on in [`Settings::passes`], wherever there are UVs. |
/// | `vertex-cache` | Orders triangles for the GPU, except those of blended materials. |
/// | `vertex-fetch` | Orders vertices by first use, and drops the unused. |
/// | `keys` | Drops the animation keys that their neighbours imply. |
/// | `lods` | Off by default. Also ships `NAME_lod1.glb` and so on: see [`Settings::lods`]. |
///
/// The cache knows a pass only by its name, so give it a new name when its effect changes.
///
/// ```
/// let mut importer = rpak_importer::Importer::new();
/// importer.passes_mut().insert_before("normals", "no-cameras", |scene, _| {
///     scene.nodes.iter_mut().for_each(|node| node.camera = None);
///     Ok(())
/// })?;
/// assert!(importer.passes().names().any(|name| name == "no-cameras"));
/// # Ok::<(), rpak_importer::PassError>(())
/// ```
pub struct Passes(Vec<Pass>);

impl Default for Passes {
    /// The built-in passes.
    fn default() -> Self {
        let pass = |name: &str, enabled, run: Box<Run>| Pass {
            name: name.into(),
            enabled,
            built_in: true,
            run,
        };
        Self(vec![
            pass("weld", true, Box::new(weld::run)),
            pass("normals", true, Box::new(normals::run)),
            pass("tangents", true, Box::new(tangents::run)),
            pass("vertex-cache", true, Box::new(vertex_cache::run)),
            pass("vertex-fetch", true, Box::new(vertex_fetch::run)),
            pass("keys", true, Box::new(keys::run)),
            pass("lods", false, Box::new(lods::run)),
        ])
    }
}

fn in_parallel(meshes: &mut [Mesh]) -> impl ParallelIterator<Item = &mut Primitive> {
    meshes.par_iter_mut().flat_map(|mesh| &mut mesh.primitives)
}

/// What a pass works with, besides the scene.
#[derive(Debug)]
pub struct PassContext<'a> {
    settings: &'a Settings,
    warnings: &'a mut Warnings,
    derived: Vec<(String, Scene)>,
    /// Whether the `weld` pass is among those that run.
    welds: bool,
}

impl PassContext<'_> {
    /// The settings of this conversion.
    pub fn settings(&self) -> &Settings {
        self.settings
    }

    /// Reports something that was lost or guessed.
    pub fn warn(&mut self, message: impl Into<Message>) {
        self.warnings.add(WarningKind::CustomPass, message);
    }

    /// Ships `scene` too: with the suffix `_lod1`, `hero.fbx` also gives `hero_lod1.glb`. Later
    /// passes do not run on it.
    pub fn add_output(&mut self, suffix: impl Into<String>, scene: Scene) {
        self.derived.push((suffix.into(), scene));
    }
}

impl Passes {
    /// The names, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|pass| pass.name.as_str())
    }

    /// Adds a pass at the end.
    pub fn add(
        &mut self,
        name: &str,
        run: impl Fn(&mut Scene, &mut PassContext<'_>) -> PassResult + Send + Sync + 'static,
    ) -> Result<(), PassError> {
        self.insert(self.0.len(), name, Box::new(run))
    }

    /// Adds a pass just ahead of the one named `before`.
    pub fn insert_before(
        &mut self,
        before: &str,
        name: &str,
        run: impl Fn(&mut Scene, &mut PassContext<'_>) -> PassResult + Send + Sync + 'static,
    ) -> Result<(), PassError> {
        self.insert(self.position(before)?, name, Box::new(run))
    }

    /// Runs a pass unless [`Settings::passes`] switches it off.
    pub fn enable(&mut self, name: &str) -> Result<(), PassError> {
        self.position(name).map(|at| self.0[at].enabled = true)
    }

    /// Runs a pass only where [`Settings::passes`] switches it on.
    pub fn disable(&mut self, name: &str) -> Result<(), PassError> {
        self.position(name).map(|at| self.0[at].enabled = false)
    }

    /// Removes a pass.
    pub fn remove(&mut self, name: &str) -> Result<(), PassError> {
        self.position(name).map(|at| _ = self.0.remove(at))
    }

    fn position(&self, name: &str) -> Result<usize, PassError> {
        self.names()
            .position(|known| known == name)
            .ok_or_else(|| PassError::Unknown {
                name: name.into(),
                known: self.names().map(Into::into).collect(),
            })
    }

    fn insert(&mut self, at: usize, name: &str, run: Box<Run>) -> Result<(), PassError> {
        if self.names().any(|known| known == name) {
            return Err(PassError::Duplicate(name.into()));
        }
        let pass = Pass {
            name: name.into(),
            enabled: true,
            built_in: false,
            run,
        };
        self.0.insert(at, pass);
        Ok(())
    }

    /// The names and switches, for the cache key.
    pub(crate) fn switches(&self) -> Vec<(&str, bool)> {
        self.0
            .iter()
            .map(|pass| (pass.name.as_str(), pass.enabled))
            .collect()
    }

    /// The positions of the passes that run. An `authored` model gets only those asked for.
    pub(crate) fn select(&self, settings: &Settings, authored: bool) -> Vec<usize> {
        let runs = |pass: &Pass| {
            let by_default = match pass.name.as_str() {
                "normals" if settings.normals != crate::Normals::Keep => pass.enabled,
                "lods" if !settings.lods.is_empty() => true,
                _ => pass.enabled && !authored,
            };
            settings
                .passes
                .get(&pass.name)
                .copied()
                .unwrap_or(by_default)
        };
        (0..self.0.len()).filter(|&at| runs(&self.0[at])).collect()
    }

    /// Runs the `selected` passes, and returns the scenes that they derived, with their suffixes.
    pub(crate) fn run(
        &self,
        selected: &[usize],
        scene: &mut Scene,
        settings: &Settings,
        warnings: &mut Warnings,
    ) -> Result<Vec<(String, Scene)>, ErrorKind> {
        let mut context = PassContext {
            settings,
            warnings,
            derived: Vec::new(),
            welds: selected.iter().any(|&at| self.0[at].name == "weld"),
        };
        for pass in selected.iter().map(|&at| &self.0[at]) {
            let earlier = context.derived.len();
            let failed = |cause| ErrorKind::Pass {
                name: pass.name.clone(),
                cause,
            };
            (pass.run)(scene, &mut context).map_err(|cause| failed(cause.to_string()))?;
            if !pass.built_in {
                scene.check().map_err(failed)?;
                for (_, derived) in &context.derived[earlier..] {
                    derived.check().map_err(failed)?;
                }
            }
        }
        Ok(context.derived)
    }
}

impl fmt::Debug for Passes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.switches()).finish()
    }
}
