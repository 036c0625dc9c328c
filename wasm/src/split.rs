//! Cuts a module into a first part, which starts the game, and parts with the functions that it can start without.
//!
//! Every function gets a slot in a table that all parts share, and a call to another part goes through that. Where
//! the slot may still be empty, the call first passes it to the *slot function*, which then has the page bring its part.
//! In the first part, a function's index is its slot. A later function that is named there by more than a call has a stub.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ops::Range;

use wasm_encoder::{
    CodeSection, ConstExpr, ElementSection, Elements, Encode, EntityType, ExportKind,
    ExportSection, FunctionSection, ImportSection, InstructionSink, RefType, SectionId,
    TableSection, TableType, TypeSection, ValType,
};
use wasmparser::{ElementItems, ElementKind, ExternalKind, Payload, TypeRef};

use super::module::{Function, Layout, Module, Result, assemble, encoded};

/// Chromium compiles at most 8 MB while the page waits, and a recording adds to each function.
const LARGEST_PART: usize = 5_000_000;
const ADDED_TO_FUNCTION: usize = 16;

/// One module of a game.
pub struct Part {
    /// The module.
    pub bytes: Vec<u8>,
    /// The number of its first function in the whole game.
    pub first_slot: u32,
}

struct Splitter<'a> {
    module: &'a Module<'a>,
    functions: &'a [Function],
    /// The slot of each function, by its index in the module.
    slots: Vec<u32>,
    /// The index of the function in each slot. The two of rpak's own functions hold nothing.
    indexes: Vec<u32>,
    /// The first slots hold the functions that later parts call. The first part leaves its others empty.
    offered: u32,
    first_late: u32,
    stubs: u32,
    /// What the parts share, the table of slots among it.
    shared: Vec<(ExportKind, u32, EntityType)>,
    table: u32,
}

/// The parts of `module`, with the functions that `is_idle` in the later ones. A module that has threads, or
/// anything else that wasm-bindgen does not write by default, is not split.
pub(super) fn split(
    module: &Module,
    functions: &[Function],
    is_idle: &[bool],
) -> Result<Option<Vec<Part>>> {
    let Some(mut shared) = shared_items(module)? else {
        return Ok(None);
    };
    let imports = module.imports.len() as u32;
    let named = named_functions(module, functions)?;
    let is_early = early_functions(module, functions, is_idle, &named);
    let is_late = |index: &u32| !is_early[*index as usize];
    let all = 0..module.function_types.len() as u32;
    let mut indexes = Vec::from_iter((0..imports).chain([0, 0]));
    let late = all.clone().filter(is_late);
    let mentions = late.flat_map(|it| &functions[(it - imports) as usize].mentions);
    let called_later = HashSet::<u32>::from_iter(mentions.map(|it| it.slot));
    let mut early = Vec::from_iter(all.clone().skip(imports as usize).filter(|it| !is_late(it)));
    // Functions that are alike compress best side by side.
    early.sort_by_key(|it| &functions[(it - imports) as usize].opcodes);
    let (offered, private): (Vec<u32>, Vec<u32>) =
        early.into_iter().partition(|it| called_later.contains(it));
    indexes.extend(offered);
    let offered = indexes.len() as u32;
    indexes.extend(private);
    let first_late = indexes.len() as u32;
    let mut is_placed = vec![false; all.len()];
    let mut place =
        |index: &u32| is_late(index) && !std::mem::replace(&mut is_placed[*index as usize], true);
    indexes.extend(named.into_iter().filter(&mut place));
    let stubs = indexes.len() as u32 - first_late;
    indexes.extend(all.clone().filter(place));
    if indexes.len() as u32 == first_late {
        return Ok(None);
    }

    let mut slots = Vec::from_iter(all);
    for (slot, index) in (0..).zip(&indexes).skip(imports as usize + 2) {
        slots[*index as usize] = slot;
    }
    let table = shared.iter().filter(|it| it.0 == ExportKind::Table).count() as u32;
    shared.push((ExportKind::Table, table, slot_table(indexes.len()).into()));
    let splitter = Splitter {
        module,
        functions,
        slots,
        indexes,
        offered,
        first_late,
        stubs,
        shared,
        table,
    };
    let mut parts = vec![splitter.first_part()?];
    for slots in splitter.later_ranges() {
        parts.push(splitter.later_part(slots)?);
    }
    Ok(Some(parts))
}

/// Whether each function goes into the first part. One that only idle functions call cannot have run, even if
/// it shares its key with one that has. The game can be entered at the `named` ones.
fn early_functions(
    module: &Module,
    functions: &[Function],
    is_idle: &[bool],
    named: &[u32],
) -> Vec<bool> {
    let imports = module.imports.len();
    let must_stay = |at: &usize| {
        functions[*at].is_tied_to_module || module.bodies[*at].as_bytes().len() > LARGEST_PART / 4
    };
    let if_needed = |index: u32| {
        (index as usize)
            .checked_sub(imports)
            .filter(|at| !is_idle[*at])
    };
    let mut due = Vec::from_iter((0..functions.len()).filter(must_stay));
    due.extend(named.iter().copied().filter_map(if_needed));

    let mut is_early = Vec::from_iter((0..imports + functions.len()).map(|it| it < imports));
    while let Some(at) = due.pop() {
        if !is_early[imports + at] {
            is_early[imports + at] = true;
            due.extend(
                functions[at]
                    .mentions
                    .iter()
                    .filter_map(|it| if_needed(it.slot)),
            );
        }
    }
    is_early
}

fn slot_table(length: usize) -> TableType {
    TableType {
        element_type: RefType::FUNCREF,
        table64: false,
        minimum: length as u64,
        maximum: Some(length as u64),
        shared: false,
    }
}

/// The module's tables, memory and globals, unless it is of a kind that is not split.
fn shared_items(module: &Module) -> Result<Option<Vec<(ExportKind, u32, EntityType)>>> {
    let mut items = Vec::new();
    let mut is_plain = [
        SectionId::Import,
        SectionId::Table,
        SectionId::Export,
        SectionId::Element,
    ]
    .iter()
    .all(|it| module.section(*it).is_some());
    is_plain &= (module.elements.iter()).all(|it| matches!(it.items, ElementItems::Functions(_)));
    for payload in &module.payloads {
        match payload {
            Payload::TableSection(tables) => {
                for (index, table) in (0..).zip(tables.clone()) {
                    items.push((ExportKind::Table, index, TypeRef::Table(table?.ty)));
                }
            }
            Payload::MemorySection(memories) => {
                for (index, memory) in (0..).zip(memories.clone()) {
                    items.push((ExportKind::Memory, index, TypeRef::Memory(memory?)));
                }
            }
            Payload::GlobalSection(globals) => {
                for (index, global) in (0..).zip(globals.clone()) {
                    let kind = global?.ty;
                    is_plain &= !kind.content_type.is_reference_type();
                    items.push((ExportKind::Global, index, TypeRef::Global(kind)));
                }
            }
            Payload::ImportSection(imports) => {
                is_plain &= imports.clone().into_imports().count() == module.imports.len()
            }
            Payload::StartSection { .. } => is_plain = false,
            _ => {}
        }
    }
    let items = items
        .into_iter()
        .map(|(kind, index, item)| Some((kind, index, item.try_into().ok()?)));
    Ok(items.collect::<Option<_>>().filter(|_| is_plain))
}

/// The functions that a table, an export or an instruction other than a call names. In the order of the
/// table, their stubs count upwards, and so compress to almost nothing.
fn named_functions(module: &Module, functions: &[Function]) -> Result<Vec<u32>> {
    let mut named = Vec::new();
    for segment in &module.elements {
        named.extend(functions_of(&segment.items)?);
    }
    let exports = (module.exports.iter()).filter(|it| it.kind == ExternalKind::Func);
    named.extend(exports.map(|it| it.index));
    let mentions = functions.iter().flat_map(|it| &it.mentions);
    named.extend(mentions.filter(|it| !it.is_call).map(|it| it.slot));
    Ok(named)
}

fn functions_of(items: &ElementItems) -> Result<Vec<u32>> {
    match items {
        ElementItems::Functions(indexes) => indexes.clone().into_iter().collect(),
        ElementItems::Expressions(..) => Ok(Vec::new()),
    }
}

/// That of the slot function and of the page's function that it calls. It comes after the module's own.
fn added_type() -> TypeSection {
    let mut added = TypeSection::new();
    added.ty().function([ValType::I32], [ValType::I32]);
    added
}

fn shared_name(kind: ExportKind, index: u32) -> String {
    format!("rpak:{kind:?}{index}")
}

impl Splitter<'_> {
    fn first_part(&self) -> Result<Part> {
        let slot_function = self.module.imports.len() as u32 + 1;
        let own = slot_function + 1..self.first_late;
        let stubs = self.first_late..self.first_late + self.stubs;
        let (mut kinds, mut code) = self.functions_in(own.clone(), slot_function);
        for slot in stubs {
            kinds.function(self.type_of(slot));
            code.raw(&self.stub(slot, slot_function));
        }
        let mut tables = TableSection::new();
        tables.table(slot_table(self.indexes.len()));
        let mut elements = self.elements()?;
        let present = Elements::Functions(Cow::Owned((0..self.offered).collect()));
        elements.active(Some(self.table), &ConstExpr::i32_const(0), present);

        let sections = [
            self.module.extended(&added_type())?,
            self.module.extended(&self.page_import())?,
            encoded(&kinds)?,
            self.module.extended(&tables)?,
            encoded(&self.exports())?,
            encoded(&elements)?,
            encoded(&code)?,
        ];
        let bytes = self.module.with_sections(&sections, self.layout(&own));
        Ok(Part {
            bytes,
            first_slot: 0,
        })
    }

    fn later_ranges(&self) -> Vec<Range<u32>> {
        let (mut ranges, mut size) = (Vec::<Range<u32>>::new(), LARGEST_PART);
        for slot in self.first_late..self.indexes.len() as u32 {
            let length = self.body(slot, &(0..0), 1).len() + ADDED_TO_FUNCTION;
            size += length;
            match ranges.last_mut().filter(|_| size <= LARGEST_PART) {
                Some(range) => range.end += 1,
                None => {
                    ranges.push(slot..slot + 1);
                    size = length;
                }
            }
        }
        ranges
    }

    fn later_part(&self, own: Range<u32>) -> Result<Part> {
        let mut imports = self.page_import();
        for (kind, index, item) in &self.shared {
            imports.import("first", &shared_name(*kind, *index), *item);
        }
        let (kinds, code) = self.functions_in(own.clone(), 1);
        let mut elements = ElementSection::new();
        let present = Elements::Functions(Cow::Owned((2..).take(own.len()).collect()));
        let offset = ConstExpr::i32_const(own.start as i32);
        elements.active(Some(self.table), &offset, present);
        let sections = [
            self.module.extended(&added_type())?,
            encoded(&imports)?,
            encoded(&kinds)?,
            encoded(&elements)?,
            encoded(&code)?,
        ];
        let sections = sections.iter().map(|(id, content)| (*id, &content[..]));
        let bytes = assemble(sections, self.layout(&own));
        Ok(Part {
            bytes,
            first_slot: own.start,
        })
    }

    fn layout(&self, own: &Range<u32>) -> Layout {
        Layout {
            first_slot: own.start,
            count: own.len() as u32,
            table: Some(self.table),
        }
    }

    fn page_import(&self) -> ImportSection {
        let mut imports = ImportSection::new();
        let kind = EntityType::Function(self.module.types.len() as u32);
        imports.import("rpak", "bring", kind);
        imports
    }

    fn type_of(&self, slot: u32) -> u32 {
        self.module.function_types[self.indexes[slot as usize] as usize]
    }

    /// The slot function, which gets that index, and then the functions in the slots `own`.
    fn functions_in(&self, own: Range<u32>, slot_function: u32) -> (FunctionSection, CodeSection) {
        let (mut kinds, mut code) = (FunctionSection::new(), CodeSection::new());
        let mut body = vec![0];
        let mut check = InstructionSink::new(&mut body);
        check.local_get(0).table_get(self.table).ref_is_null();
        check
            .if_(wasm_encoder::BlockType::Empty)
            .local_get(0)
            .call(slot_function - 1)
            .drop()
            .end();
        check.local_get(0).end();
        kinds.function(self.module.types.len() as u32);
        code.raw(&body);
        for slot in own.clone() {
            kinds.function(self.type_of(slot));
            code.raw(&self.body(slot, &own, slot_function));
        }
        (kinds, code)
    }

    /// The code of the function in `slot`, for the part that has the slots `own`.
    fn body(&self, slot: u32, own: &Range<u32>, slot_function: u32) -> Vec<u8> {
        let at = self.indexes[slot as usize] as usize - self.module.imports.len();
        let old = self.module.bodies[at].as_bytes();
        let (mut new, mut copied) = (Vec::new(), 0);
        for mention in &self.functions[at].mentions {
            new.extend(&old[copied..mention.place.start]);
            copied = mention.place.end;
            let target = self.slots[mention.slot as usize];
            if slot < self.first_late && (target < self.first_late || !mention.is_call) {
                new.push(old[mention.place.start]);
                target.encode(&mut new);
            } else if own.contains(&target) {
                InstructionSink::new(&mut new).call(target - own.start + slot_function + 1);
            } else {
                self.call_through_table(target, slot_function, &mut new);
            }
        }
        new.extend(&old[copied..]);
        new
    }

    fn call_through_table(&self, slot: u32, slot_function: u32, body: &mut Vec<u8>) {
        let mut code = InstructionSink::new(body);
        code.i32_const(slot as i32);
        if slot >= self.first_late {
            code.call(slot_function);
        }
        code.call_indirect(self.table, self.type_of(slot));
    }

    fn stub(&self, slot: u32, slot_function: u32) -> Vec<u8> {
        let mut body = vec![0];
        let kind = &self.module.types[self.type_of(slot) as usize];
        for parameter in 0..kind.params().len() {
            InstructionSink::new(&mut body).local_get(parameter as u32);
        }
        self.call_through_table(slot, slot_function, &mut body);
        InstructionSink::new(&mut body).end();
        body
    }

    fn exports(&self) -> ExportSection {
        let mut section = ExportSection::new();
        for export in &self.module.exports {
            let index = match export.kind {
                ExternalKind::Func => self.slots[export.index as usize],
                _ => export.index,
            };
            section.export(export.name, export.kind.into(), index);
        }
        for (kind, index, _) in &self.shared {
            section.export(&shared_name(*kind, *index), *kind, *index);
        }
        section
    }

    fn elements(&self) -> Result<ElementSection> {
        let mut section = ElementSection::new();
        for segment in &self.module.elements {
            let indexes = functions_of(&segment.items)?.into_iter();
            let items = Elements::Functions(indexes.map(|it| self.slots[it as usize]).collect());
            match &segment.kind {
                ElementKind::Passive => section.passive(items),
                ElementKind::Declared => section.declared(items),
                ElementKind::Active {
                    table_index,
                    offset_expr,
                } => {
                    let mut reader = offset_expr.get_binary_reader();
                    // The encoder adds the `end` again.
                    let offset = reader.read_bytes(reader.bytes_remaining() - 1)?;
                    section.active(*table_index, &ConstExpr::raw(offset.iter().copied()), items)
                }
            };
        }
        Ok(section)
    }
}
