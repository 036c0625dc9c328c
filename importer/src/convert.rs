//! The stages of one conversion, in order.

use std::collections::BTreeMap;

use rpak_archive::{AssetPath, Message};

use crate::conversion::{Conversion, Job};
use crate::inputs::Inputs;
use crate::inputs::placeholder::refuse_placeholder;
use crate::panics::contain_panic;
use crate::read::{self, Reader};
use crate::scene::{Scene, space};
use crate::warning::{WarningKind, Warnings};
use crate::write::{self, textures};
use crate::{Converted, ErrorKind, Output, formats, gltf};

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
    for (path, bytes) in conversion.shared {
        outputs.push(Output { path, bytes });
    }
    Ok(Converted {
        outputs,
        warnings: conversion.warnings.into_vec(),
        dependencies: conversion.inputs.dependencies(),
    })
}

impl Conversion<'_> {
    fn stages(&mut self) -> Result<(), ErrorKind> {
        let Job {
            source,
            settings,
            passes,
            only_clips,
        } = *self.job;
        let (reader, _) = read::converter_for(source).ok_or(ErrorKind::UnknownFormat)?;
        let selected = passes.select(settings, formats::is_authored(source));
        let bytes = self.inputs.read_model()?;
        refuse_placeholder(&bytes)?;

        let mut context = read::Context {
            inputs: self.inputs,
            settings,
            warnings: &mut self.warnings,
        };
        let mut scene = match reader {
            Reader::Scene(read) => read(bytes, &mut context)?,
            Reader::Gltf(read) if only_clips => {
                let file = read(bytes, &mut context)?;
                return self.keep_clips(&file, true);
            }
            Reader::Gltf(read) => {
                return gltf::repack(read(bytes, &mut context)?, &selected, self);
            }
        };
        scene.separate_keys();
        scene.check().map_err(ErrorKind::Malformed)?;
        let enlarged = scene.space.metres_per_unit * settings.scale > 1.0;
        space::standardise(&mut scene, settings);
        if enlarged {
            scene.check().map_err(|cause| {
                ErrorKind::Setting(Message::new(
                    format!("once scaled, {cause}"),
                    "lower the scale",
                ))
            })?;
        }
        if settings.flip_uvs {
            space::flip_uvs(&mut scene);
        }
        let derived = passes.run(&selected, &mut scene, settings, &mut self.warnings)?;

        if only_clips {
            let glb = write::glb(&mut scene, &BTreeMap::new(), source, &mut self.warnings)?;
            return self.keep_clips(&glb, false);
        }

        for (suffix, mut scene) in [(String::new(), scene)].into_iter().chain(derived) {
            let path = self.glb_path(&suffix)?;
            let bytes = self.write(&mut scene, &path)?;
            self.models.push(Output { path, bytes });
        }
        Ok(())
    }

    fn keep_clips(&mut self, file: &[u8], is_authored: bool) -> Result<(), ErrorKind> {
        let bytes = gltf::clips::extract(file, is_authored, self)?;
        let path = self.glb_path("")?;
        self.models.push(Output { path, bytes });
        // Only the clips ship. No kind tells a warning about a material or a mesh from one about a clip.
        let is_of_looks =
            |cause: &str| cause.starts_with("material ") || cause.starts_with("mesh ");
        self.warnings
            .retain(|it| it.kind != WarningKind::MissingTexture && !is_of_looks(&it.cause));
        Ok(())
    }

    fn write(&mut self, scene: &mut Scene, path: &AssetPath) -> Result<Vec<u8>, ErrorKind> {
        let images = textures::place_all(scene, self);
        let glb = write::glb(scene, &images, path, &mut self.warnings)?;
        gltf::fix_converted(glb, self)
    }
}
