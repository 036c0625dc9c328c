//! Makes a copy of a web release note which of its functions run.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use rpak_pipeline::{Error, code};
use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, ImportSection, InstructionSink, MemArg, MemArgTarget,
    MemorySection, MemoryType, SectionId,
};

use super::compress::{compress, decompress};
use super::module::{self, Module, encoded};
use super::{Keys, ListedPart, coverage};
use crate::paths::file_name;
use crate::targets::web::html::{Html, read_text};

/// The memory that has a byte for each slot, which its function sets.
const MARKS: &str = "rpak:ran";

/// Changes the code beside the `page`. Gives the slot and the keys of each function, or none if the code ships plain.
pub(crate) fn instrument(page: &Path) -> Result<Vec<(u32, Keys)>, Error> {
    let list = Html::new(read_text(page)?).first_value_of("data-code");
    let parts: Vec<ListedPart> =
        serde_json::from_str(&list.unwrap_or_default()).unwrap_or_default();
    let file = |name: &String| page.with_file_name(&*file_name(name.as_ref()));
    let unpack = |part: &ListedPart| {
        let pieces: Result<Vec<_>, _> = part.files.iter().map(|it| fs::read(file(it))).collect();
        decompress(&pieces?.concat())
    };
    let bytes: Result<Vec<_>, _> = parts.par_iter().map(unpack).collect();
    let bytes = bytes.map_err(unreadable)?;
    let modules: Result<Vec<_>, _> = bytes.iter().map(|it| Module::read(it)).collect();
    let modules = modules.map_err(unreadable)?;
    // A game with threads imports its memory, and is never split.
    if modules
        .first()
        .is_none_or(|it| it.section(SectionId::Memory).is_none())
    {
        return Ok(Vec::new());
    }
    let functions: Result<Vec<_>, _> = modules.iter().map(Module::functions).collect();
    let functions = functions.map_err(unreadable)?;
    let both = modules.iter().zip(functions.iter().map(Vec::as_slice));
    let keys = coverage::keys(&Vec::from_iter(both));

    let slots = keys.last().map_or(0, |it| it.0 + 1);
    for (part, module) in parts.iter().zip(&modules) {
        let marked = instrumented(module, slots).map_err(unreadable)?;
        let mut content = compress(&marked, true, |_| {}).map_err(unreadable)?;
        // The page joins a part's files, so the first can hold it all.
        for name in &part.files {
            fs::write(file(name), std::mem::take(&mut content)).map_err(Error::io(page))?;
        }
    }
    Ok(keys)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    let text = format!("the release's code cannot be read: {cause}");
    Error::new(code::RUNTIME, text)
}

/// `part` with a mark at the start of each function. The game has this many `slots`.
fn instrumented(part: &Module, slots: u32) -> module::Result<Vec<u8>> {
    let marks = MemoryType {
        minimum: u64::from(slots).div_ceil(1 << 16),
        maximum: None,
        memory64: false,
        shared: false,
        page_size_log2: None,
    };
    let mut sections = Vec::new();
    if part.section(SectionId::Memory).is_some() {
        sections.push(part.extended(MemorySection::new().memory(marks))?);
        sections.push(part.extended(ExportSection::new().export(MARKS, ExportKind::Memory, 1))?);
    } else {
        sections.push(part.extended(ImportSection::new().import("first", MARKS, marks))?);
    }

    let (mut code, own) = (CodeSection::new(), part.own_bodies());
    for (at, body) in part.bodies.iter().enumerate() {
        let start = body.get_operators_reader()?.original_position() - body.range().start;
        let (locals, instructions) = body.as_bytes().split_at(start as usize);
        let mut new = locals.to_vec();
        if own.contains(&at) {
            let slot = part.layout.first_slot as usize + at - own.start;
            let place = MemArg {
                offset: 0,
                align: 0,
                target: MemArgTarget::Memory(1),
                ordering: None,
            };
            InstructionSink::new(&mut new)
                .i32_const(slot as i32)
                .i32_const(1)
                .i32_store8(place);
        }
        new.extend(instructions);
        code.raw(&new);
    }
    sections.push(encoded(&code)?);
    Ok(part.with_sections(&sections, part.layout))
}
