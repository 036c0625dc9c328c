//! Replaces the images inside a glTF or GLB. No index changes, so extensions stay right.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use rpak_archive::Message;
use rpak_archive::glb::chunks;
use rpak_importer::Buffer;
use rpak_importer::gltf::document::{MESHOPT, data_uri, index, inline, list, parse_json};
use rpak_importer::pixels::encode::Encoded;
use serde_json::Value;

/// What takes the place of an image.
pub enum Change {
    Image(Encoded),
    /// The URI of a file.
    File(String),
}

pub struct Model<'a> {
    pub json: Value,
    /// That of a GLB.
    pub binary: Option<&'a [u8]>,
}

impl<'a> Model<'a> {
    pub fn read(file: &'a [u8]) -> Result<Self, Message> {
        let glb = chunks(file);
        let text = glb.map_or(file, |(text, _)| text);
        Ok(Self {
            json: parse_json(text).map_err(|cause| format!("it is not glTF: {cause}"))?,
            binary: glb.map(|(_, binary)| binary.unwrap_or_default()),
        })
    }

    /// The index and the bytes of each image that is inside it.
    pub fn images(&self) -> impl Iterator<Item = (usize, Cow<'a, [u8]>)> {
        let bytes = |image: &Value| match index(&image["bufferView"]) {
            Some(view) => {
                let range = range(&self.json["bufferViews"][view])?;
                Some(self.binary?.get(range)?.into())
            }
            None => Some(inline(image["uri"].as_str()?).ok()??.into()),
        };
        let images = list(&self.json["images"]).iter().enumerate();
        images.filter_map(move |(at, image)| Some((at, bytes(image)?)))
    }

    /// The file with these changes to the images of these indices.
    pub fn changed(self, changes: Vec<(usize, Change)>) -> Result<Vec<u8>, Message> {
        let Self { mut json, binary } = self;
        // By view, since several images may share one.
        let mut new_views = BTreeMap::new();
        for (at, change) in changes {
            let image = &mut json["images"][at];
            match (change, index(&image["bufferView"])) {
                (Change::Image(new), Some(view)) => {
                    image["mimeType"] = new.format.mime.into();
                    new_views.insert(view, new.bytes);
                }
                (Change::Image(Encoded { bytes, format }), None) => {
                    image["mimeType"] = format.mime.into();
                    image["uri"] = data_uri(format.mime, &bytes).into();
                }
                (Change::File(uri), view) => {
                    image["uri"] = uri.into();
                    image.as_object_mut().and_then(|it| it.remove("bufferView"));
                    let has_view = |other: &Value| index(&other["bufferView"]) == view;
                    if let Some(view) = view.filter(|_| !list(&json["images"]).iter().any(has_view))
                    {
                        // A view cannot be empty.
                        new_views.insert(view, vec![0]);
                    }
                }
            }
        }
        let Some(binary) = binary else {
            return Ok(json.to_string().into_bytes());
        };
        let ranges = Vec::from_iter(list(&json["bufferViews"]).iter().map(range));
        let buffer = rebuilt(&mut json, binary, &ranges, new_views);
        buffer.into_glb(&json).map_err(|cause| cause.message())
    }
}

/// The part of the first buffer that a view, or its compressed form, takes.
fn range(view: &Value) -> Option<Range<usize>> {
    let start = index(&view["byteOffset"]).unwrap_or(0);
    let end = start.checked_add(index(&view["byteLength"])?)?;
    (view["buffer"] == 0).then_some(start..end)
}

/// The buffer without the old images, and with the new ones at its end.
fn rebuilt<'a>(
    json: &mut Value,
    binary: &'a [u8],
    ranges: &[Option<Range<usize>>],
    cooked: BTreeMap<usize, Vec<u8>>,
) -> Buffer<'a> {
    let others = (0..ranges.len()).filter(|view| !cooked.contains_key(view));
    let mut pointers = Vec::from_iter(others.map(|view| format!("/bufferViews/{view}")));
    for (view, name) in (0..ranges.len()).flat_map(|view| MESHOPT.map(|name| (view, name))) {
        pointers.push(format!("/bufferViews/{view}/extensions/{name}"));
    }
    let with_range = |pointer: String| Some((range(json.pointer(&pointer)?)?, pointer));
    let mut kept = Vec::from_iter(pointers.into_iter().filter_map(with_range));
    kept.sort_by_key(|(range, _)| range.start);

    // Views that overlap move as one, and by a multiple of four.
    let (mut buffer, mut run) = (Buffer::default(), 0..0_usize);
    let part = |run: &Range<usize>| Cow::from(binary.get(run.clone()).unwrap_or_default());
    for (range, pointer) in kept {
        if range.start >= run.end.next_multiple_of(4) {
            buffer.append(part(&run));
            run.start = range.start / 4 * 4;
        }
        run.end = run.end.max(range.end);
        if let Some(view) = json.pointer_mut(&pointer) {
            view["byteOffset"] = (buffer.len() + range.start - run.start).into();
        }
    }
    buffer.append(part(&run));
    for (view, image) in cooked {
        let view = &mut json["bufferViews"][view];
        view["byteLength"] = image.len().into();
        view["byteOffset"] = buffer.append(image.into()).into();
    }
    if let Some(length) = json
        .pointer_mut("/buffers/0/byteLength")
        .filter(|_| !buffer.is_empty())
    {
        *length = buffer.len().into();
    }
    buffer
}
