//! The parts of an Aseprite file that a sheet needs.

use std::collections::{BTreeMap, HashMap};
use std::io::Read;
use std::ops::Range;
use std::rc::Rc;

use aseprite_loader::binary::chunk::{Chunk, parse_chunk};
use aseprite_loader::binary::chunks::cel::CelChunk;
use aseprite_loader::binary::chunks::color_profile::ColorProfile;
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use aseprite_loader::binary::chunks::old_palette::OldPaletteChunk;
use aseprite_loader::binary::chunks::slice::SliceChunk;
use aseprite_loader::binary::chunks::tags::Tag;
use aseprite_loader::binary::chunks::tileset::TilesetChunk;
use aseprite_loader::binary::header::{Header, parse_header};
use flate2::read::ZlibDecoder;

use crate::drawing::fields::Fields;
use crate::drawing::{check_profile, check_size, damaged, unsupported, warn_of_loss};
use crate::warning::Warnings;
use crate::{ErrorKind, WarningKind, memory};

const PALETTE_CHUNK: u16 = 0x2019;
const USER_DATA_CHUNK: u16 = 0x2020;
const DEEPEST_GROUP: usize = 64;

pub(super) struct Sprite<'a> {
    pub header: Header,
    pub pixel_bytes: usize,
    /// From the bottom up, each group before its children.
    pub layers: Vec<Layer<'a>>,
    pub frames: Vec<Frame<'a>>,
    pub tags: Vec<(Tag<'a>, UserData)>,
    pub slices: Vec<(SliceChunk<'a>, UserData)>,
    pub tilesets: HashMap<u32, Tileset>,
}

pub(super) struct Layer<'a> {
    pub chunk: LayerChunk<'a>,
    pub parent: Option<usize>,
    /// Whether it and all the groups around it are part of the picture.
    pub is_shown: bool,
}

pub(super) struct Frame<'a> {
    pub milliseconds: u16,
    /// By layer.
    pub cels: BTreeMap<usize, CelChunk<'a>>,
    pub palette: Rc<[[u8; 4]; 256]>,
}

pub(super) struct Tileset {
    pub tile_width: usize,
    pub tile_height: usize,
    /// One tile after another.
    pub pixels: Vec<u8>,
}

#[derive(Default)]
pub(super) struct UserData {
    pub text: Option<String>,
    pub colour: Option<[u8; 4]>,
}

/// What the next user data chunk belongs to.
enum UserDataTarget {
    Tags(Range<usize>),
    LastSlice,
    Other,
}

impl Layer<'_> {
    pub fn is_group(&self) -> bool {
        self.chunk.layer_type == LayerType::Group
    }

    pub fn is_background(&self) -> bool {
        self.chunk.flags.bits() & 8 != 0
    }
}

impl<'a> Sprite<'a> {
    pub fn parse(bytes: &'a [u8], warnings: &mut Warnings) -> Result<Self, ErrorKind> {
        if bytes.get(4..6) != Some(&[0xE0, 0xA5]) {
            return Err(unsupported(
                "this is not an Aseprite file, though swatches and 3ds Max scenes also end in .ase",
                "take it out of the rule that has `to_png`",
            ));
        }
        let (rest, header) =
            parse_header(bytes).map_err(|_| damaged("its header is unreadable"))?;
        check_size("the sprite", header.width.into(), header.height.into())?;
        if header.frames == 0 {
            return Err(damaged("it has no frames"));
        }
        if header.pixel_width != header.pixel_height
            && header.pixel_width.min(header.pixel_height) > 0
        {
            warn_of_loss(
                warnings,
                format!(
                    "its pixels have the ratio {}:{}, and those of the PNG are square",
                    header.pixel_width, header.pixel_height
                ),
                "scale the sprite in the game",
            );
        }
        let pixel_bytes = header.color_depth.pixel_size();
        let mut document = Self {
            pixel_bytes: pixel_bytes.ok_or_else(|| damaged("its colour mode is unknown"))?,
            header,
            layers: Vec::new(),
            frames: Vec::new(),
            tags: Vec::new(),
            slices: Vec::new(),
            tilesets: HashMap::new(),
        };
        let mut file = Fields(rest);
        for _ in 0..document.header.frames {
            document.add_frame(Fields(sized(&mut file)?), warnings)?;
        }
        let frames = document.header.frames;
        if let Some((tag, _)) = document.tags.iter().find(|it| *it.0.frames.end() >= frames) {
            warnings.add(
                WarningKind::RepairedValue,
                format!(
                    "the tag {:?} runs past the last frame, and now ends there",
                    tag.name
                ),
            );
        }
        Ok(document)
    }

    fn add_frame(
        &mut self,
        mut data: Fields<'a>,
        warnings: &mut Warnings,
    ) -> Result<(), ErrorKind> {
        let _size = data.take(4)?;
        if data.u16_le()? != 0xF1FA {
            return Err(damaged("a frame is unreadable"));
        }
        let (short_count, milliseconds) = (data.u16_le()?, data.u16_le()?);
        data.take(2)?;
        let count = match data.u32_le()? {
            0 => short_count.into(),
            count => count,
        };
        let last = self.frames.last();
        #[expect(deprecated, reason = "old files have no other duration")]
        let mut frame = Frame {
            milliseconds: if milliseconds > 0 {
                milliseconds
            } else {
                self.header.speed
            },
            cels: BTreeMap::new(),
            palette: last.map_or_else(|| Rc::new([[0; 4]; 256]), |it| it.palette.clone()),
        };
        let (mut owner, mut has_new_palette) = (UserDataTarget::Other, false);
        for _ in 0..count {
            let bytes = sized(&mut data)?;
            let mut body = Fields(bytes);
            let (_size, kind) = (body.take(4)?, body.u16_le()?);
            // The library refuses palettes that are long or partial, and parses properties with no limit on depth.
            if kind == PALETTE_CHUNK {
                read_palette(body, Rc::make_mut(&mut frame.palette))?;
                (owner, has_new_palette) = (UserDataTarget::Other, true);
                continue;
            }
            if kind == USER_DATA_CHUNK {
                let owned = match &mut owner {
                    UserDataTarget::Tags(tags) => tags.next().map(|at| &mut self.tags[at].1),
                    UserDataTarget::LastSlice => self.slices.last_mut().map(|it| &mut it.1),
                    UserDataTarget::Other => None,
                };
                if let Some(owned) = owned {
                    *owned = read_user_data(body)?;
                }
                continue;
            }
            let (_, chunk) = parse_chunk(bytes)
                .map_err(|_| damaged(format_args!("a chunk of type {kind:#06x} is unreadable")))?;
            owner = UserDataTarget::Other;
            match chunk {
                Chunk::Layer(layer) => self.add_layer(layer)?,
                Chunk::Cel(cel) if usize::from(cel.layer_index) >= self.layers.len() => {
                    return Err(damaged("a cel has no layer"));
                }
                Chunk::Cel(cel) => _ = frame.cels.insert(cel.layer_index.into(), cel),
                Chunk::Tileset(tileset) => self.add_tileset(&tileset)?,
                Chunk::Tags(chunk) => {
                    owner =
                        UserDataTarget::Tags(self.tags.len()..self.tags.len() + chunk.tags.len());
                    let tags = chunk.tags.into_iter();
                    self.tags.extend(tags.map(|it| (it, UserData::default())));
                }
                Chunk::Slice(slice) => {
                    owner = UserDataTarget::LastSlice;
                    self.slices.push((slice, UserData::default()));
                }
                Chunk::Palette0004(old) if !has_new_palette => {
                    apply_old_palette(&old, |it| it, Rc::make_mut(&mut frame.palette));
                }
                Chunk::Palette0011(old) if !has_new_palette => {
                    let from_six_bits = |it| (it << 2) | (it >> 4);
                    apply_old_palette(&old, from_six_bits, Rc::make_mut(&mut frame.palette));
                }
                Chunk::ColorProfile(chunk) => {
                    if let ColorProfile::EmbeddedICC(icc) = chunk.profile {
                        check_profile(icc, warnings);
                    }
                }
                _ => {}
            }
        }
        self.frames.push(frame);
        Ok(())
    }

    fn add_layer(&mut self, chunk: LayerChunk<'a>) -> Result<(), ErrorKind> {
        // The library's constant for a reference layer has the wrong value.
        const VISIBLE: u16 = 1;
        const REFERENCE: u16 = 64;
        if usize::from(chunk.child_level) > DEEPEST_GROUP {
            return Err(unsupported(
                format!("its groups are nested more than {DEEPEST_GROUP} deep"),
                "flatten some",
            ));
        }
        let mut parent = self.layers.len().checked_sub(1);
        while let Some(at) = parent
            && self.layers[at].chunk.child_level >= chunk.child_level
        {
            parent = self.layers[at].parent;
        }
        if parent.is_some_and(|at| !self.layers[at].is_group()) {
            return Err(damaged("a layer is inside one that is not a group"));
        }
        let is_shown = chunk.flags.bits() & (VISIBLE | REFERENCE) == VISIBLE
            && parent.is_none_or(|at| self.layers[at].is_shown);
        self.layers.push(Layer {
            chunk,
            parent,
            is_shown,
        });
        Ok(())
    }

    fn add_tileset(&mut self, chunk: &TilesetChunk) -> Result<(), ErrorKind> {
        // One that lies in another file is an error only if a visible layer uses it.
        let Some(tiles) = &chunk.tiles else {
            return Ok(());
        };
        check_size("a tile", chunk.width.into(), chunk.height.into())?;
        let (tile_width, tile_height) = (usize::from(chunk.width), usize::from(chunk.height));
        let tile_bytes = tile_width * tile_height * self.pixel_bytes;
        let length = tile_bytes.saturating_mul(chunk.number_of_tiles as usize);
        let tileset = Tileset {
            tile_width,
            tile_height,
            pixels: inflate(tiles.data, length)?,
        };
        self.tilesets.insert(chunk.id, tileset);
        Ok(())
    }
}

/// The `length` bytes that a zlib stream holds.
pub(super) fn inflate(data: &[u8], length: usize) -> Result<Vec<u8>, ErrorKind> {
    const BEST_RATIO: usize = 1032;
    let unreadable = || damaged("some of its pixels are unreadable");
    if length / BEST_RATIO > data.len() {
        return Err(unreadable());
    }
    let mut bytes = memory::buffer(length);
    // Asking for one more byte makes the decoder reach the checksum.
    let mut decoder = ZlibDecoder::new(data).take(length as u64 + 1);
    match decoder.read_to_end(&mut bytes) {
        Ok(read) if read == length => Ok(bytes),
        _ => Err(unreadable()),
    }
}

/// A frame or a chunk, with the size that it starts with.
fn sized<'a>(data: &mut Fields<'a>) -> Result<&'a [u8], ErrorKind> {
    let size = Fields(data.0).u32_le()?;
    data.take(size as usize)
}

fn read_string<'a>(data: &mut Fields<'a>) -> Result<&'a [u8], ErrorKind> {
    let length = data.u16_le()?;
    data.take(length.into())
}

fn read_palette(mut data: Fields, palette: &mut [[u8; 4]; 256]) -> Result<(), ErrorKind> {
    let (_size, first, last) = (data.u32_le()?, data.u32_le()?, data.u32_le()?);
    data.take(8)?;
    // A pixel cannot name the later ones.
    for index in first..=last.min(255) {
        let has_name = data.u16_le()? & 1 != 0;
        palette[index as usize] = data.array()?;
        if has_name {
            read_string(&mut data)?;
        }
    }
    Ok(())
}

fn apply_old_palette(chunk: &OldPaletteChunk, widen: fn(u8) -> u8, palette: &mut [[u8; 4]; 256]) {
    let mut start = 0;
    for packet in &chunk.packets {
        start += usize::from(packet.entries_to_skip);
        for (entry, colour) in palette.iter_mut().skip(start).zip(&packet.colors) {
            let [red, green, blue] = [colour.red, colour.green, colour.blue].map(widen);
            *entry = [red, green, blue, 255];
        }
    }
}

fn read_user_data(mut data: Fields) -> Result<UserData, ErrorKind> {
    let (flags, mut found) = (data.u32_le()?, UserData::default());
    if flags & 1 != 0 {
        found.text = Some(String::from_utf8_lossy(read_string(&mut data)?).into());
    }
    if flags & 2 != 0 {
        found.colour = Some(data.array()?);
    }
    Ok(found)
}
