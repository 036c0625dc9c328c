//! Lays out a version 3 pack: contents in the order of the inputs, each stored once, then the index.

use std::collections::HashMap;
use std::io;
use std::num::NonZeroU32;
use std::path::Path;
use std::sync::Mutex;

use super::batch::{BUFFER_LEN, batches, pieces};
use super::encoder::Encoder;
use super::frames::{Encoded, FRAME_SHIFT, Frame};
use super::index::Level;
use super::input::Version;
use super::ordered::{lock, map_in_order};
use super::output::{Output, Sink};
use super::sharing::{self, Splice};
use super::{LARGE_ALIGNMENT, PackWriter};
use crate::v3::coding::Coding;
use crate::v3::frames::{GROUP_ROWS, ROW_LEN};
use crate::v3::header::{
    CODED_FILES, ENCRYPTED, FILTERS, HEADER_LEN, Header, KTX2_FILTERS, SHARED_PARTS,
};
use crate::v3::page::{Block, Content, File, Spliced};
use crate::v3::sections;
use crate::{AssetPath, ContentHash, Error, Message, Pack};

/// Lent bytes can be viewed as vectors of four floats.
const RAW_ALIGNMENT: u64 = 16;
/// From this size, padding to [`LARGE_ALIGNMENT`] costs under 1% on average.
const LARGE_FILE: u64 = 1 << 22;

/// Gives the pack's length and root hash.
pub(super) fn write(
    writer: &PackWriter,
    last: Option<&Pack>,
    file: &mut dyn Sink,
    name: &Path,
) -> Result<(u64, ContentHash), Error> {
    let splices = match writer.later_features & SHARED_PARTS {
        0 => HashMap::new(),
        _ => sharing::plan(&writer.inputs)?,
    };
    let inputs = writer.inputs.iter().enumerate().flat_map(|(at, input)| {
        let splice = splices.get(&at);
        splice.map_or(std::slice::from_ref(input), |it| &it.inputs)
    });
    let new_encoder = || {
        let mut encoder = Encoder::new(writer.level);
        encoder.filters_ktx2 = writer.later_features & KTX2_FILTERS != 0;
        encoder
    };
    let mut layout = Layout::new(writer, file).map_err(Error::io(name))?;
    // Fresh memory costs a page fault for every 4 KiB, so the buffers go round.
    let spare: Mutex<Vec<Vec<u8>>> = Mutex::default();
    map_in_order(
        batches(inputs.flat_map(pieces)),
        new_encoder,
        |encoder, batch| {
            let reused = lock(&spare).pop();
            let mut buffer = reused.unwrap_or_else(|| vec![0; BUFFER_LEN]);
            let mut end = 0;
            let encode = |piece| {
                let encoded =
                    Encoded::new(piece, encoder, writer.cipher, last, &mut buffer[end..])?;
                end += encoded.stored_len();
                Ok(encoded)
            };
            let batch = batch
                .into_iter()
                .map(encode)
                .collect::<Result<Vec<_>, Error>>()?;
            Ok((batch, buffer))
        },
        |(batch, buffer)| {
            let mut rest = &buffer[..];
            for encoded in &batch {
                let input = encoded.piece.input;
                let (stored, after) = rest.split_at(encoded.stored_len());
                rest = after;
                if !encoded.piece.is_first() && encoded.version != layout.open.version {
                    return Err(input.changed());
                }
                layout.add(encoded, stored).map_err(Error::io(name))?;
                let packed = layout.contents.last().map(|content| content.hash);
                if encoded.piece.is_last() && input.hash.is_some() && input.hash != packed {
                    return Err(input.changed());
                }
            }
            (writer.progress)(batch.iter().map(|encoded| encoded.piece.len() as u64).sum());
            lock(&spare).push(buffer);
            Ok(())
        },
    )?;
    for (at, splice) in &splices {
        let written: u64 = splice.inputs.iter().map(|part| part.size).sum();
        (writer.progress)(writer.inputs[*at].size - written);
    }
    layout.finish(writer, &splices).map_err(Error::io(name))
}

struct Layout<'a> {
    output: Output<'a>,
    /// One for each input, or part of one, that is done.
    contents: Vec<Content>,
    /// Where in `contents` a hash first occurs, by its first eight bytes.
    first_with: HashMap<u64, usize>,
    open: OpenFile,
    required: u32,
    /// Those of the later features that it has used.
    later_features: u32,
}

/// The file whose pieces are arriving.
#[derive(Default)]
struct OpenFile {
    version: Version,
    frames: Vec<Frame>,
    decoded_size: Option<NonZeroU32>,
    /// Where the output stood before it, and where it starts after any padding.
    before: u64,
    offset: u64,
}

impl<'a> Layout<'a> {
    fn new(writer: &PackWriter, file: &'a mut dyn Sink) -> io::Result<Self> {
        let (mut output, files) = (Output::new(file), writer.inputs.len());
        output.pad_to(HEADER_LEN)?;
        Ok(Self {
            output,
            contents: Vec::with_capacity(files),
            first_with: HashMap::with_capacity(files),
            open: OpenFile::default(),
            required: writer.required | writer.cipher.map_or(0, |_| ENCRYPTED),
            later_features: 0,
        })
    }

    fn add(&mut self, encoded: &Encoded, stored: &[u8]) -> io::Result<()> {
        let Encoded { piece, frames, .. } = encoded;
        let size = piece.input.size;
        if piece.is_first() {
            let alignment = match frames[0].coding {
                Coding::Raw if size >= LARGE_FILE => LARGE_ALIGNMENT,
                Coding::Raw if size >= RAW_ALIGNMENT => RAW_ALIGNMENT,
                _ => 1,
            };
            let before = self.output.position();
            self.open = OpenFile {
                version: encoded.version,
                frames: Vec::new(),
                decoded_size: encoded.decoded_size,
                before,
                offset: before.next_multiple_of(alignment),
            };
        }
        self.open.frames.extend(frames);
        for frame in frames {
            match frame.coding {
                Coding::Filtered(filter, _) if filter.is_for_ktx2() => {
                    self.later_features |= KTX2_FILTERS
                }
                Coding::Filtered(..) => self.required |= FILTERS,
                Coding::Raw | Coding::Zstd => {}
            }
        }
        if encoded.decoded_size.is_some() {
            self.required |= CODED_FILES;
        }

        let mut hash = None;
        if piece.is_last() {
            let nodes: Option<Vec<_>> = self.open.frames.iter().map(|frame| frame.node).collect();
            hash = nodes
                .map(|it| ContentHash::of_frames(&it))
                .or(piece.input.hash);
        }
        if let Some(twin) = hash.and_then(|hash| self.twin(hash)) {
            // A large file proves to be a copy only at its end, when most of it has been written.
            if !piece.is_first() {
                self.output.rewind_to(self.open.before)?;
            }
            self.contents.push(twin);
            return Ok(());
        }
        if piece.is_first() {
            self.output.pad_to(self.open.offset)?;
        }
        self.output.append(stored)?;
        hash.map_or(Ok(()), |hash| self.close(size, hash))
    }

    /// The earlier content with this hash. If there is none, the open file is noted as the first.
    fn twin(&mut self, hash: ContentHash) -> Option<Content> {
        let key = u64::from_le_bytes(std::array::from_fn(|i| hash.0[i]));
        let first = *self.first_with.entry(key).or_insert(self.contents.len());
        self.contents
            .get(first)
            .filter(|content| content.hash == hash)
            .copied()
    }

    fn close(&mut self, size: u64, hash: ContentHash) -> io::Result<()> {
        let (check, coding) = match &self.open.frames[..] {
            [only] => (only.check, Some(only.coding)),
            frames => {
                let (rows, summary) = frame_table(frames);
                self.output.append(&rows)?;
                self.output.append(&summary)?;
                (ContentHash::of(&summary), None)
            }
        };
        let offset = self.open.offset;
        self.contents.push(Content {
            size,
            offset,
            stored: self.output.position() - offset,
            hash,
            check,
            coding,
            decoded_size: self.open.decoded_size,
        });
        Ok(())
    }

    fn finish(
        self,
        writer: &PackWriter,
        splices: &HashMap<usize, Splice>,
    ) -> io::Result<(u64, ContentHash)> {
        let mut output = self.output;
        drop(self.first_with);
        let named = writer.folders.iter().filter(|path| !path.is_root());
        let folders: std::collections::BTreeSet<_> = named.map(|path| format!("{path}/")).collect();
        let (mut folders, mut leaves) = (folders.iter().peekable(), Level::default());
        let paths = writer.inputs.iter().map(|input| &input.path);
        let records = paths.zip(files(&self.contents, splices));
        for (path, file) in in_path_order(records, writer.sections.load_order.len()) {
            while let Some(folder) = folders.next_if(|folder| folder.as_str() < path.as_str()) {
                leaves.add(folder.as_bytes(), None);
            }
            leaves.add(path.as_str().as_bytes(), Some(&file));
        }
        folders.for_each(|folder| leaves.add(folder.as_bytes(), None));

        let mut append = |bytes: &[u8]| {
            let sealed = writer
                .cipher
                .filter(|_| !bytes.is_empty())
                .map(|it| it.seal(bytes));
            let bytes = sealed.as_deref().unwrap_or(bytes);
            Ok::<_, io::Error>(Block {
                offset: if bytes.is_empty() {
                    0
                } else {
                    output.append(bytes)?
                },
                len: bytes.len() as u64,
                hash: ContentHash::of(bytes),
            })
        };
        let mut sections = writer.sections.clone();
        sections.later_features =
            self.later_features | if splices.is_empty() { 0 } else { SHARED_PARTS };
        let (table, bits) = sections.encode();
        if table.len() as u64 >= sections::MAX_LEN / 2 {
            return Err(io::Error::other(Message::new(
                "it deletes too many paths, or its load order is too long",
                "name folders or fewer files",
            )));
        }
        let (top_page, sections) = (leaves.finish(&mut append)?, append(&table)?);
        let (length, files) = (output.position(), writer.inputs.len() as u64);
        let (header, root_hash) = Header {
            required: self.required | bits,
            level: writer.level,
            secret_id: writer.cipher.map_or([0; _], |cipher| cipher.id),
            length,
            files,
            frame_shift: FRAME_SHIFT,
            top_page,
            sections,
        }
        .encode();
        Ok((output.finish(&header)?, root_hash))
    }
}

/// Sorts `records`, of which all but the first `unsorted` are in order already.
fn in_path_order<'a>(
    mut records: impl Iterator<Item = (&'a AssetPath, File)>,
    unsorted: usize,
) -> impl Iterator<Item = (&'a AssetPath, File)> {
    let mut first = Vec::from_iter(records.by_ref().take(unsorted));
    first.sort_by_key(|(path, _)| *path);
    let (mut first, mut rest) = (first.into_iter().peekable(), records.peekable());
    std::iter::from_fn(move || {
        let is_next = |record: &(&AssetPath, File)| rest.peek().is_none_or(|it| record.0 < it.0);
        first.next_if(is_next).or_else(|| rest.next())
    })
}

/// The record of each input, from the `contents` that were written for them.
fn files<'a>(
    mut contents: &'a [Content],
    splices: &'a HashMap<usize, Splice>,
) -> impl Iterator<Item = File> {
    let mut parts = HashMap::new();
    (0..).map_while(move |at| {
        let Some(splice) = splices.get(&at) else {
            return contents.split_off_first().copied().map(File::Whole);
        };
        let (rest, new) = contents.split_off(..splice.inputs.len())?.split_last()?;
        parts.extend(new.iter().map(|part| (part.hash, *part)));
        let shared = splice.shared.iter();
        let spliced = Spliced {
            hash: splice.hash,
            rest: *rest,
            shared: shared.map(|(place, hash)| (*place, parts[hash])).collect(),
        };
        Some(File::Spliced(spliced.into()))
    })
}

/// The rows, and the hash of each group of them.
fn frame_table(frames: &[Frame]) -> (Vec<u8>, Vec<u8>) {
    let (mut rows, mut within) = (Vec::new(), 0u64);
    for frame in frames {
        rows.extend(within.to_le_bytes());
        rows.extend(frame.stored.to_le_bytes());
        rows.extend(frame.coding.encode());
        rows.extend(frame.check.0);
        within += u64::from(frame.stored);
    }
    let summary = rows
        .chunks((GROUP_ROWS * ROW_LEN) as usize)
        .flat_map(|group| ContentHash::of(group).0)
        .collect();
    (rows, summary)
}
