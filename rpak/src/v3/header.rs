//! The fixed header, whose hash is the pack's root hash.

use super::cipher::SecretId;
use super::page::Block;
use crate::error::{Fault, require};
use crate::limits::require_limits;
use crate::wire::Fields;
use crate::{ContentHash, Source};

pub(crate) const HEADER_LEN: u64 = 160;
const HASHED_LEN: usize = 128;

// The required feature bits.
pub(crate) const FILTERS: u32 = 1;
pub(crate) const DELETIONS: u32 = 2;
pub(crate) const PARTS: u32 = 4;
pub(crate) const ENCRYPTED: u32 = 8;
pub(crate) const PATCH: u32 = 16;
pub(crate) const SHARED_PARTS: u32 = 32;
pub(crate) const KTX2_FILTERS: u32 = 64;
pub(crate) const CODED_FILES: u32 = 128;
/// What the writer took up later. A patch names those in use, since an older pack is written without.
pub(crate) const LATER_FEATURES: [u32; 2] = [SHARED_PARTS, KTX2_FILTERS];
const KNOWN_REQUIRED: u32 =
    FILTERS | DELETIONS | PARTS | ENCRYPTED | PATCH | SHARED_PARTS | KTX2_FILTERS | CODED_FILES;

#[derive(Debug)]
#[cfg_attr(
    not(feature = "write"),
    expect(dead_code, reason = "only tools read all of it")
)]
pub(crate) struct Header {
    pub required: u32,
    /// The pack's length, without a signature trailer.
    pub length: u64,
    pub files: u64,
    pub frame_shift: u8,
    /// The level that it was written at.
    pub level: u8,
    pub secret_id: SecretId,
    pub top_page: Block,
    pub sections: Block,
}

impl Header {
    /// The header and the root hash.
    pub fn read(source: &Source) -> Result<(Self, ContentHash), Fault> {
        let bytes = source.get(0, HEADER_LEN)?;
        let (hashed, stated) = bytes.split_at(HASHED_LEN);
        let root = ContentHash::of(hashed);
        require(
            root.passes(Fields(stated).hash()?),
            "the header does not match the root hash",
        )?;

        let mut fields = Fields(hashed);
        let (_magic, version) = (fields.u32()?, fields.u32()?);
        if version != 3 {
            return Err(Fault::Unsupported(format!(
                "the pack has format version {version}"
            )));
        }
        let (required, _optional) = (fields.u32()?, fields.u32()?);
        let unknown = required & !KNOWN_REQUIRED;
        if unknown != 0 {
            return Err(Fault::Unsupported(format!(
                "the pack requires feature bits {unknown:#x}"
            )));
        }
        let (length, files, [frame_shift, level, secret_id @ ..]) =
            (fields.u64()?, fields.u64()?, fields.array::<8>()?);
        let mut block = || -> Result<Block, Fault> {
            Ok(Block {
                offset: fields.u64()?,
                len: fields.u32()?.into(),
                hash: fields.hash()?,
            })
        };
        let (top_page, sections) = (block()?, block()?);
        require(
            (16..=22).contains(&frame_shift),
            "the frame size is out of range",
        )?;
        require_limits(files, 0)?;
        if source.len() < length {
            let cause = format!("the file is cut short: {} of {length} bytes", source.len());
            return Err(Fault::Corrupt(cause));
        }
        let header = Self {
            required,
            length,
            files,
            frame_shift,
            level,
            secret_id,
            top_page,
            sections,
        };
        Ok((header, root))
    }

    /// The header's bytes and the root hash.
    #[cfg(feature = "write")]
    pub fn encode(&self) -> (Vec<u8>, ContentHash) {
        let mut out = crate::locate::MAGIC.to_vec();
        out.extend([3, self.required, 0].map(u32::to_le_bytes).as_flattened());
        out.extend(self.length.to_le_bytes());
        out.extend(self.files.to_le_bytes());
        out.extend([self.frame_shift, self.level]);
        out.extend(self.secret_id);
        for block in [&self.top_page, &self.sections] {
            out.extend(block.offset.to_le_bytes());
            out.extend((block.len as u32).to_le_bytes());
            out.extend(block.hash.0);
        }
        let root = ContentHash::of(&out);
        out.extend(root.0);
        (out, root)
    }
}
