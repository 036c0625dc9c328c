//! The images inside a glTF or a GLB.

use std::io::{self, Read, Seek};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;

use super::Window;
use super::window::little;

/// Enough for the header of any format.
const HEAD: usize = 150;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    images: Vec<Image>,
    buffer_views: Vec<View>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Image {
    uri: Option<String>,
    buffer_view: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct View {
    buffer: usize,
    byte_offset: u64,
}

/// The first bytes of each. A model that does not parse has none, and is the importer's to report.
pub(crate) fn embedded_images(file: &mut Window<impl Read + Seek>) -> io::Result<Vec<Vec<u8>>> {
    let is_glb = file.head.starts_with(b"glTF");
    let (start, len) = if is_glb {
        (20, little(&file.head, 12, 4))
    } else {
        (0, file.size)
    };
    let document: Document = serde_json::from_slice(&file.at(start, len)?).unwrap_or_default();
    let mut heads = Vec::new();
    for image in &document.images {
        let view = image
            .buffer_view
            .and_then(|at| document.buffer_views.get(at));
        if let Some(view) = view.filter(|view| is_glb && view.buffer == 0) {
            heads.push(file.at(
                view.byte_offset.saturating_add(start + len + 8),
                HEAD as u64,
            )?);
        } else if let Some((_, text)) = image.uri.as_ref().and_then(|it| it.split_once(";base64,"))
        {
            heads.extend(STANDARD.decode(text.get(..HEAD / 3 * 4).unwrap_or(text)));
        }
    }
    Ok(heads)
}
