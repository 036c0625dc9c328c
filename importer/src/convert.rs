//! The stages of one conversion, in order.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rpak_archive::AssetPath;

use crate::error::Warnings;
use crate::inputs::Inputs;
use crate::memory::Shortage;
use crate::read::{self, Reader};
use crate::scene::{Scene, space};
use crate::{Converted, ErrorKind, Output, Passes, Settings, authored, textures, write};

/// What was asked for.
pub(crate) struct Job<'a> {
    pub(crate) source: &'a AssetPath,
    pub(crate) settings: &'a Settings,
    pub(crate) passes: &'a Passes,
}

/// A conversion under way.
pub(crate) struct Conversion<'a> {
    pub(crate) job: &'a Job<'a>,
    pub(crate) inputs: &'a mut Inputs,
    pub(crate) warnings: Warnings,
    /// The model and those derived from it.
    pub(crate) models: Vec<Output>,
    /// Textures that ship beside the model.
    pub(crate) shared: BTreeMap<AssetPath, Vec<u8>>,
}

pub(crate) fn run(job: &Job<'_>, inputs: &mut Inputs) -> Result<Converted, ErrorKind> {
    job.settings
        .check(job.passes)
        .map_err(|fault| ErrorKind::Setting(fault.message))?;
    let mut conversion = Conversion {
        job,
        inputs,
        warnings: Warnings::default(),
        models: Vec::new(),
        shared: BTreeMap::new(),
    };
    contain_panic(|| conversion.stages())?;
    let mut outputs = conversion.models;
    outputs.extend(
        conversion
            .shared
            .into_iter()
            .map(|(path, bytes)| Output { path, bytes }),
    );
    Ok(Converted {
        outputs,
        warnings: conversion.warnings.into_vec(),
        dependencies: conversion.inputs.dependencies(),
    })
}

/// Decoders and users' passes are others' code. Their panic must not end a batch.
pub(crate) fn contain_panic(work: impl FnOnce() -> Result<(), ErrorKind>) -> Result<(), ErrorKind> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        if let Some(&Shortage(bytes)) = panic.downcast_ref() {
            return Err(ErrorKind::OutOfMemory { bytes });
        }
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(ErrorKind::Internal(text.unwrap_or("no message").into()))
    })
}

impl Conversion<'_> {
    fn stages(&mut self) -> Result<(), ErrorKind> {
        let Job {
            source,
            settings,
            passes,
        } = *self.job;
        let reader = read::reader_for(source).ok_or(ErrorKind::UnknownFormat)?;
        let selected = passes.select(settings, read::is_authored(source));
        let bytes = self.inputs.read_model()?;
        read::refuse_stand_in(&bytes)?;

        let mut context = read::Context {
            inputs: self.inputs,
            settings,
            warnings: &mut self.warnings,
        };
        let mut scene = match reader {
            Reader::Scene(read) => read(bytes, &mut context)?,
            Reader::Gltf(read) => {
                return authored::repack(read(bytes, &mut context)?, &selected, self);
            }
        };
        scene.separate_keys();
        scene.check().map_err(ErrorKind::Malformed)?;
        let enlarged = scene.space.metres_per_unit * settings.scale > 1.0;
        space::standardise(&mut scene, settings);
        if enlarged {
            scene.check().map_err(|cause| {
                ErrorKind::Setting(format!("once scaled, {cause}; lower the scale"))
            })?;
        }
        if settings.flip_uvs {
            space::flip_uvs(&mut scene);
        }
        let derived = passes.run(&selected, &mut scene, settings, &mut self.warnings)?;

        for (suffix, mut scene) in [(String::new(), scene)].into_iter().chain(derived) {
            let path = self.glb_path(&suffix)?;
            let bytes = self.write(&mut scene, &path)?;
            self.models.push(Output { path, bytes });
        }
        Ok(())
    }

    fn write(&mut self, scene: &mut Scene, path: &AssetPath) -> Result<Vec<u8>, ErrorKind> {
        let images = textures::place_all(scene, self);
        write::glb(scene, &images, path, &mut self.warnings)
    }

    /// The path of the GLB with `suffix` after the model's name.
    pub(crate) fn glb_path(&self, suffix: &str) -> Result<AssetPath, ErrorKind> {
        read::with_ending(self.job.source, &format!("{suffix}.glb"))
            .filter(|path| {
                !suffix.contains(['/', '\\']) && self.models.iter().all(|model| model.path != *path)
            })
            .ok_or_else(|| {
                ErrorKind::Setting(format!(
                    "the suffix {suffix:?} gives no new file name; choose another"
                ))
            })
    }
}
