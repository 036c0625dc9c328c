//! Adds the clips of other files to a character.
//!
//! Each file is first converted to its bare clips. Its bones are then matched to the character's by name, and its
//! keys are brought into the character's units and axes.

mod append;
mod binding;
mod matching;
mod retarget;
mod rig;
mod tracks;
mod travel;

use std::collections::{BTreeMap, BTreeSet};

use rpak_archive::Message;
use serde_json::{Value, json};

use self::binding::Binding;
use self::rig::Rig;
use super::document::{Gltf, list};
use super::{fixups, prune, roots};
use crate::conversion::Conversion;
use crate::inputs::Inputs;
use crate::inputs::find::file_name;
use crate::scene::{Channel, Clip, Property};
use crate::warning::{WarningKind, Warnings};
use crate::write::put;
use crate::{ErrorKind, Settings};

/// The clips of one file.
pub(crate) struct Bare<'a> {
    /// The file's, as a user would name it.
    pub path: &'a str,
    /// What [`extract`] gave.
    pub glb: &'a [u8],
    pub in_place: bool,
}

/// The nodes and clips of the glTF or GLB `file`, as a GLB that only [`add`] reads.
pub(crate) fn extract(
    file: &[u8],
    is_authored: bool,
    conversion: &mut Conversion<'_>,
) -> Result<Vec<u8>, ErrorKind> {
    let mut document = Gltf::parse(file, conversion.inputs)?;
    fixups::make_clips_readable(&mut document, &mut conversion.warnings)?;
    let mut json = json!({"asset": {"version": "2.0"}});
    for key in ["animations", "nodes", "scenes"] {
        put(&mut json, key, document.json[key].clone());
    }
    let meshes = list(&document.json["meshes"]).iter();
    let meshes = meshes.map(|it| json!({"extras": {"targetNames": it["extras"]["targetNames"]}}));
    put(&mut json, "meshes", Value::from_iter(meshes));
    if is_authored {
        roots::transform(&mut json, conversion.job.settings);
    }
    prune::live_data(&document, &mut json)?.into_whole_glb(json)
}

/// The glTF or GLB `character`, with the clips of `files` after its own. `inputs` has its buffers.
pub(crate) fn add(
    character: &[u8],
    files: &[Bare],
    settings: &Settings,
    inputs: &mut Inputs,
    warnings: &mut Warnings,
) -> Result<Vec<u8>, ErrorKind> {
    let document = Gltf::parse(character, inputs)?;
    let rig = Rig::of(&document.json);
    let mut own = tracks::read_clips(&document)?;
    let (mut added, mut sources) = (Vec::new(), BTreeMap::new());
    for file in files {
        let in_file = |cause| ErrorKind::Clips {
            name: file.path.into(),
            cause: Box::new(cause),
        };
        for mut clip in adapt(file, &rig, settings, inputs, warnings).map_err(in_file)? {
            if let Some(other) = sources
                .insert(clip.name.clone(), file.path)
                .filter(|it| *it != file.path)
            {
                let cause = format!("{other} also gives a clip named {:?}", clip.name);
                return Err(in_file(ErrorKind::Unfit(Message::new(cause, "rename one"))));
            }
            if own.iter().any(|it| it.name == clip.name) {
                let cause = format!(
                    "{} hides the model's own clip named {:?}",
                    file.path, clip.name
                );
                warnings.add(
                    WarningKind::RepairedValue,
                    Message::new(cause, "rename one"),
                );
            }
            if file.in_place {
                travel::remove(&mut clip, &rig);
            }
            added.push(clip);
        }
    }
    drop_needless(&mut added, &own, &rig);

    let mut changed = Vec::new();
    for (at, clip) in own.iter_mut().enumerate().filter(|_| settings.in_place) {
        let channels = travel::remove(clip, &rig).into_iter();
        changed.extend(channels.map(|it| (at, it, clip.channels[it].clone())));
    }
    let is_binary = rpak_archive::glb::is_glb(character);
    append::write(&document, &rig, &changed, &added, is_binary, warnings)
}

/// The clips of `file`, for the `character` and named after the file.
fn adapt(
    file: &Bare,
    character: &Rig,
    settings: &Settings,
    inputs: &mut Inputs,
    warnings: &mut Warnings,
) -> Result<Vec<Clip>, ErrorKind> {
    let document = Gltf::parse(file.glb, inputs)?;
    let (rig, mut clips) = (Rig::of(&document.json), tracks::read_clips(&document)?);
    let moves = |clip: &Clip| !clip.channels.iter().all(|it| it.is_constant());
    if clips.len() > 1 {
        // Mixamo and MotionBuilder leave this take beside the real one.
        clips.retain(|it| it.name != "Take 001" || moves(it));
    }
    let unfit = |cause: &str, fix: &str| Err(ErrorKind::Unfit(Message::new(cause, fix)));
    if clips.iter().all(|it| it.channels.is_empty()) {
        return unfit(
            "it has no animation",
            "export it with one, or leave it out of `clips`",
        );
    }
    let binding = Binding::new(&rig, &clips, character, settings.up_axis);
    let mut lacking = binding.lacking(&clips);
    lacking.extend(binding.lacking_targets(&clips));
    let lacking = lacking.join(", ");
    if !binding.is_moved_by(&clips) {
        let cause = format!("the character has none of its bones or morph targets ({lacking})");
        return unfit(
            &cause,
            "give them the same names, or leave it out of `clips`",
        );
    }
    let mut warn = |kind, fault: &str| {
        let cause = format!("{} {fault}", file.path);
        warnings.add(kind, Message::new(cause, "export both from one skeleton"));
    };
    if !lacking.is_empty() {
        let fault = format!("moves bones or morph targets that the character lacks: {lacking}");
        warn(WarningKind::MissingData, &fault);
    }
    if binding.is_guess {
        let fault = "has other bone axes and another rest pose, so its poses may be twisted";
        warn(WarningKind::GuessedValue, fault);
    }

    let name = file_name(file.path);
    let stem = name.rsplit_once('.').map_or(name, |it| it.0);
    // Some stores put a still pose beside the motion in each file.
    let has_one_motion = clips.iter().filter(|it| moves(it)).count() == 1;
    let mut adapted = Vec::<Clip>::new();
    let numbered = clips.iter().enumerate();
    for (number, clip) in numbered.filter(|it| !it.1.channels.is_empty()) {
        let mut name = format!("{stem}/{}", clip.name);
        if clips.len() == 1 || has_one_motion && moves(clip) {
            name = stem.into();
        } else if clip.name.is_empty() || adapted.iter().any(|it| it.name == name) {
            name = format!("{stem}/{number}");
        }
        let channels = retarget::channels(&binding, clip);
        let mut values = channels.iter().flat_map(|it| &it.values);
        if values.any(|it| !it.is_finite()) {
            return unfit(
                "a bone or a node above it has a scale of zero",
                "give it a size",
            );
        }
        if !channels.is_empty() {
            let extras = clip.extras.clone();
            adapted.push(Clip {
                name,
                channels,
                extras,
            });
        }
    }
    Ok(adapted)
}

/// Takes out the keys that say nothing. A channel at rest stays if it has to undo what another clip did.
fn drop_needless(added: &mut [Clip], own: &[Clip], rig: &Rig) {
    let all = own.iter().chain(&*added).flat_map(|it| &it.channels);
    let moved = BTreeSet::from_iter(
        all.filter(|it| !rig.is_at_rest(it))
            .map(|it| (it.node, it.property)),
    );
    for clip in added {
        // This one stays whole, as its last key is the clip's length.
        let rank = |it: &Channel| (it.end().to_bits(), !it.is_constant());
        let longest = (0..clip.channels.len()).max_by_key(|&at| rank(&clip.channels[at]));
        let mut positions = 0..;
        clip.channels.retain_mut(|channel| {
            if positions.next() == longest {
                return true;
            }
            if channel.is_constant() && channel.property != Property::MorphWeights {
                channel.keep_one_key();
            }
            moved.contains(&(channel.node, channel.property))
        });
    }
}
