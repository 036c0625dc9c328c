//! A glTF's JSON and the bytes of its buffers, as the file has them.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use rpak_archive::{AssetPath, Message, glb};
pub(super) use rpak_references::gltf::spellings;
use serde_json::Value;

use crate::ErrorKind;
use crate::inputs::Inputs;
use crate::inputs::find::find;
use crate::inputs::placeholder::refuse_placeholder;

/// The extensions that compress a buffer view with meshopt.
pub const MESHOPT: [&str; 2] = ["EXT_meshopt_compression", "KHR_meshopt_compression"];
pub(super) const DRACO: &str = "KHR_draco_mesh_compression";

pub(super) struct Gltf<'a> {
    pub(super) json: Value,
    pub(super) buffers: Vec<BufferData<'a>>,
}

/// The content of one buffer.
#[derive(Default)]
pub(super) struct BufferData<'a> {
    /// Nothing for a buffer that only a decompressor fills.
    pub(super) bytes: Option<Cow<'a, [u8]>>,
    /// The file that holds it, if that can ship as it is.
    pub(super) asset: Option<AssetPath>,
}

impl<'a> Gltf<'a> {
    pub(super) fn parse(file: &'a [u8], inputs: &mut Inputs) -> Result<Self, ErrorKind> {
        let (text, mut chunk) = if glb::is_glb(file) {
            glb::chunks(file).ok_or_else(|| {
                ErrorKind::malformed("the file is cut short, or is not a GLB of version 2")
            })?
        } else {
            (file, None)
        };
        let json = parse_json(text).map_err(|cause| {
            ErrorKind::malformed(format_args!("it is cut short or not glTF ({cause})"))
        })?;
        let version = json["asset"]["version"].as_str().unwrap_or_default();
        if !version.starts_with("2.") {
            return Err(ErrorKind::malformed("it is not glTF 2"));
        }
        for key in [
            "accessors",
            "animations",
            "buffers",
            "bufferViews",
            "images",
            "materials",
            "meshes",
            "nodes",
            "scenes",
            "skins",
            "textures",
        ] {
            let are_objects = |it: &Value| it.is_array() && list(it).iter().all(Value::is_object);
            if !json.get(key).is_none_or(are_objects) {
                return Err(ErrorKind::malformed(format_args!(
                    "its {key:?} are not a list of objects"
                )));
            }
        }
        let buffers = list(&json["buffers"]).iter().map(|buffer| {
            let mut data = match buffer["uri"].as_str() {
                Some(uri) => fetch(uri, inputs)?,
                None => BufferData {
                    bytes: chunk.take().map(Cow::Borrowed),
                    asset: None,
                },
            };
            let length = index(&buffer["byteLength"]).unwrap_or(usize::MAX);
            match &mut data.bytes {
                Some(bytes) if bytes.len() < length => {
                    let name = buffer["uri"]
                        .as_str()
                        .filter(|uri| !uri.starts_with("data:"))
                        .unwrap_or("its buffer");
                    return Err(ErrorKind::malformed(format_args!("{name} is cut short")));
                }
                Some(Cow::Borrowed(bytes)) => *bytes = &bytes[..length],
                Some(Cow::Owned(bytes)) => bytes.truncate(length),
                None if buffer["extensions"].is_object() => {}
                None => return Err(ErrorKind::malformed("a buffer has no data")),
            }
            Ok(data)
        });
        Ok(Self {
            buffers: buffers.collect::<Result<_, _>>()?,
            json,
        })
    }

    /// Whether a fix-up has added a buffer.
    pub(super) fn has_new_data(&self) -> bool {
        let mut buffers = self.buffers.iter().zip(list(&self.json["buffers"]));
        buffers.any(|(data, entry)| {
            matches!(data.bytes, Some(Cow::Owned(_))) && entry.get("uri").is_none()
        })
    }

    /// The item of the top-level list `key` that `reference` names.
    pub(super) fn item(&self, key: &str, reference: &Value) -> Result<&Value, ErrorKind> {
        let item = index(reference).and_then(|at| self.json[key].get(at));
        item.ok_or_else(|| {
            ErrorKind::malformed(format_args!(
                "index {reference} into its {key} is out of range"
            ))
        })
    }

    /// The bytes of a view, unless they are compressed.
    pub(super) fn view(&self, view: &Value) -> Result<Option<&[u8]>, ErrorKind> {
        let fault = || ErrorKind::malformed("a buffer view is out of range");
        let data = index(&view["buffer"])
            .and_then(|at| self.buffers.get(at))
            .ok_or_else(fault)?;
        let Some(bytes) = &data.bytes else {
            return Ok(None);
        };
        let rest = bytes.get(index(&view["byteOffset"]).unwrap_or(0)..);
        rest.and_then(|rest| rest.get(..index(&view["byteLength"])?))
            .map(Some)
            .ok_or_else(fault)
    }
}

pub fn parse_json(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_str(encoding_rs::UTF_8.decode(bytes).0.trim_end_matches('\0'))
}

fn fetch(uri: &str, inputs: &mut Inputs) -> Result<BufferData<'static>, ErrorKind> {
    if let Some(bytes) = inline(uri)? {
        return Ok(BufferData {
            bytes: Some(bytes.into()),
            asset: None,
        });
    }
    let paths = spellings(uri);
    let fault = |cause| ErrorKind::Needs {
        name: paths[0].clone(),
        cause,
    };
    let found = find(inputs, &paths).map_err(|cause| fault(cause.message()))?;
    if let Err(ErrorKind::LfsPointer) = refuse_placeholder(&found.bytes) {
        return Err(fault(Message::new(
            "is a Git LFS pointer",
            "run `git lfs pull`",
        )));
    }
    Ok(BufferData {
        asset: inputs.asset_path(&found.file),
        bytes: Some(found.bytes.into()),
    })
}

/// The content of a `data:` URI.
pub fn inline(uri: &str) -> Result<Option<Vec<u8>>, ErrorKind> {
    let Some(rest) = uri.strip_prefix("data:") else {
        return Ok(None);
    };
    let bytes = rest
        .split_once(";base64,")
        .and_then(|(_, text)| BASE64.decode(text).ok());
    bytes
        .map(Some)
        .ok_or_else(|| ErrorKind::malformed("a data URI is not valid base64"))
}

/// The mime type of a buffer in a `data:` URI.
pub(super) const OCTET_STREAM: &str = "application/octet-stream";

pub fn data_uri(mime: &str, bytes: &[u8]) -> String {
    let mut uri = format!("data:{mime};base64,");
    BASE64.encode_string(bytes, &mut uri);
    uri
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn index(value: &Value) -> Option<usize> {
    value.as_u64()?.try_into().ok()
}

/// The items of the list `key` of `owner`. A list that is absent stays so.
pub(super) fn list_mut<'a>(owner: &'a mut Value, key: &str) -> &'a mut [Value] {
    let items = owner.get_mut(key).and_then(Value::as_array_mut);
    items.map_or(&mut [], Vec::as_mut_slice)
}

/// The items of the list `inner` of each item of the list `outer`, such as the channels of all clips.
pub fn nested<'a>(json: &'a Value, outer: &str, inner: &str) -> impl Iterator<Item = &'a Value> {
    list(&json[outer])
        .iter()
        .flat_map(move |it| list(&it[inner]))
}

/// The item of the list `key` of `owner` that `reference` names, or null.
pub fn lookup<'a>(owner: &'a Value, key: &str, reference: &Value) -> &'a Value {
    index(reference).map_or(&Value::Null, |at| &owner[key][at])
}

/// The accessors of `TEXCOORD_0`, `TEXCOORD_1` and so on, or of the sets with another `prefix`.
pub(super) fn attribute_sets<'a>(attributes: &'a Value, prefix: &str) -> Vec<&'a Value> {
    Vec::from_iter((0..).map_while(|set| attributes.get(format!("{prefix}_{set}"))))
}

pub(super) fn name_of(item: &Value) -> String {
    item["name"].as_str().unwrap_or_default().into()
}

/// The name of an item for a message, or else its index.
pub(super) fn label(item: &Value, at: usize) -> String {
    item["name"]
        .as_str()
        .map_or_else(|| at.to_string(), Into::into)
}

/// Adds `item` to the list `key` of `owner`, and returns its index.
pub(super) fn push(owner: &mut Value, key: &str, item: Value) -> usize {
    if let Some(items) = owner[key].as_array_mut() {
        items.push(item);
        return items.len() - 1;
    }
    owner[key] = vec![item].into();
    0
}

pub(super) fn remove(owner: &mut Value, key: &str) -> Option<Value> {
    owner.as_object_mut()?.remove(key)
}
