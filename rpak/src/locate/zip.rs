//! The pack's entry in an APK or an IPA.

use std::ops::Range;

use super::{Field, Record};
use crate::error::{Fault, require};
use crate::wire::Fields;
use crate::{Message, Source};

const END_LEN: u64 = 22;
const ROW_LEN: u64 = 46;
const MAX_DIRECTORY_LEN: u64 = 1 << 28;
/// A size or offset that is in the Zip64 extra field.
const WIDE: u64 = u32::MAX as u64;

pub(super) fn find(zip: &Source) -> Result<Option<Range<u64>>, Fault> {
    let name_len = Record::little(zip, 0, zip.len().min(30))?.get(Field(26, 2));
    if zip.len() < 30 + name_len {
        return Ok(None);
    }
    let directory = Source::memory(directory(zip)?);
    let mut at = 0;
    while at < directory.len() {
        let row = Record::little(&directory, at, ROW_LEN)?;
        require(row.bytes.starts_with(b"PK\x01\x02"), DAMAGED)?;
        let [name, extra, comment] = [28, 30, 32].map(|at| row.get(Field(at, 2)));
        if is_pack(&directory.get(at + ROW_LEN, name)?) {
            return content(zip, &row, &directory.get(at + ROW_LEN + name, extra)?).map(Some);
        }
        at += ROW_LEN + name + extra + comment;
    }
    Ok(None)
}

const DAMAGED: &str = "the zip's directory is damaged or cut off";

fn is_pack(name: &[u8]) -> bool {
    let app = (name.strip_prefix(b"Payload/")).and_then(|it| it.strip_suffix(b".app/game.rpak"));
    name == b"assets/game.rpak" || app.is_some_and(|app| !app.contains(&b'/'))
}

fn directory(zip: &Source) -> Result<Vec<u8>, Fault> {
    // A comment of up to 64 KiB may follow the end record.
    let from = zip.len().saturating_sub(END_LEN + 0xffff);
    let tail = zip.get(from, zip.len() - from)?;
    let end = (tail.windows(END_LEN as usize)).rposition(|it| it.starts_with(b"PK\x05\x06"));
    let end = from + end.ok_or_else(|| Fault::corrupt(DAMAGED))? as u64;
    let locator = Record::little(zip, end.saturating_sub(20), 20)?;
    let range = if locator.bytes.starts_with(b"PK\x06\x07") {
        Record::little(zip, locator.get(Field(8, 8)), 56)?.range(Field(48, 8), Field(40, 8))
    } else {
        Record::little(zip, end, END_LEN)?.range(Field(16, 4), Field(12, 4))
    };
    require(range.end - range.start <= MAX_DIRECTORY_LEN, DAMAGED)?;
    Ok(zip.get(range.start, range.end - range.start)?.into_owned())
}

fn content(zip: &Source, row: &Record, extra: &[u8]) -> Result<Range<u64>, Fault> {
    if row.get(Field(10, 2)) != 0 {
        return Err(Fault::Refused(Message::new(
            "its game.rpak is compressed, so it cannot be read in place",
            "store it uncompressed, as `rpak export` does",
        )));
    }
    let (mut extra, mut wide) = (Fields(extra), Fields(&[]));
    while let (Ok(tag), Ok(len)) = (extra.u16(), extra.u16()) {
        let Ok(bytes) = extra.take(len.into()) else {
            break;
        };
        if tag == 1 {
            wide = Fields(bytes);
        }
    }
    let mut value = |at| match row.get(Field(at, 4)) {
        WIDE => wide.u64(),
        narrow => Ok(narrow),
    };
    let (size, _stored, at) = (value(24)?, value(20)?, value(42)?);
    let header = Record::little(zip, at, 30)?;
    let start = at + 30 + header.get(Field(26, 2)) + header.get(Field(28, 2));
    let sound = zip.range(start, size).is_some() && *zip.get(start, 4)? == *super::MAGIC;
    require(sound, "the zip's game.rpak is no pack").map(|()| start..start + size)
}
