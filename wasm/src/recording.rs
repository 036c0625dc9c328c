//! Makes a game note which of its functions run.

use wasm_encoder::{
    CodeSection, ExportKind, ExportSection, ImportSection, InstructionSink, MemArg, MemArgTarget,
    MemorySection, MemoryType, SectionId,
};

use super::coverage::{self, Keys};
use super::module::{Module, Result, encoded};

/// The memory that has a byte for each slot, which its function sets.
const MARKS: &str = "rpak:ran";

/// A game whose functions each set a byte when they run.
#[derive(Default)]
pub struct Instrumented {
    /// These take the place of the game's own.
    pub parts: Vec<Vec<u8>>,
    /// The slot and the keys of each function.
    pub keys: Vec<(u32, Keys)>,
}

/// The result is empty for a game with threads, which imports its memory and is never split.
pub fn instrument(parts: &[Vec<u8>]) -> Result<Instrumented> {
    let modules = parts.iter().map(|it| Module::read(it));
    let modules: Vec<_> = modules.collect::<Result<_>>()?;
    let memory = modules.first().and_then(|it| it.section(SectionId::Memory));
    if memory.is_none() {
        return Ok(Instrumented::default());
    }
    let functions: Vec<_> = modules
        .iter()
        .map(Module::functions)
        .collect::<Result<_>>()?;
    let both = modules.iter().zip(functions.iter().map(Vec::as_slice));
    let keys = coverage::keys(&Vec::from_iter(both));
    let slots = keys.last().map_or(0, |it| it.0 + 1);
    let parts = modules.iter().map(|it| instrumented(it, slots));
    Ok(Instrumented {
        parts: parts.collect::<Result<_>>()?,
        keys,
    })
}

/// `part` with a mark at the start of each function. The game has this many `slots`.
fn instrumented(part: &Module, slots: u32) -> Result<Vec<u8>> {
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
