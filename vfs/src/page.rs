//! The pack of a page. Its bytes stay in JavaScript's memory, since WebAssembly's never shrinks.
//!
//! The page's loader either puts all of them in `globalThis.rpakBytes`, or fetches ranges for the
//! calls to `globalThis.rpakStream`.

use std::io;

use js_sys::wasm_bindgen::{JsCast, JsValue};
use js_sys::{Array, Function, Promise, Reflect, Uint8Array, global};
use rpak_archive::{Entry, Extent, Opener, Pack, ReadAt, Source};
use wasm_bindgen_futures::JsFuture;

use crate::Error;

fn property(owner: &JsValue, name: &str) -> JsValue {
    Reflect::get(owner, &name.into()).unwrap_or_default()
}

fn whole_bytes() -> Option<Uint8Array> {
    property(&global(), "rpakBytes").dyn_into().ok()
}

fn copy(bytes: Option<Uint8Array>, buffer: &mut [u8]) -> io::Result<()> {
    let bytes = bytes.filter(|it| it.length() as usize == buffer.len());
    bytes.ok_or(io::ErrorKind::UnexpectedEof)?.copy_to(buffer);
    Ok(())
}

struct Whole;

impl ReadAt for Whole {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let (start, len) = (offset as u32, buffer.len() as u32);
        copy(
            whole_bytes().map(|all| all.subarray(start, start + len)),
            buffer,
        )
    }
}

pub(crate) fn whole_pack() -> Option<Source> {
    Some(Source::custom(Whole, whole_bytes()?.length().into()))
}

pub(crate) fn is_tested() -> bool {
    property(&global(), "rpakTest").is_object()
}

/// Adds a line to the play that `rpak test` records.
pub(crate) fn record(line: &str) {
    if let Ok(lines) = property(&property(&global(), "rpakTest"), "recorded").dyn_into::<Array>() {
        lines.push(&line.into());
    }
}

fn loader() -> JsValue {
    property(&global(), "rpakStream")
}

pub(crate) fn is_streamed() -> bool {
    loader().is_object()
}

fn thrown(error: JsValue) -> io::Error {
    let text = property(&error, "message").as_string();
    io::Error::other(text.unwrap_or_else(|| format!("{error:?}")))
}

fn call(method: &str, arguments: &[JsValue]) -> io::Result<JsValue> {
    let function: Function = property(&loader(), method).dyn_into().map_err(thrown)?;
    function
        .apply(&loader(), &arguments.iter().collect())
        .map_err(thrown)
}

/// One file of a streamed pack, by its name.
struct Streamed(String);

impl ReadAt for Streamed {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        let [start, end] = [offset, offset + buffer.len() as u64].map(|it| (it as f64).into());
        copy(
            call("read", &[self.0.as_str().into(), start, end])?
                .dyn_into()
                .ok(),
            buffer,
        )
    }

    fn is_remote(&self) -> bool {
        true
    }
}

pub(crate) fn open(opener: &Opener) -> Result<Pack, Error> {
    let source = |name: &str| {
        let size = call("size", &[name.into()])?.as_f64();
        Ok(size.map(|size| Source::custom(Streamed(name.into()), size as u64)))
    };
    let main = property(&loader(), "main").as_string().unwrap_or_default();
    let found = source(&main).and_then(|it| it.ok_or(io::ErrorKind::InvalidData.into()));
    let found = found.map_err(|cause| Error::io(main.as_ref(), cause))?;
    Ok(opener.open_split_source(&main, found, |part| {
        let name = format!("{}.{part}.rpak", main.trim_end_matches(".rpak"));
        (name.clone(), source(&name))
    })?)
}

fn describe(extent: &Extent) -> JsValue {
    let [start, end] = [extent.range.start, extent.range.end].map(|it| JsValue::from(it as f64));
    let key = format!("{:.32}", extent.key);
    Array::of4(&extent.file.as_str().into(), &start, &end, &key.into()).into()
}

async fn settled(method: &str, extents: &[Extent], more: &[JsValue]) -> io::Result<JsValue> {
    let extents: Array = extents.iter().map(describe).collect();
    let promise: Promise = call(method, &[&[extents.into()], more].concat())?.unchecked_into();
    JsFuture::from(promise).await.map_err(thrown)
}

/// Extents that the loader keeps in memory, by its number for them.
#[derive(Debug)]
pub(crate) struct Held(f64);

impl Drop for Held {
    fn drop(&mut self) {
        _ = call("release", &[self.0.into()]);
    }
}

/// Has the loader bring the `extents` of `entry`, and checks them.
pub(crate) async fn hold(entry: &Entry, extents: &[Extent]) -> Result<Held, Error> {
    let failed = |cause| Error::io(entry.path().as_str().as_ref(), cause);
    let bring = async || {
        // `rpak export web` looks for this name, to know that the game can wait for its files.
        let number = settled("rpakHoldExtents", extents, &[])
            .await
            .map_err(failed)?;
        let held = Held(number.as_f64().unwrap_or_default());
        if let Err(error) = entry.check_extents(|_| {}) {
            drop(held);
            _ = settled("forget", extents, &[]).await;
            return Err(error.into());
        }
        Ok(held)
    };
    match bring().await {
        // The browser's cache may be damaged, and is rid of those bytes by now.
        Err(Error::Pack(error)) if error.is_corrupt() => bring().await,
        result => result,
    }
}

/// Has the loader put `extents` in its cache, behind all that the game waits for.
pub(crate) async fn prefetch(
    extents: &[Extent],
    progress: impl Fn(u64) + 'static,
) -> io::Result<()> {
    let listener = js_sys::wasm_bindgen::closure::Closure::<dyn Fn(f64)>::new(move |bytes: f64| {
        progress(bytes as u64);
    });
    settled("prefetch", extents, &[listener.as_ref().clone()])
        .await
        .map(drop)
}
