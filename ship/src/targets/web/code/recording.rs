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
use super::module::{self, Module, joined};
use super::{Keys, ListedPart, coverage};
use crate::targets::web::html::Html;
use crate::targets::web::page::read_text;

/// The memory that has a byte for each slot, which its function sets.
const MARKS: &str = "rpak:ran";

/// Changes the code beside the `page`. Gives the slot and the keys of each function, or none if the code ships plain.
pub(crate) fn instrument(page: &Path) -> Result<Vec<(u32, Keys)>, Error> {
    let elements = Html::new(read_text(page)?).elements();
    let list = elements.iter().find_map(|it| it.get("data-code"));
    let parts: Vec<ListedPart> = list
        .and_then(|it| serde_json::from_str(it).ok())
        .unwrap_or_default();
    let file = |name: &String| page.with_file_name(Path::new(name).file_name().unwrap_or_default());
    let failed = |cause: &dyn std::fmt::Display| {
        Error::new(
            code::RUNTIME,
            format!("the release's code cannot be read: {cause}"),
        )
    };

    let unpack = |part: &ListedPart| {
        let pieces: Result<Vec<_>, _> = part.files.iter().map(|it| fs::read(file(it))).collect();
        pieces
            .and_then(|it| decompress(&it.concat()))
            .map_err(|it| failed(&it))
    };
    let bytes: Vec<_> = parts.par_iter().map(unpack).collect::<Result<_, _>>()?;
    let modules = bytes
        .iter()
        .map(|it| Module::read(it))
        .collect::<Result<Vec<_>, _>>();
    let modules = modules.map_err(|it| failed(&it))?;
    // A game with threads imports its memory, and is never split.
    if modules
        .first()
        .is_none_or(|it| it.section(SectionId::Memory).is_none())
    {
        return Ok(Vec::new());
    }
    let functions = modules
        .iter()
        .map(Module::functions)
        .collect::<Result<Vec<_>, _>>();
    let functions = functions.map_err(|it| failed(&it))?;
    let keys = coverage::keys(&Vec::from_iter(
        modules.iter().zip(functions.iter().map(Vec::as_slice)),
    ));

    let slots = keys.last().map_or(0, |it| it.0 + 1);
    for (part, module) in parts.iter().zip(&modules) {
        let marked = instrumented(module, slots).map_err(|it| failed(&it))?;
        let mut content = compress(&marked, true, |_| {}).map_err(|it| failed(&it))?;
        // The page joins a part's files, so the first can hold it all.
        for name in &part.files {
            fs::write(file(name), std::mem::take(&mut content)).map_err(Error::io(page))?;
        }
    }
    Ok(keys)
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
    if let Some(own) = part.section(SectionId::Memory) {
        let (mut memories, mut exports) = (MemorySection::new(), ExportSection::new());
        sections.push((
            SectionId::Memory,
            joined(Some(own), memories.memory(marks))?,
        ));
        exports.export(MARKS, ExportKind::Memory, 1);
        sections.push((
            SectionId::Export,
            joined(part.section(SectionId::Export), &exports)?,
        ));
    } else {
        let mut imports = ImportSection::new();
        imports.import("first", MARKS, marks);
        sections.push((
            SectionId::Import,
            joined(part.section(SectionId::Import), &imports)?,
        ));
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
    sections.push((SectionId::Code, joined(None, &code)?));
    Ok(part.with_sections(&sections, part.layout))
}
