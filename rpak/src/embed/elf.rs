//! ELF: the pack is a section of its own, at the end of the file.

use super::plan::Plan;
use super::require_32_bits;
use crate::Message;
use crate::error::Fault;
use crate::locate::elf::{Elf, NAME, SECTION};
use crate::locate::{Field, Record, in_section};
use crate::write::LARGE_ALIGNMENT;

const KIND: Field = Field(4, 4);
const PROGRAM_BITS: u64 = 1;
const NO_BITS: u64 = 8;
const LOADED: u64 = 2;

pub(super) fn is_program(elf: &Elf) -> bool {
    matches!(elf.header.get(Field(16, 2)), 2 | 3)
}

pub(super) fn plan(mut elf: Elf, mut plan: Plan) -> Result<Plan, Fault> {
    let layout = elf.layout;
    let (flags, alignment) = (Field(8, layout.0), Field(16 + 4 * layout.0, layout.0));
    let old = elf.ours();
    (old.map(|old| in_section(&plan.host, elf.range(old)))).transpose()?;
    let kept = old.map_or(plan.host.len(), |old| elf.range(old).start);
    plan.copy(0..kept)?;

    // `strip` puts the names and the table after the old pack. They move to before the new one.
    for at in (0..elf.sections.len()).filter(|at| old.is_some_and(|old| old != *at)) {
        let (range, section) = (elf.range(at), &mut elf.sections[at]);
        if range.end <= kept || section.get(KIND) == NO_BITS {
            continue;
        }
        if section.get(flags) & LOADED != 0 || plan.len > 2 * plan.host.len() {
            let cause = Message::new(
                "a tool has moved code past its old pack",
                "embed into the original build",
            );
            return Err(Fault::Refused(cause));
        }
        plan.align(section.get(alignment).clamp(1, 16));
        section.set(layout.offset(), plan.copy(range)?);
    }
    let ours = old.unwrap_or_else(|| {
        let mut section = Record {
            bytes: vec![0; layout.row_len()],
            ..elf.header.clone()
        };
        section.set(NAME, elf.names.len() as u64);
        section.set(KIND, PROGRAM_BITS);
        section.set(alignment, LARGE_ALIGNMENT);
        elf.sections.push(section);
        let names = &mut elf.sections[elf.names_at];
        let bytes = [&elf.names, SECTION].concat();
        names.set(layout.size(), bytes.len() as u64);
        names.set(layout.offset(), plan.add(bytes));
        elf.sections.len() - 1
    });
    let mut table = elf.header.get(layout.table());
    if old.is_none() || table >= kept {
        plan.align(8);
        table = plan.len;
        plan.zeros((elf.sections.len() * layout.row_len()) as u64);
    }

    let start = plan.add_pack(1);
    if layout.0 == 4 {
        require_32_bits(plan.len)?;
    }
    elf.sections[ours].set(layout.offset(), start);
    elf.sections[ours].set(layout.size(), plan.len - start);
    elf.header.set(layout.table(), table);
    elf.header.set(layout.count(), elf.sections.len() as u64);
    let bytes = elf.sections.into_iter().flat_map(|row| row.bytes).collect();
    plan.edits.push(Record {
        at: table,
        bytes,
        ..elf.header.clone()
    });
    plan.edits.push(elf.header);
    Ok(plan)
}
