//! Serves layers and the members of packages to `openusd`, all through [`Inputs`].
//!
//! Paths are relative to the model's folder, and a package counts as a folder.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use openusd::ar::{Asset, ResolvedPath, Resolver};
use openusd::{usda::parser::Parser, usdc};
use rpak_archive::Message;

use crate::ErrorKind;
use crate::inputs::Inputs;
use crate::inputs::placeholder::refuse_placeholder;

/// The model's own path.
pub(super) const ROOT: &str = "<model>";
/// Added to a layer's resolved path, as it makes `openusd` tell text from binary by content.
const BY_CONTENT: &str = ".usd";
const MAX_BRACKETS: usize = 1000;
const MAX_PACKAGE_DEPTH: usize = 8;
const MAX_UNPACKED: u64 = 1 << 31;

#[derive(Clone)]
pub(super) struct Files(Rc<RefCell<State>>);

struct State {
    inputs: Inputs,
    contents: BTreeMap<String, Vec<u8>>,
    /// For each path asked for, the path of its layer in `contents`, or why there is none.
    layers: BTreeMap<String, Result<String, Message>>,
    unpacked: u64,
}

/// `openusd` wants to own its resolver, so the inputs move into it until this is dropped.
pub(super) struct BorrowedInputs<'a> {
    owner: &'a mut Inputs,
    pub(super) files: Files,
}

impl<'a> BorrowedInputs<'a> {
    pub(super) fn new(owner: &'a mut Inputs, model: Vec<u8>) -> Result<Self, ErrorKind> {
        let files = Files(Rc::new(RefCell::new(State {
            inputs: std::mem::replace(owner, Inputs::anywhere(Path::new(ROOT))),
            contents: BTreeMap::new(),
            layers: BTreeMap::new(),
            unpacked: 0,
        })));
        let loan = Self { owner, files };
        let layer = loan.files.0.borrow_mut().admit(ROOT, model, 0);
        let layer = layer.map_err(ErrorKind::Malformed)?;
        (loan.files.0.borrow_mut().layers).insert(ROOT.into(), Ok(layer));
        Ok(loan)
    }
}

impl Drop for BorrowedInputs<'_> {
    fn drop(&mut self) {
        std::mem::swap(self.owner, &mut self.files.0.borrow_mut().inputs);
    }
}

impl Files {
    /// The content of `path`, if it is in a package.
    pub(super) fn member(&self, path: &str) -> Option<Vec<u8>> {
        let mut state = self.0.borrow_mut();
        state.unpack_around(path);
        state.contents.get(path).cloned()
    }

    /// Why the layer that a file calls `name` could not be served.
    pub(super) fn failure(&self, name: &str) -> Option<Message> {
        let path = join("", name);
        let ending = path.trim_start_matches("../");
        let state = self.0.borrow();
        let mut failures = state.layers.iter().filter(|(_, layer)| layer.is_err());
        let (_, layer) = failures.find(|(path, _)| path.ends_with(ending))?;
        layer.clone().err()
    }

    /// The line of the model's first syntax error, which `openusd` leaves out of its message.
    pub(super) fn faulty_line(&self) -> Option<usize> {
        let state = self.0.borrow();
        let mut parser = Parser::new(str::from_utf8(state.contents.get(ROOT)?).ok()?);
        parser.parse().err()?;
        Some(parser.last_error_highlight()?.line)
    }
}

impl State {
    fn layer(&mut self, path: &str) -> Option<String> {
        if !self.layers.contains_key(path) {
            self.unpack_around(path);
            let bytes = match self.contents.get(path) {
                Some(bytes) => Ok(bytes.clone()),
                None if path.starts_with(ROOT) => Err("is not in the package".into()),
                None => match self.inputs.read(path) {
                    Ok(found) => Ok(found.bytes),
                    Err(cause) => Err(cause.message()),
                },
            };
            let layer = bytes.and_then(|bytes| {
                let depth = path.matches(".usdz/").count();
                let usable = refuse_placeholder(&bytes).map_err(|cause| cause.message());
                let layer = usable.and_then(|()| Ok(self.admit(path, bytes, depth)?));
                layer.map_err(|cause| cause.after("cannot be used: "))
            });
            self.layers.insert(path.into(), layer);
        }
        self.layers.get(path)?.clone().ok()
    }

    fn unpack_around(&mut self, path: &str) {
        if let Some((package, _)) = path.rsplit_once(".usdz/") {
            self.layer(&format!("{package}.usdz"));
        }
    }

    /// Stores a file, and returns the path of the layer that it is or that it starts with.
    fn admit(&mut self, path: &str, mut bytes: Vec<u8>, depth: usize) -> Result<String, String> {
        if bytes.starts_with(b"PK") {
            if depth >= MAX_PACKAGE_DEPTH {
                return Err("its packages are nested too deeply".into());
            }
            let first = self
                .unpack(path, bytes)
                .map_err(|cause| format!("the USDZ package is damaged or cut short ({cause})"))?
                .ok_or("the USDZ package holds no USD file")?;
            let bytes = self.contents.remove(&first).unwrap_or_default();
            return self.admit(&first, bytes, depth + 1);
        }
        if !bytes.starts_with(usdc::MAGIC) {
            let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
            if !text.trim_start().starts_with("#usda") {
                return Err(
                    "it is not USD, as it starts with neither `#usda` nor `PXR-USDC`".into(),
                );
            }
            if nests_too_deeply(&text) {
                return Err(format!("its brackets are nested over {MAX_BRACKETS} deep"));
            }
            bytes = text.trim_start().into();
        } else if !super::binary::tables_fit(&bytes)
            || crate::read::external::usd_trial::is_fatal(&bytes)
        {
            return Err("the binary USD data is damaged or cut short".into());
        }
        self.contents.insert(path.into(), bytes);
        Ok(path.into())
    }

    fn unpack(&mut self, path: &str, bytes: Vec<u8>) -> io::Result<Option<String>> {
        let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
        let mut first = None;
        for index in 0..archive.len() {
            let member = archive.by_index(index)?;
            let name = join(path, member.name().trim_start_matches('/'));
            if !name.starts_with(path) {
                continue;
            }
            let mut content = Vec::new();
            let room = MAX_UNPACKED.saturating_sub(self.unpacked);
            self.unpacked += member.take(room).read_to_end(&mut content)? as u64;
            if self.unpacked >= MAX_UNPACKED {
                return Err(io::Error::other("it unpacks to over 2 GiB"));
            }
            if first.is_none() && is_layer(&name) {
                first = Some(name.clone());
            }
            self.contents.insert(name, content);
        }
        Ok(first)
    }
}

impl Resolver for Files {
    fn create_identifier(&self, path: &str, anchor: Option<&ResolvedPath>) -> String {
        let anchor = anchor.map(ToString::to_string).unwrap_or_default();
        match path {
            "" => String::new(),
            _ if path.starts_with(ROOT) => path.into(),
            _ => join(anchor.rsplit_once('/').map_or("", |parts| parts.0), path),
        }
    }

    /// Textures are only given their place here. A later stage looks for them.
    fn resolve(&self, path: &str) -> Option<ResolvedPath> {
        if path != ROOT && !is_layer(path) {
            return Some(ResolvedPath::new(path));
        }
        let layer = self.0.borrow_mut().layer(path)?;
        Some(ResolvedPath::new(layer + BY_CONTENT))
    }

    fn resolve_for_new_asset(&self, _: &str) -> Option<ResolvedPath> {
        None
    }

    fn open_asset(&self, path: &ResolvedPath) -> io::Result<Box<dyn Asset>> {
        let (path, state) = (path.to_string(), self.0.borrow());
        let layer = path.strip_suffix(BY_CONTENT);
        let bytes = layer.and_then(|layer| state.contents.get(layer));
        let bytes = bytes.ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes.clone())))
    }

    fn get_modification_timestamp(&self, _: &str, _: &ResolvedPath) -> Option<SystemTime> {
        None
    }
}

pub(super) fn is_layer(path: &str) -> bool {
    let extension = path.trim_end_matches(']').rsplit('.').next().unwrap_or("");
    ["usd", "usda", "usdc", "usdz"].contains(&extension.to_ascii_lowercase().as_str())
}

/// `path` as seen from `folder`, with `a.usdz[b]` written `a.usdz/b`.
fn join(folder: &str, path: &str) -> String {
    let mut path = path.replace('\\', "/");
    if path.contains(".usdz[") {
        path = path.trim_end_matches(']').replace(".usdz[", ".usdz/");
    }
    if path.starts_with('/') || path.contains(":/") {
        return path;
    }
    let mut parts: Vec<&str> = folder.split_terminator('/').collect();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// The parser recurses without a limit.
fn nests_too_deeply(text: &str) -> bool {
    let (mut depth, mut rest) = (0_usize, text.as_bytes());
    while let Some((&byte, after)) = rest.split_first() {
        rest = after;
        match byte {
            b'(' | b'[' | b'{' if depth == MAX_BRACKETS => return true,
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            b'#' | b'"' | b'\'' | b'@' => {
                let triple = [byte; 3];
                let end = match byte {
                    b'#' => b"\n",
                    _ if rest.starts_with(&triple[1..]) => &triple[..],
                    _ => &triple[..1],
                };
                rest = &rest[end.len() - 1..];
                while !rest.is_empty() && !rest.starts_with(end) {
                    let escape = rest[0] == b'\\' && matches!(byte, b'"' | b'\'');
                    rest = rest.get(1 + usize::from(escape)..).unwrap_or_default();
                }
                rest = rest.get(end.len()..).unwrap_or_default();
            }
            _ => {}
        }
    }
    false
}
