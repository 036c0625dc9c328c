//! Assimp's long tail. A second copy of this program reads the file, and hands back plain data.

mod data;
mod scene;
pub(super) mod worker;

use std::fs;
use std::time::Duration;

use rpak_archive::Message;
use serde_json::Value;

use super::child::Program;
use crate::ErrorKind;
use crate::inputs::find::find;
use crate::read::Context;
use crate::scene::Scene;
use crate::warning::WarningKind;

const ASSIMP: Program = Program {
    name: "Assimp",
    limit: Duration::from_secs(5 * 60),
};

pub(super) fn read(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let model = super::model_file(context)?;
    let name = model.file_name().unwrap_or_default().to_string_lossy();
    let extension = model.extension().unwrap_or_default().to_ascii_lowercase();
    warn_of_format(&extension.to_string_lossy(), &bytes, context);

    let cannot_run = |cause| ASSIMP.cannot_run(cause);
    let folder = tempfile::tempdir().map_err(cannot_run)?;
    let command = super::worker::command(&format!("./{name}"))
        .ok_or(ErrorKind::NoWorker)?
        .map_err(cannot_run)?;
    let result = ASSIMP.run(command, folder.path(), |request| {
        let path = request.as_str().unwrap_or_default();
        let found;
        let content = if path == name {
            &bytes
        } else if let Ok(file) = find(context.inputs, &[path.into()]) {
            found = file;
            &found.bytes
        } else {
            return Ok(Value::Bool(false));
        };
        let mended = (extension == "md5mesh").then(|| with_crlf(content));
        let content = mended.as_ref().unwrap_or(content);
        fs::write(folder.path().join(worker::COPY), content).map_err(cannot_run)?;
        Ok(Value::Bool(true))
    })?;
    let model = postcard::from_bytes(&result).map_err(|cause| ASSIMP.fault(cause.to_string()))?;
    scene::build(model, context.warnings)
}

/// After a bare line feed, Assimp's MD5 parser skips the next header line, such as `frameRate`.
fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    let lines = text.lines().flat_map(|line| [line, "\r\n"]);
    lines.collect::<String>().into_bytes()
}

/// Names what Assimp drops without a word.
fn warn_of_format(extension: &str, bytes: &[u8], context: &mut Context<'_>) {
    let frames = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let settings = context.settings;
    let first_frame = (
        WarningKind::UnsupportedFeature,
        Message::new("only its first frame is read", "export it as glTF"),
    );
    let (kind, message) = match extension {
        "md2" if frames(40) > Some(1) => first_frame,
        "md3" if frames(76) > Some(1) => first_frame,
        "3mf" | "amf" if settings.scale == 1.0 && settings.up_axis.is_none() => (
            WarningKind::GuessedValue,
            Message::new(
                "its unit and up axis are not read",
                "for millimetres with Z up, \
             set the scale to 0.001 and the up axis to z",
            ),
        ),
        _ => return,
    };
    context.warnings.add(kind, message);
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_host_that_has_not_enabled_the_worker_is_not_run_again() {
        let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/models/buoy.3ds");
        let result = crate::Importer::new().convert(model.as_ref(), &Default::default());
        assert!(matches!(
            result.unwrap_err().kind,
            crate::ErrorKind::NoWorker
        ));
    }
}
