//! Files that are not what their names say: Git LFS pointers, and empty, cut or misnamed media.

use std::fs::File;
use std::io;

use rpak_registry::Kind;

use super::{Depth, has_meta};
use crate::media::{End, Format, Window, end};
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Problem, code};

const RESTORE: &str = "restore it, or export it again";

pub(super) fn problem(
    setup: &Setup,
    file: &Shipped,
    files: &[Shipped],
    depth: Depth,
) -> Option<Problem> {
    // What rpak made has no stamp, and the importer has read each model.
    if file.stamp.is_none() || file.model.is_some() {
        return None;
    }
    let found = inspect(setup, file, files, depth);
    found.unwrap_or_else(|cause| {
        Some(Problem::error(
            code::IO,
            &file.path,
            None,
            cause.to_string(),
        ))
    })
}

fn inspect(
    setup: &Setup,
    file: &Shipped,
    files: &[Shipped],
    depth: Depth,
) -> io::Result<Option<Problem>> {
    let error = |code, text: String| Some(Problem::error(code, &file.path, None, text));
    let warning = |code, text| error(code, text).map(Problem::into_warning);
    if file.size == 0 {
        let media = [
            Kind::Texture,
            Kind::Audio,
            Kind::Font,
            Kind::Model,
            Kind::Video,
        ];
        let problem = error(code::DAMAGED_FILE, format!("the file is empty; {RESTORE}"));
        return Ok(problem.filter(|_| media.contains(&Kind::of(&file.path))));
    }
    let (pointer_sizes, named) = match depth {
        // Only the digits of the size and the line ends vary, unless LFS has extensions.
        Depth::Build => (125..=142, None),
        Depth::Check => (40..=1024, Format::of_path(&file.path)),
    };
    if named.is_none() && !pointer_sizes.contains(&file.size) {
        return Ok(None);
    }
    let mut window = Window::open(File::open(&file.place)?, file.size)?;
    if window.head.starts_with(b"version https://git-lfs") {
        let text = "this is a Git LFS pointer, not the file itself; run `git lfs pull`";
        return Ok(error(code::UNFETCHED_FILE, text.into()));
    }
    let Some(named) = named else {
        return Ok(None);
    };

    let found = Format::of_head(&window.head);
    let Some(format) = found.or((!named.has_signature()).then_some(named)) else {
        let text = format!("its content is not {}; {RESTORE}", named.name);
        // A sound may start with tags, and a `.meta` file may name any loader.
        let is_sound = named.kind == Kind::Audio && may_be_sound(&window.head);
        return Ok(if is_sound || has_meta(file, files) {
            None
        } else {
            error(code::WRONG_CONTENT, text)
        });
    };
    if format != named && !has_meta(file, files) {
        let (is, says) = (format.name, named.name);
        let text = format!(
            "its content is {is}, but its extension says {says}; rename it, or export it again"
        );
        // Bevy finds a sound's format from its content, and so does a cook an image's.
        let is_cooked = !setup
            .config
            .cooking(&setup.profile, file.names())
            .is_empty();
        let may_load = format.kind == named.kind && (named.kind == Kind::Audio || is_cooked);
        return Ok(if may_load {
            warning(code::WRONG_CONTENT, text)
        } else {
            error(code::WRONG_CONTENT, text)
        });
    }
    Ok(match end(format, &mut window)? {
        End::Whole => None,
        End::Unmarked => warning(
            code::DAMAGED_FILE,
            format!("it lacks its end mark, so it may be cut short; {RESTORE}"),
        ),
        End::Cut => error(
            code::DAMAGED_FILE,
            format!("it is cut short at {} bytes; {RESTORE}", file.size),
        ),
    })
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
