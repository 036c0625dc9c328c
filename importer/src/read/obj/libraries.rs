//! Fetches an OBJ's material libraries.

use rpak_archive::Message;

use crate::ErrorKind;
use crate::inputs::find::find;
use crate::inputs::placeholder::refuse_placeholder;
use crate::read::Context;

pub(super) struct Library {
    /// Its path, as the OBJ wrote it.
    pub(super) name: String,
    /// Nothing if it could not be read, of which there has been a warning.
    pub(super) text: Option<String>,
}

pub(super) fn read(lines: &[String], context: &mut Context<'_>) -> Vec<Library> {
    let library = |name: &str| Library {
        name: name.into(),
        text: fetch(name, context)
            .map_err(|cause| {
                let message = cause.after(format_args!("the material library \"{name}\" "));
                context.warnings.missing_data(message);
            })
            .ok(),
    };
    names(lines).into_iter().map(library).collect()
}

fn fetch(name: &str, context: &mut Context<'_>) -> Result<String, Message> {
    let found = find(context.inputs, &[name.into()]).map_err(|cause| cause.message())?;
    context.inputs.mark_import_only(&found.file);
    match refuse_placeholder(&found.bytes) {
        Err(ErrorKind::LfsPointer) => {
            Err(Message::new("is a Git LFS pointer", "run `git lfs pull`"))
        }
        Err(ErrorKind::WebPage) => Err(Message::new("is a web page", "download the raw file")),
        _ => Ok(encoding_rs::UTF_8.decode(&found.bytes).0.into()),
    }
}

/// A line may list several libraries and a name may hold spaces, so only `.mtl` ends a name.
fn names(lines: &[String]) -> Vec<&str> {
    let mut names = Vec::new();
    for line in lines {
        let mut rest = line.as_str();
        while !rest.is_empty() && !rest.starts_with('#') {
            let ends = |word: &[u8]| {
                word[..4].eq_ignore_ascii_case(b".mtl") && b" \t\"".contains(&word[4])
            };
            let extension = rest.as_bytes().windows(5).position(ends);
            let (name, later) = rest.split_at(extension.map_or(rest.len(), |at| at + 5));
            let name = name.trim().trim_matches('"');
            if !names.contains(&name) {
                names.push(name);
            }
            rest = later.trim_start();
        }
    }
    names
}
