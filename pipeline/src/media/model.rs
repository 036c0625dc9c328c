//! The images inside a glTF or a GLB.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io::{self, Read, Seek};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rpak_archive::glb;
use serde::Deserialize;

use super::Window;

/// Enough for the header of any format.
const HEAD: usize = 150;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct GltfImages {
    images: Vec<Image>,
    textures: Vec<Texture>,
    buffer_views: Vec<View>,
    buffers: Vec<Buffer>,
}

#[derive(Deserialize)]
struct Texture {
    source: Option<usize>,
}

#[derive(Deserialize)]
struct Buffer {
    uri: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Image {
    name: Option<String>,
    mime_type: Option<String>,
    uri: Option<String>,
    buffer_view: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct View {
    buffer: usize,
    byte_offset: u64,
    byte_length: u64,
}

/// The first bytes of each. A model that does not parse has none, and is the importer's to report.
pub fn embedded_images(file: &mut Window<impl Read + Seek>) -> io::Result<Vec<Vec<u8>>> {
    let header = glb::Header::parse(&file.head);
    let (start, len) = match &header {
        Some(header) => (header.json().start, header.json_len.into()),
        None => (0, file.size),
    };
    let document: GltfImages = serde_json::from_slice(&file.at(start, len)?).unwrap_or_default();
    let mut heads = Vec::new();
    for image in &document.images {
        let views = &document.buffer_views;
        let view = image.buffer_view.and_then(|at| views.get(at));
        if let (Some(view), Some(header)) = (view.filter(|it| it.buffer == 0), &header) {
            let start = view.byte_offset.saturating_add(header.binary_start());
            heads.push(file.at(start, HEAD as u64)?);
        } else if let Some((_, text)) = image.uri.as_ref().and_then(|it| it.split_once(";base64,"))
        {
            heads.extend(STANDARD.decode(text.get(..HEAD / 3 * 4).unwrap_or(text)));
        }
    }
    Ok(heads)
}

/// An image that the model's own file holds.
pub(super) struct Embedded {
    /// Its name in quotes, or else its number.
    pub name: String,
    pub mime_type: Option<String>,
    pub bytes: Vec<u8>,
}

/// The images that Bevy decodes as it loads the model, which are those that a texture uses.
pub(super) fn textures(file: &[u8]) -> impl Iterator<Item = Embedded> {
    let (json, binary) = glb::chunks(file).unwrap_or((file, None));
    let document: GltfImages = serde_json::from_slice(json).unwrap_or_default();
    let buffers = Vec::from_iter(document.buffers.iter().map(|buffer| match &buffer.uri {
        Some(uri) => data_uri(uri).map(|(_, bytes)| Cow::Owned(bytes)),
        None => binary.map(Cow::Borrowed),
    }));
    let used = BTreeSet::from_iter(document.textures.iter().filter_map(|it| it.source));
    used.into_iter().filter_map(move |number| {
        let image = document.images.get(number)?;
        let (mime_type, bytes) = match image.buffer_view {
            Some(view) => {
                let view = document.buffer_views.get(view)?;
                let buffer = buffers.get(view.buffer)?.as_ref()?;
                let bytes = part(buffer, view.byte_offset, view.byte_length);
                (None, bytes.into())
            }
            None => {
                let (mime_type, bytes) = data_uri(image.uri.as_ref()?)?;
                (Some(mime_type.into()), bytes)
            }
        };
        Some(Embedded {
            name: (image.name.as_ref()).map_or(number.to_string(), |it| format!("{it:?}")),
            mime_type: image.mime_type.clone().or(mime_type),
            bytes,
        })
    })
}

/// Fewer than `len` bytes where `bytes` end.
fn part(bytes: &[u8], start: u64, len: u64) -> &[u8] {
    let [start, end] = [start, start.saturating_add(len)].map(|it| it.min(bytes.len() as u64));
    &bytes[start as usize..end as usize]
}

/// The MIME type and the bytes, which are empty if they do not decode.
fn data_uri(uri: &str) -> Option<(&str, Vec<u8>)> {
    let (mime_type, text) = uri.strip_prefix("data:")?.split_once(";base64,")?;
    let text = Vec::from_iter(percent_encoding::percent_decode_str(text));
    Some((mime_type, STANDARD.decode(text).unwrap_or_default()))
}
