//! A WebAssembly module, read as far as splitting it needs.

use std::ops::Range;

use rayon::prelude::*;
use wasm_encoder::{Encode, RawSection, Section, SectionId};
use wasmparser::{
    BinaryReader, Element, Export, FuncType, FunctionBody, Operator, Parser, Payload, TypeRef,
};

pub(super) type Result<T> = std::result::Result<T, wasmparser::BinaryReaderError>;

/// A section's id and its content.
pub(super) type NewSection = (u8, Vec<u8>);

/// The custom section of a module that is one part of a game. It holds a [`Layout`].
pub(super) const LAYOUT_SECTION: &str = "rpak";

/// Where the game's own functions are in a module. A function's slot is its number in the whole game.
#[derive(Clone, Copy, Default)]
pub(super) struct Layout {
    pub first_slot: u32,
    pub count: u32,
    /// The table through which the parts call each other. A whole module has none.
    pub table: Option<u32>,
}

#[derive(Default)]
pub(super) struct Module<'a> {
    /// Each but the custom ones, by its id.
    pub sections: Vec<(u8, &'a [u8])>,
    pub payloads: Vec<Payload<'a>>,
    pub types: Vec<FuncType>,
    /// The name of each imported function.
    pub imports: Vec<&'a str>,
    /// The type of each function, the imported ones first.
    pub function_types: Vec<u32>,
    pub exports: Vec<Export<'a>>,
    pub elements: Vec<Element<'a>>,
    pub bodies: Vec<FunctionBody<'a>>,
    pub layout: Layout,
}

/// What one function's code refers to.
pub(super) struct Function {
    /// A hash of its code, without the numbers that move when other code changes.
    pub shape: u64,
    /// A hash of the constants among those numbers.
    pub constants: u64,
    /// The first byte of each instruction.
    pub opcodes: Vec<u8>,
    pub mentions: Vec<Mention>,
    /// Whether it uses something that one module cannot share with another.
    pub is_tied_to_module: bool,
}

/// An instruction that names a function.
pub(super) struct Mention {
    pub place: Range<usize>,
    pub slot: u32,
    pub is_call: bool,
}

impl<'a> Module<'a> {
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut module = Self::default();
        for payload in Parser::new(0).parse_all(bytes) {
            let payload = payload?;
            if let Some((id, range)) = payload.as_section().filter(|it| it.0 != 0) {
                let content = bytes.get(range.start as usize..range.end as usize);
                module.sections.push((id, content.unwrap_or_default()));
            }
            module.add(payload)?;
        }
        if module.layout.table.is_none() {
            module.layout.first_slot = module.imports.len() as u32;
            module.layout.count = module.bodies.len() as u32;
        }
        Ok(module)
    }

    fn add(&mut self, payload: Payload<'a>) -> Result<()> {
        match &payload {
            Payload::TypeSection(types) => {
                self.types = types
                    .clone()
                    .into_iter_err_on_gc_types()
                    .collect::<Result<_>>()?;
            }
            Payload::ImportSection(imports) => {
                for import in imports.clone().into_imports() {
                    let import = import?;
                    if let TypeRef::Func(kind) = import.ty {
                        self.imports.push(import.name);
                        self.function_types.push(kind);
                    }
                }
            }
            Payload::FunctionSection(kinds) => {
                for kind in kinds.clone() {
                    self.function_types.push(kind?);
                }
            }
            Payload::ExportSection(exports) => {
                self.exports = exports.clone().into_iter().collect::<Result<_>>()?;
            }
            Payload::ElementSection(segments) => {
                self.elements = segments.clone().into_iter().collect::<Result<_>>()?;
            }
            Payload::CustomSection(section) if section.name() == LAYOUT_SECTION => {
                let mut reader = BinaryReader::new(section.data(), 0);
                self.layout = Layout {
                    first_slot: reader.read_var_u32()?,
                    count: reader.read_var_u32()?,
                    table: Some(reader.read_var_u32()?),
                };
            }
            Payload::CodeSectionEntry(body) => {
                self.bodies.push(body.clone());
                return Ok(());
            }
            _ => {}
        }
        self.payloads.push(payload);
        Ok(())
    }

    pub fn section(&self, id: SectionId) -> Option<&'a [u8]> {
        self.sections
            .iter()
            .find(|it| it.0 == id as u8)
            .map(|it| it.1)
    }

    /// The places in `bodies` of the game's own functions. A part has one of rpak's before them, and stubs after.
    pub fn own_bodies(&self) -> Range<usize> {
        let first = usize::from(self.layout.table.is_some());
        first..(first + self.layout.count as usize).min(self.bodies.len())
    }

    /// The game's own functions, which read the same in a part as in the whole module.
    pub fn functions(&self) -> Result<Vec<Function>> {
        let signatures =
            Vec::from_iter(self.types.iter().map(|it| hash(it.to_string().as_bytes())));
        let read = |at| self.function(at, &signatures);
        self.own_bodies().into_par_iter().map(read).collect()
    }

    fn function(&self, at: usize, signatures: &[u64]) -> Result<Function> {
        let body = &self.bodies[at];
        let (bytes, mut reader) = (body.as_bytes(), body.get_operators_reader()?);
        let position = |it: u64| (it - body.range().start) as usize;
        let signature = |kind: u32| {
            signatures
                .get(kind as usize)
                .copied()
                .unwrap_or_default()
                .to_le_bytes()
        };
        let mut shape = bytes[..position(reader.original_position())].to_vec();
        shape.extend(signature(self.function_types[self.imports.len() + at]));

        let (mut opcodes, mut mentions, mut is_tied_to_module) = (Vec::new(), Vec::new(), false);
        let mut constants = Vec::new();
        // The last constant, and the length of `shape` before it.
        let mut constant = (0, 0);
        while !reader.eof() {
            let (operator, start) = reader.read_with_offset()?;
            let place = position(start)..position(reader.original_position());
            let code = &bytes[place.clone()];
            let mut mention = |slot, is_call| {
                mentions.push(Mention {
                    place: place.clone(),
                    slot,
                    is_call,
                })
            };
            opcodes.push(code[0]);
            is_tied_to_module |= is_tied(&operator);
            match operator {
                // With the constant and the call through the table around it, this stands for one plain call.
                Operator::Call { function_index } if self.is_slot_function(function_index) => {}
                Operator::CallIndirect { table_index, .. }
                    if Some(table_index) == self.layout.table =>
                {
                    mention(constant.0, true);
                    shape.truncate(constant.1);
                    constants.pop();
                    shape.push(CALL);
                }
                Operator::Call { function_index }
                | Operator::ReturnCall { function_index }
                | Operator::RefFunc { function_index } => {
                    mention(self.slot_of(function_index), code[0] == CALL);
                    shape.push(code[0]);
                }
                Operator::CallIndirect { type_index, .. } => shape.extend(signature(type_index)),
                Operator::I32Const { value } => {
                    constant = (value as u32, shape.len());
                    constants.push(value.to_le_bytes());
                    shape.extend(if value.unsigned_abs() < 256 {
                        code
                    } else {
                        &code[..1]
                    });
                }
                // Numbers between these are often an address and a function's number. Larger ones are type ids.
                Operator::I64Const { value } if (256..1 << 52).contains(&value) => {
                    shape.push(code[0])
                }
                // A load or a store with so long an offset is one of a static variable.
                _ if (0x28..=0x3e).contains(&code[0]) && code.len() > 4 => shape.push(code[0]),
                _ => shape.extend(code),
            }
        }
        Ok(Function {
            shape: hash(&shape),
            constants: hash(constants.as_flattened()),
            opcodes,
            mentions,
            is_tied_to_module,
        })
    }

    fn is_slot_function(&self, index: u32) -> bool {
        self.layout.table.is_some() && index as usize == self.imports.len()
    }

    fn slot_of(&self, index: u32) -> u32 {
        let first = (self.imports.len() + self.own_bodies().start) as u32;
        index
            .checked_sub(first)
            .map_or(index, |it| it + self.layout.first_slot)
    }

    /// Its section of the same kind as `added`, with the entries of that after its own.
    pub fn extended(&self, added: &impl Section) -> Result<NewSection> {
        let own = self.sections.iter().find(|it| it.0 == added.id());
        joined(own.map_or(NO_ENTRIES, |it| it.1), added)
    }

    /// The module with these sections in place of its own, and no custom ones but its `layout`.
    pub fn with_sections(&self, new: &[NewSection], layout: Layout) -> Vec<u8> {
        let sections = self.sections.iter().map(|&(id, old)| {
            let new = new.iter().find(|it| it.0 == id);
            (id, new.map_or(old, |it| &it.1))
        });
        assemble(sections, layout)
    }
}

pub(super) const CALL: u8 = 0x10;

pub(super) fn assemble<'a>(
    sections: impl Iterator<Item = (u8, &'a [u8])>,
    layout: Layout,
) -> Vec<u8> {
    let mut module = wasm_encoder::Module::new();
    for (id, data) in sections {
        module.section(&RawSection { id, data });
    }
    if let Some(table) = layout.table {
        let mut data = Vec::new();
        LAYOUT_SECTION.encode(&mut data);
        for number in [layout.first_slot, layout.count, table] {
            number.encode(&mut data);
        }
        module.section(&RawSection { id: 0, data: &data });
    }
    module.finish()
}

/// The content of an empty section.
const NO_ENTRIES: &[u8] = &[0];

pub(super) fn encoded(section: &impl Section) -> Result<NewSection> {
    joined(NO_ENTRIES, section)
}

/// A section that has the entries of the content `old`, and then those of `new`.
fn joined(old: &[u8], new: &impl Section) -> Result<NewSection> {
    let mut encoded = Vec::new();
    new.encode(&mut encoded);
    let [mut first, mut second] = [old, &encoded].map(|it| BinaryReader::new(it, 0));
    let _length = second.read_var_u32()?;
    let mut content = Vec::new();
    (first.read_var_u32()? + second.read_var_u32()?).encode(&mut content);
    content.extend(&old[first.current_position()..]);
    content.extend(&encoded[second.current_position()..]);
    Ok((new.id(), content))
}

pub(super) fn hash(bytes: &[u8]) -> u64 {
    let mut start = [0; 8];
    start.copy_from_slice(&blake3::hash(bytes).as_bytes()[..8]);
    u64::from_le_bytes(start)
}

fn is_tied(operator: &Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        MemoryInit { .. }
            | DataDrop { .. }
            | TableInit { .. }
            | ElemDrop { .. }
            | RefFunc { .. }
            | ReturnCall { .. }
            | Throw { .. }
            | Catch { .. }
            | TryTable { .. }
    )
}
