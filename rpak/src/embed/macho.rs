//! Mach-O: the pack lengthens the string table, the last thing in the file before its signature.
//! That needs no new load command, for which a linker leaves no room, and `codesign` accepts it.

use super::ad_hoc::Signature;
use super::plan::Plan;
use super::require_32_bits;
use crate::error::{Fault, require};
use crate::locate::macho::{Image, KIND, SLICE_SIZE, STRINGS_SIZE, SYMBOL_TABLE, images};
use crate::locate::{Field, Record, before_footer};
use crate::{Message, Source};

const SEGMENT: u64 = 0x19;
pub(super) const CODE_SIGNATURE: u64 = 0x1d;
pub(super) const SIGNATURE_OFFSET: Field = Field(8, 4);
pub(super) const SIGNATURE_SIZE: Field = Field(12, 4);
const MEMORY_ADDRESS: Field = Field(24, 8);
pub(super) const MEMORY_SIZE: Field = Field(32, 8);
pub(super) const FILE_OFFSET: Field = Field(40, 8);
pub(super) const FILE_SIZE: Field = Field(48, 8);
/// A signature starts at a multiple of this.
pub(super) const ALIGNMENT: u64 = 16;
pub(super) const PAGE: u64 = 1 << 14;
const CPU: Field = Field(4, 4);
const ARM64: u64 = 0x0100_000c;
/// On arm64 the system's libraries lie at this address, 2 GiB above the start of a program.
const SHARED_REGION: u64 = 0x1_8000_0000;
/// Room for the kernel to move a program up by a random amount at each start.
const SLIDE: u64 = 128 << 20;

pub(super) fn is_program(host: &Source) -> Result<bool, Fault> {
    let images = images(host)?;
    for image in &images {
        let end = link_edit(image).map_or(0, |it| it.range(FILE_OFFSET, FILE_SIZE).end);
        require(end <= host.len() - image.header.at, "the file is cut short")?;
    }
    Ok((images.iter()).any(|image| image.header.get(Field(12, 4)) == 2))
}

pub(super) fn link_edit(image: &Image) -> Option<&Record> {
    segment(image, b"__LINKEDIT\0")
}

pub(super) fn segment<'a>(image: &'a Image, name: &[u8]) -> Option<&'a Record> {
    let mut segments = image.commands.iter().filter(|it| it.get(KIND) == SEGMENT);
    segments.find(|it| it.bytes[8..].starts_with(name))
}

/// `image` is the last in the file, so no other moves.
pub(super) fn plan<'a>(image: &Image, mut plan: Plan<'a>) -> Result<Plan<'a>, Fault> {
    let (base, strings) = (image.header.at, image.strings(&plan.host)?);
    let signing = image.command(CODE_SIGNATURE);
    let is_last = |segment: &&Record| {
        let segment = segment.range(FILE_OFFSET, FILE_SIZE);
        let end = signing.map_or(segment.end, |it| it.get(SIGNATURE_OFFSET));
        let padding = end.checked_sub(strings.end - base);
        segment.start <= strings.start - base && padding.is_some_and(|it| it < ALIGNMENT)
    };
    let (Some(symbols), Some(segment)) = (
        image.command(SYMBOL_TABLE),
        link_edit(image).filter(is_last),
    ) else {
        let cause = Message::new(
            "it does not end in a string table, as linkers leave it",
            "ship the pack beside it",
        );
        return Err(Fault::Refused(cause));
    };
    let old = before_footer(&plan.host, strings.clone())?;
    plan.copy(0..old.map_or(strings.end, |old| old.start / ALIGNMENT * ALIGNMENT))?;
    plan.add_pack(ALIGNMENT);

    let (mut symbols, mut segment) = (symbols.clone(), segment.clone());
    symbols.set(STRINGS_SIZE, plan.len - strings.start);
    let mut end = plan.len - base;
    if let Some(mut command) = signing.cloned() {
        let (at, len) = (command.get(SIGNATURE_OFFSET), command.get(SIGNATURE_SIZE));
        let signature =
            Signature::renew(&Record::big(&plan.host, base + at, len)?, base..plan.len)?;
        command.set(SIGNATURE_OFFSET, end);
        command.set(SIGNATURE_SIZE, signature.len());
        end += signature.len();
        plan.edits.push(command);
        plan.signature = Some(signature);
    }
    require_32_bits(base + end)?;
    let size = end.saturating_sub(segment.get(FILE_OFFSET));
    let top = segment.get(MEMORY_ADDRESS).saturating_add(size);
    if image.header.get(CPU) == ARM64 && top > SHARED_REGION - SLIDE {
        let cause = Message::new(
            "with the pack inside it would map nearly 2 GiB or more, and such an arm64 \
            program does not start",
            "ship the pack beside it",
        );
        return Err(Fault::Refused(cause));
    }
    segment.set(FILE_SIZE, size);
    segment.set(MEMORY_SIZE, size.next_multiple_of(PAGE));
    plan.edits.extend([symbols, segment]);
    if let Some(mut slice) = image.slice.clone() {
        slice.set(SLICE_SIZE, end);
        plan.edits.push(slice);
    }
    Ok(plan)
}
