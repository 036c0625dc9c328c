//! `.blend` and `.abc`, which an installed Blender exports as GLB by running `export.py`.

mod locate;
mod memory;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use image::ImageFormat;
use rpak_archive::Message;
use serde::Deserialize;
use serde_json::{Value, json};

use super::child::Program;
use crate::ErrorKind;
use crate::inputs::Found;
use crate::inputs::find::find;
use crate::inputs::placeholder::refuse_placeholder;
use crate::pixels::{encode, readers};
use crate::read::Context;
use crate::warning::WarningKind;
pub(super) use locate::identity;

const BLENDER: Program = Program {
    name: "Blender",
    limit: Duration::from_secs(15 * 60),
};

/// The entry point, then the modules that it imports.
const SCRIPTS: [(&str, &str); 4] = [
    ("export.py", include_str!("export.py")),
    ("rpak_files.py", include_str!("rpak_files.py")),
    ("rpak_glb.py", include_str!("rpak_glb.py")),
    ("rpak_scene.py", include_str!("rpak_scene.py")),
];

/// What the scripts ask for. Paths are absolute or relative to the model's folder.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Request {
    /// A copy of an image, as it would ship.
    Image(String),
    /// The place of a file that holds part of the model.
    File(String),
    /// A warning of something that glTF cannot hold.
    Warn(String, Option<String>),
    /// A warning of a texture that cannot be decoded.
    Damaged(String),
}

pub(super) fn read(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Vec<u8>, ErrorKind> {
    let size = bytes.len() as u64;
    drop(bytes);
    let model = super::model_file(context)?;
    let mut command = Command::new(locate::program(context.settings)?);
    let folder = tempfile::tempdir().map_err(|cause| BLENDER.cannot_run(cause))?;
    let folder = folder.path();
    for (name, text) in SCRIPTS {
        fs::write(folder.join(name), text).map_err(|cause| BLENDER.cannot_run(cause))?;
    }
    command
        .args(["--background", "--factory-startup", "--disable-autoexec"])
        // With more threads, sums such as a vertex's normal are added up in a varying order.
        .args(["--threads", "1", "--python-exit-code", "1", "--python"])
        .arg(folder.join(SCRIPTS[0].0))
        .arg("--")
        .arg(model)
        .env("TMPDIR", folder);

    let _share = memory::reserve(size);
    let mut requests = 0;
    BLENDER.run(command, folder, |request| {
        requests += 1;
        let request =
            serde_json::from_value(request).map_err(|cause| BLENDER.fault(cause.to_string()))?;
        answer(request, &folder.join(requests.to_string()), context)
    })
}

/// `spare` is a path that is free for a copy.
fn answer(request: Request, spare: &Path, context: &mut Context<'_>) -> Result<Value, ErrorKind> {
    match request {
        Request::Warn(cause, fix) => {
            let mut message = Message::from(cause);
            message.fix = fix;
            context.warnings.unsupported(message);
        }
        Request::Damaged(name) => context.warnings.add(
            WarningKind::MissingTexture,
            Message::new(
                format!("the texture \"{name}\" is damaged or not an image"),
                "save it as PNG",
            ),
        ),
        Request::File(name) => {
            let found = find(context.inputs, std::slice::from_ref(&name));
            let file = found.map_err(|cause| cause.message()).and_then(|found| {
                refuse_placeholder(&found.bytes)
                    .map_err(|cause| cause.message().after("cannot be used: "))?;
                Ok(found.file)
            });
            return match file {
                Ok(file) => Ok(file.to_string_lossy().into()),
                Err(cause) => Err(ErrorKind::Needs { name, cause }),
            };
        }
        Request::Image(name) => match find(context.inputs, std::slice::from_ref(&name)) {
            Ok(found) => {
                let (bytes, extension, ships) = match as_png_or_jpeg(&found) {
                    Some((bytes, extension)) => (bytes, extension, true),
                    None => (found.bytes, "image", false),
                };
                let stem = found.file.file_stem().unwrap_or_default().to_string_lossy();
                let copy = spare.join(format!("{stem}.{extension}"));
                fs::create_dir(spare)
                    .and_then(|()| fs::write(&copy, bytes))
                    .map_err(|cause| BLENDER.cannot_run(cause))?;
                return Ok(json!({ "copy": copy.to_string_lossy(), "ships": ships }));
            }
            Err(cause) => {
                let message = cause
                    .message()
                    .after(format_args!("the texture \"{name}\" "));
                context.warnings.add(WarningKind::MissingTexture, message);
            }
        },
    }
    Ok(Value::Null)
}

/// Blender passes these two formats through, so the script can tell the original by its bytes. What
/// cannot be decoded here, such as OpenEXR, is left to Blender.
fn as_png_or_jpeg(found: &Found) -> Option<(Vec<u8>, &'static str)> {
    // Of the formats decoded here, only TGA has no signature.
    match image::guess_format(&found.bytes).unwrap_or(ImageFormat::Tga) {
        ImageFormat::Png => Some((found.bytes.clone(), "png")),
        ImageFormat::Jpeg => Some((found.bytes.clone(), "jpg")),
        other => {
            let image = readers::as_stored(&found.bytes, other).ok()?;
            Some((encode::png(image).ok()?, "png"))
        }
    }
}
