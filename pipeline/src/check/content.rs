//! Files that are not what their names say: Git LFS pointers, and empty or misnamed media.

use std::fs::File;
use std::io;

use rpak_archive::Message;
use rpak_registry::Kind;

use super::has_meta;
use super::loading::{self, RESTORE};
use crate::cache::verdicts::Verdicts;
use crate::media::{MediaFormat, Window};
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Diagnostic, code};

/// With `verdicts`, media are decoded too. Without them, hardly any file is opened.
pub(super) fn problems(
    setup: &Setup,
    file: &Shipped,
    files: &[Shipped],
    verdicts: Option<&Verdicts>,
) -> io::Result<Vec<Diagnostic>> {
    // The importer has read each model, but not the images that it left as they were.
    let is_source = file.stamp.is_some() && file.model.is_none();
    if is_source && let Some(problem) = stand_in(file, verdicts.is_some())? {
        return Ok(vec![problem]);
    }
    let Some(verdicts) = verdicts else {
        return Ok(Vec::new());
    };
    if file.path.has_extension(&["glb", "gltf"]) {
        return loading::problems(setup, verdicts, file, None);
    }
    let Some(named) = MediaFormat::of_path(&file.path) else {
        return Ok(Vec::new());
    };

    let error = |text| Diagnostic::at(code::WRONG_CONTENT, &file.path, text);
    let head = Window::open(File::open(&file.place)?, file.size)?.head;
    let is_sound = named.kind == Kind::Audio && may_be_sound(&head);
    let found =
        MediaFormat::of_head(&head).or((is_sound || !named.has_signature()).then_some(named));
    // A `.meta` file may name any loader.
    let has_meta = has_meta(file, files);
    let Some(format) = found else {
        let text = Message::new(format!("its content is not {}", named.name), RESTORE);
        return Ok(Vec::from_iter((!has_meta).then(|| error(text))));
    };
    let mut problems = Vec::new();
    if format != named && !has_meta {
        let (is, says) = (format.name, named.name);
        let misnamed = error(Message::new(
            format!("its content is {is}, but its extension says {says}"),
            "rename it, or export it again",
        ));
        // Bevy finds a sound's format from its content, and so does a cook an image's.
        let rules = setup.cooking(file);
        let may_load =
            format.kind == named.kind && (named.kind == Kind::Audio || !rules.is_empty());
        if !may_load {
            return Ok(vec![misnamed]);
        }
        problems.push(misnamed.into_warning());
    }
    problems.extend(loading::problems(setup, verdicts, file, Some(format))?);
    Ok(problems)
}

/// The problem of an empty media file or a Git LFS pointer.
fn stand_in(file: &Shipped, is_thorough: bool) -> io::Result<Option<Diagnostic>> {
    let error = |code, text: Message| Diagnostic::at(code, &file.path, text);
    let is_media = matches!(
        Kind::of(&file.path),
        Kind::Texture | Kind::Audio | Kind::Font | Kind::Model | Kind::Video
    );
    if file.size == 0 && is_media {
        let text = Message::new("the file is empty", RESTORE);
        return Ok(Some(error(code::DAMAGED_FILE, text)));
    }
    // Only the digits of the size and the line ends vary, unless LFS has extensions.
    let pointer_sizes = if is_thorough { 40..=1024 } else { 125..=142 };
    if !pointer_sizes.contains(&file.size) {
        return Ok(None);
    }
    let is_pointer = std::fs::read(&file.place)?.starts_with(b"version https://git-lfs");
    let text = Message::new(
        "this is a Git LFS pointer, not the file itself",
        "run `git lfs pull`",
    );
    Ok(is_pointer.then(|| error(code::UNFETCHED_FILE, text)))
}

/// Whether it starts as an MP3, AAC, MP4 or AIFF file does.
fn may_be_sound(head: &[u8]) -> bool {
    matches!(
        head,
        [b'I', b'D', b'3', ..]
            | [0xff, 0xe0..=0xff, ..]
            | [_, _, _, _, b'f', b't', b'y', b'p', ..]
            | [b'F', b'O', b'R', b'M', ..]
    )
}
