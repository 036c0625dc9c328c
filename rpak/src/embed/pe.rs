//! PE: the pack ends the last section, which signers and resource editors treat as part of the program.

use std::ops::Range;

use super::plan::Plan;
use super::{require_32_bits, signed};
use crate::error::{Fault, require};
use crate::locate::pe::{Pe, RAW_OFFSET, RAW_SIZE, ROW_LEN, SECTION, SECTION_COUNT, raw_range};
use crate::locate::{Field, Record, in_section};
use crate::write::LARGE_ALIGNMENT;
use crate::{Message, Source};

const SYMBOLS: Field = Field(12, 4);
const SECTION_ALIGNMENT: Field = Field(56, 4);
const FILE_ALIGNMENT: Field = Field(60, 4);
const IMAGE_SIZE: Field = Field(80, 4);
const HEADERS_SIZE: Field = Field(84, 4);
const CHECKSUM: Field = Field(88, 4);
const VIRTUAL_SIZE: Field = Field(8, 4);
const ADDRESS: Field = Field(12, 4);
const READ_ONLY_DATA: u64 = 0x4000_0040;

const CERTIFICATES: usize = 4;
const DEBUG: usize = 6;
const BOUND_IMPORTS: usize = 11;

pub(super) fn is_program(pe: &Pe) -> bool {
    const PROGRAM: u64 = 2;
    const LIBRARY: u64 = 0x2000;
    pe.header.get(Field(22, 2)) & (PROGRAM | LIBRARY) == PROGRAM
}

pub(super) fn sections_end(pe: &Pe, host: &Source) -> Result<u64, Fault> {
    let ends = pe.sections.iter().map(|section| raw_range(section).end);
    let end = ends.fold(pe.header.get(HEADERS_SIZE), u64::max);
    require(end <= host.len(), "the file is cut short").map(|()| end)
}

fn is_64_bit(pe: &Pe) -> bool {
    pe.header.get(Field(24, 2)) == 0x20b
}

/// The address and the size of a data directory.
fn directory(pe: &Pe, number: usize) -> (Field, Field) {
    let at = if is_64_bit(pe) { 136 } else { 120 } + 8 * number;
    (Field(at, 4), Field(at + 4, 4))
}

pub(super) fn plan(mut pe: Pe, mut plan: Plan) -> Result<Plan, Fault> {
    if pe.header.get(directory(&pe, CERTIFICATES).1) != 0 {
        return Err(signed());
    }
    let unit = pe.header.get(FILE_ALIGNMENT);
    let page = pe.header.get(SECTION_ALIGNMENT);
    let sane = unit.is_power_of_two() && unit <= LARGE_ALIGNMENT && page >= unit;
    require(sane, "its alignment is impossible")?;
    let (headers, end) = (pe.header.get(HEADERS_SIZE), sections_end(&pe, &plan.host)?);
    let mut debug = debug_rows(&pe, &plan.host)?;
    let (cut, start) = remove_old(&mut pe, &plan.host, end, unit)?;
    let table = pe.header.at + pe.header.bytes.len() as u64;
    let growth = room_for_a_row(&mut pe, table, unit)?;
    let moved = |offset: u64| match offset {
        _ if offset < headers => offset,
        _ if offset < cut.end => offset + growth,
        _ => offset + growth - (cut.end - cut.start),
    };

    plan.copy(0..headers)?;
    plan.zeros(growth);
    plan.copy(headers..cut.start)?;
    // What follows the sections, such as a symbol table, becomes the start of the new one.
    plan.copy(cut.end..plan.host.len())?;
    plan.add_pack(unit);
    require_32_bits(plan.len)?;

    for row in &mut pe.sections {
        row.set(RAW_OFFSET, moved(row.get(RAW_OFFSET)));
    }
    for row in &mut debug {
        row.at = moved(row.at);
        row.set(Field(24, 4), moved(row.get(Field(24, 4))));
    }
    let start = start.map_or(moved(end), |start| start + growth);
    add_section(&mut pe, start.next_multiple_of(unit)..plan.len, page);
    pe.header.set(SYMBOLS, moved(pe.header.get(SYMBOLS)));
    pe.header.set(HEADERS_SIZE, headers + growth);
    // Windows checks it only in drivers, and a signer writes it anew.
    pe.header.set(CHECKSUM, 0);
    let rows = pe.sections.into_iter().flat_map(|row| row.bytes);
    pe.header.bytes.extend(rows);
    plan.edits.extend(debug.into_iter().chain([pe.header]));
    Ok(plan)
}

/// Gives the bytes to leave out, and the start of the old section if the new one takes its place.
fn remove_old(
    pe: &mut Pe,
    host: &Source,
    end: u64,
    unit: u64,
) -> Result<(Range<u64>, Option<u64>), Fault> {
    let Some(old) = pe.ours() else {
        return Ok((end..end, None));
    };
    let range = raw_range(&pe.sections[old]);
    let kept = (in_section(host, range.clone())?.start - range.start) / unit * unit;
    let cut = range.start + kept..range.end;
    if old + 1 == pe.sections.len() {
        pe.sections.pop();
        return Ok((cut, Some(range.start)));
    }
    // A resource editor has added a section since, so this one's addresses stay taken.
    let row = &mut pe.sections[old];
    row.bytes[..8].copy_from_slice(b".unused\0");
    row.set(RAW_SIZE, kept);
    Ok((cut, None))
}

/// How much the headers must grow for one more section.
fn room_for_a_row(pe: &mut Pe, table: u64, unit: u64) -> Result<u64, Fault> {
    // Only a hint to the loader, and kept where the new row goes.
    let (address, size) = directory(pe, BOUND_IMPORTS);
    pe.header.set(address, 0);
    pe.header.set(size, 0);
    let needed = table + (pe.sections.len() as u64 + 1) * ROW_LEN;
    let headers = pe.header.get(HEADERS_SIZE);
    let growth = needed.saturating_sub(headers).next_multiple_of(unit);
    let addresses = pe.sections.iter().map(|row| row.get(ADDRESS));
    if addresses.min().is_some_and(|it| it >= headers + growth) {
        return Ok(growth);
    }
    let cause = Message::new(
        "its headers have no room for another section",
        "ship the pack beside it",
    );
    Err(Fault::Refused(cause))
}

/// The debug directory, whose rows hold offsets in the file.
fn debug_rows(pe: &Pe, host: &Source) -> Result<Vec<Record>, Fault> {
    let (address, size) = directory(pe, DEBUG);
    let (address, size) = (pe.header.get(address), pe.header.get(size).min(1 << 16));
    let holds = |row: &&Record| row.range(ADDRESS, RAW_SIZE).contains(&address);
    let Some(row) = pe.sections.iter().find(holds) else {
        return Ok(Vec::new());
    };
    let offset = row.get(RAW_OFFSET) + address - row.get(ADDRESS);
    Ok(Record::little(host, offset, size)?.rows(28).collect())
}

fn add_section(pe: &mut Pe, raw: Range<u64>, page: u64) {
    let ends = pe
        .sections
        .iter()
        .map(|row| row.get(ADDRESS) + row.get(VIRTUAL_SIZE).max(row.get(RAW_SIZE)));
    let address = ends.max().unwrap_or(0).next_multiple_of(page);
    // Tools keep only what is mapped, but Windows maps no image of 2 GB, and a 32-bit game needs its addresses.
    let room = if is_64_bit(pe) { 0x7000_0000 } else { 1 << 28 };
    let size = raw.end - raw.start;
    let mapped = if address + size <= room { size } else { page };
    let mut row = Record {
        bytes: [&SECTION[..], &[0; 32]].concat(),
        ..pe.header.clone()
    };
    row.set(VIRTUAL_SIZE, mapped);
    row.set(ADDRESS, address);
    row.set(RAW_SIZE, size);
    row.set(RAW_OFFSET, raw.start);
    row.set(Field(36, 4), READ_ONLY_DATA);
    pe.sections.push(row);
    pe.header.set(SECTION_COUNT, pe.sections.len() as u64);
    (pe.header).set(IMAGE_SIZE, (address + mapped).next_multiple_of(page));
}
