//! Cooks the images inside a glTF or GLB. No index changes, so extensions stay right.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde_json::Value;

use super::settings::TextureSettings;
use super::{depth, encode};
use crate::WarningKind;
use crate::authored::MESHOPT;
use crate::authored::document::{chunks, index, inline, list, parse_json};
use crate::cook::task::CookedFile;
use crate::cook::usage::{self, Usage};
use crate::images::encode::{Encoded, core_format};
use crate::write::buffer::Buffer;

pub(super) fn cook(settings: &TextureSettings, asset: &mut CookedFile) -> Result<(), String> {
    let glb = chunks(&asset.bytes);
    let (text, binary) = glb.unwrap_or((&asset.bytes, None));
    let mut json = parse_json(text).map_err(|cause| format!("it is not glTF: {cause}"))?;
    let (uses, binary) = (usage::by_image(&json), binary.unwrap_or_default());
    let ranges = Vec::from_iter(list(&json["bufferViews"]).iter().map(range));
    // By view, since several images may share one.
    let (mut cooked, mut changed) = (BTreeMap::<usize, Encoded>::new(), false);

    for at in 0..list(&json["images"]).len() {
        let image = &mut json["images"][at];
        let view = index(&image["bufferView"]);
        let source = match (view, image["uri"].as_str()) {
            (Some(view), _) => ranges
                .get(view)
                .and_then(|it| binary.get(it.clone()?))
                .map(Cow::from),
            (_, uri) => uri.and_then(|uri| inline(uri).ok()?).map(Cow::from),
        };
        let Some(source) = source.filter(|bytes| core_format(bytes).is_some()) else {
            continue;
        };
        let usage = settings.usage.or(uses.get(&at).copied());
        if depth::must_keep(&source, settings, usage) {
            let text = format!("its image {at} is not cooked, because it {}", depth::CAUSE);
            asset.warnings.add(WarningKind::NotApplied, text);
            continue;
        }
        let result = encode::cook(&source, settings, usage.unwrap_or(Usage::Color));
        let Some(result) = result.map_err(|cause| format!("its image {at} {cause}"))? else {
            continue;
        };
        let mime = result.format.mime;
        (image["mimeType"], changed) = (mime.into(), true);
        match view {
            Some(view) => _ = cooked.insert(view, result),
            None => {
                image["uri"] = format!("data:{mime};base64,{}", BASE64.encode(result.bytes)).into()
            }
        }
    }
    if changed && glb.is_some() {
        let buffer = rebuilt(&mut json, binary, &ranges, cooked);
        asset.bytes = buffer.into_glb(&json).map_err(|cause| cause.to_string())?;
    } else if changed {
        asset.bytes = json.to_string().into_bytes();
    }
    Ok(())
}

/// The part of the first buffer that a view, or its compressed form, takes.
fn range(view: &Value) -> Option<Range<usize>> {
    let start = index(&view["byteOffset"]).unwrap_or(0);
    let end = start.checked_add(index(&view["byteLength"])?)?;
    (view["buffer"] == 0).then_some(start..end)
}

/// The buffer without the old images, and with the cooked ones at its end.
fn rebuilt<'a>(
    json: &mut Value,
    binary: &'a [u8],
    ranges: &[Option<Range<usize>>],
    cooked: BTreeMap<usize, Encoded>,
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
        view["byteLength"] = image.bytes.len().into();
        view["byteOffset"] = buffer.append(image.bytes.into()).into();
    }
    if let Some(length) = json
        .pointer_mut("/buffers/0/byteLength")
        .filter(|_| buffer.len() > 0)
    {
        *length = buffer.len().into();
    }
    buffer
}
