//! Signs the main executable of a macOS app, ad hoc, as a part of its bundle.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use super::ad_hoc::{Bundle, Signature};
use super::macho::{
    ALIGNMENT, CODE_SIGNATURE, FILE_OFFSET, FILE_SIZE, MEMORY_SIZE, PAGE, SIGNATURE_OFFSET,
    SIGNATURE_SIZE, link_edit, segment,
};
use super::{in_executable, require_32_bits};
use crate::error::{Fault, require};
use crate::locate::macho::{Image, KIND, SLICE_SIZE, images};
use crate::locate::{Field, Record};
use crate::regular_file::open_file;
use crate::{AtomicFile, Error, Message, Source};

const COMMAND_COUNT: Field = Field(16, 4);
const COMMANDS_LEN: Field = Field(20, 4);
const COMMAND_LEN: u64 = 16;
const SLICE_OFFSET: Field = Field(8, 4);

/// One architecture of the signed executable.
struct Slice {
    /// Its code in the old file.
    from: Range<u64>,
    /// Its code in the new file, which may end in padding.
    to: Range<u64>,
    /// Headers, at their places in the new file.
    edits: Vec<Record>,
    signature: Signature,
}

/// Gives the Mach-O `executable` an ad-hoc signature that binds it to its app. `info` and `resources`
/// are the bytes of the app's `Info.plist` and `CodeResources`. Entitlements and an embedded pack stay.
pub fn seal(
    executable: &Path,
    identifier: &str,
    info: &[u8],
    resources: &[u8],
) -> Result<(), Error> {
    let failed = Error::io(executable);
    let file = open_file(executable).map_err(&failed)?;
    let found = file.metadata().map_err(&failed)?;
    let host = Source::custom(file, found.len());
    let bundle = Bundle {
        identifier,
        info,
        resources,
    };
    let slices = plan(&host, &bundle).map_err(|fault| in_executable(fault, executable))?;

    let sealed = AtomicFile::create(executable)?;
    let mut out = sealed.file();
    for slice in &slices {
        out.seek(SeekFrom::Start(slice.to.start)).map_err(&failed)?;
        for piece in host.pieces(slice.from.start, slice.from.end - slice.from.start) {
            let piece = piece.map_err(|fault| in_executable(fault, executable))?;
            out.write_all(&piece).map_err(&failed)?;
        }
        finish(slice, out).map_err(&failed)?;
    }
    out.set_permissions(found.permissions()).map_err(&failed)?;
    drop(host);
    sealed.commit()
}

fn finish(slice: &Slice, mut out: &File) -> io::Result<()> {
    out.set_len(slice.to.end)?;
    for edit in &slice.edits {
        out.seek(SeekFrom::Start(edit.at))?;
        out.write_all(&edit.bytes)?;
    }
    slice.signature.append_to(out)
}

fn plan(host: &Source, bundle: &Bundle) -> Result<Vec<Slice>, Fault> {
    let mut images = images(host)?;
    images.sort_by_key(|image| image.header.at);
    let table = Record::big(host, 0, 8)?;
    let is_universal = images.iter().any(|image| image.slice.is_some());
    let count = if is_universal {
        table.get(Field(4, 4))
    } else {
        1
    };
    if count != images.len() as u64 {
        let cause = Message::new(
            "only 64-bit Mach-O code can be sealed",
            "remove the rest with lipo",
        );
        return Err(Fault::Refused(cause));
    }
    let mut start = if is_universal { PAGE } else { 0 };
    let mut slices = Vec::new();
    for image in &images {
        let mut slice = plan_slice(host, image, bundle, start)?;
        let end = slice.to.end + slice.signature.len();
        require_32_bits(end)?;
        if let Some(mut row) = image.slice.clone() {
            row.set(SLICE_OFFSET, start);
            row.set(SLICE_SIZE, end - start);
            slice.edits.extend([table.clone(), row]);
        }
        slices.push(slice);
        start = end.next_multiple_of(PAGE);
    }
    Ok(slices)
}

fn plan_slice(host: &Source, image: &Image, bundle: &Bundle, start: u64) -> Result<Slice, Fault> {
    let (Some(text), Some(last)) = (segment(image, b"__TEXT\0"), link_edit(image)) else {
        return Err(Fault::corrupt("it lacks a segment"));
    };
    let (base, span) = (image.header.at, last.range(FILE_OFFSET, FILE_SIZE));
    let (mut header, mut last) = (image.header.clone(), last.clone());
    let (mut command, old, len) = match image.command(CODE_SIGNATURE) {
        Some(command) => {
            let (at, len) = (command.get(SIGNATURE_OFFSET), command.get(SIGNATURE_SIZE));
            let old = Record::big(host, base + at, len)?;
            (command.clone(), Some(old), at)
        }
        None => (add_command(&mut header, text)?, None, span.end),
    };
    let is_sound = span.start <= len && len <= host.len() - base;
    require(is_sound, "its parts overlap or are cut short")?;

    let padded = len.next_multiple_of(ALIGNMENT);
    let (to, runs) = (start..start + padded, text.range(FILE_OFFSET, FILE_SIZE));
    let signature = Signature::for_bundle(old.as_ref(), bundle, runs, to.clone())?;
    command.set(SIGNATURE_OFFSET, padded);
    command.set(SIGNATURE_SIZE, signature.len());
    let size = padded + signature.len() - span.start;
    last.set(FILE_SIZE, size);
    last.set(MEMORY_SIZE, size.next_multiple_of(PAGE));
    let mut edits = vec![header, last, command];
    for edit in &mut edits {
        edit.at = edit.at - base + start;
    }
    Ok(Slice {
        from: base..base + len,
        to,
        edits,
        signature,
    })
}

/// Linkers sign for arm64 only, and for x86-64 leave a little room after the load commands.
fn add_command(header: &mut Record, text: &Record) -> Result<Record, Fault> {
    let end = header.bytes.len() as u64 + header.get(COMMANDS_LEN);
    let sections = Record {
        bytes: text.bytes.get(72..).unwrap_or_default().into(),
        ..text.clone()
    };
    let mut offsets = sections.rows(80).map(|section| section.get(Field(48, 4)));
    if offsets.any(|offset| offset != 0 && offset < end + COMMAND_LEN) {
        let cause = Message::new(
            "its header has no room for a signature",
            "link it with -Wl,-headerpad,0x100",
        );
        return Err(Fault::Refused(cause));
    }
    header.set(COMMAND_COUNT, header.get(COMMAND_COUNT) + 1);
    header.set(COMMANDS_LEN, header.get(COMMANDS_LEN) + COMMAND_LEN);
    let mut command = Record {
        at: header.at + end,
        bytes: vec![0; COMMAND_LEN as usize],
        big_endian: false,
    };
    command.set(KIND, CODE_SIGNATURE);
    command.set(Field(4, 4), COMMAND_LEN);
    Ok(command)
}
