//! Writes small Aseprite and Photoshop files for tests, from the formats' specifications.

use std::io::Write;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

pub fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

pub fn dwords(values: &[u32]) -> Vec<u8> {
    values.iter().flat_map(|it| it.to_le_bytes()).collect()
}

pub fn string(text: &str) -> Vec<u8> {
    [&words(&[text.len() as u16]), text.as_bytes()].concat()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A frame has the same start as a chunk: its size and a type.
pub fn chunk(kind: u16, parts: &[&[u8]]) -> Vec<u8> {
    let body = parts.concat();
    [dwords(&[body.len() as u32 + 6]), words(&[kind]), body].concat()
}

/// An Aseprite file with the chunks of each frame. Frame `n` lasts `100 + n` ms.
pub fn aseprite(size: [u16; 2], depth: u16, flags: u32, frames: &[Vec<Vec<u8>>]) -> Vec<u8> {
    let fields = words(&[0xA5E0, frames.len() as u16, size[0], size[1], depth]);
    let mut file = [dwords(&[0]), fields, dwords(&[flags])].concat();
    file.resize(128, 0);
    for (chunks, milliseconds) in frames.iter().zip(100..) {
        let head = words(&[chunks.len() as u16, milliseconds, 0, 0, 0]);
        file.extend(chunk(0xF1FA, &[&head, &chunks.concat()]));
    }
    let length = dwords(&[file.len() as u32]);
    file[..4].copy_from_slice(&length);
    file
}

#[derive(Clone, Copy)]
pub struct Layer {
    pub flags: u16,
    pub kind: u16,
    pub level: u16,
    pub mode: u16,
    pub opacity: u8,
}

pub const LAYER: Layer = Layer {
    flags: 1,
    kind: 0,
    level: 0,
    mode: 0,
    opacity: 255,
};

impl Layer {
    pub fn chunk(self) -> Vec<u8> {
        let head = words(&[self.flags, self.kind, self.level, 0, 0, self.mode]);
        let tileset = if self.kind == 2 {
            dwords(&[0])
        } else {
            Vec::new()
        };
        chunk(
            0x2004,
            &[&head, &[self.opacity, 0, 0, 0], &string("ink"), &tileset],
        )
    }
}

#[derive(Clone, Copy)]
pub struct Cel {
    pub layer: u16,
    pub x: i16,
    pub opacity: u8,
    pub z_index: i16,
}

pub fn cel(layer: u16) -> Cel {
    Cel {
        layer,
        x: 0,
        opacity: 255,
        z_index: 0,
    }
}

impl Cel {
    pub fn chunk(self, kind: u16, parts: &[&[u8]]) -> Vec<u8> {
        let place = words(&[self.layer, self.x as u16, 0]);
        let kind = words(&[kind, self.z_index as u16]);
        chunk(
            0x2005,
            &[&place, &[self.opacity], &kind, &[0; 5], &parts.concat()],
        )
    }

    /// One row of pixels.
    pub fn row<const N: usize>(self, pixels: &[[u8; N]]) -> Vec<u8> {
        self.chunk(
            2,
            &[
                &words(&[pixels.len() as u16, 1]),
                &zlib(pixels.as_flattened()),
            ],
        )
    }
}

/// A sprite of one pixel, with a frame for each colour.
pub fn blinking(colours: &[[u8; 4]]) -> Vec<u8> {
    let mut frames = Vec::from_iter(colours.iter().map(|it| vec![cel(0).row(&[*it])]));
    frames[0].insert(0, LAYER.chunk());
    aseprite([1, 1], 32, 1, &frames)
}

/// A Photoshop file of one row.
#[derive(Clone, Copy)]
pub struct Psd<'a> {
    pub mode: u16,
    pub depth: u16,
    pub palette: &'a [u8],
    pub resources: &'a [(u16, &'a [u8])],
    /// The records of the layers are left out, since only their number is read.
    pub layers: i16,
    pub packed: bool,
}

pub const PSD: Psd = Psd {
    mode: 3,
    depth: 8,
    palette: &[],
    resources: &[],
    layers: 1,
    packed: false,
};

fn section(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

impl Psd<'_> {
    pub fn file(self, width: u32, channels: &[&[u8]]) -> Vec<u8> {
        let mut file = b"8BPS\0\x01\0\0\0\0\0\0".to_vec();
        file.extend((channels.len() as u16).to_be_bytes());
        file.extend([1, width].map(u32::to_be_bytes).concat());
        file.extend([self.depth, self.mode].map(u16::to_be_bytes).concat());
        file.extend(section(self.palette));
        let mut resources = Vec::new();
        for (id, data) in self.resources {
            resources.extend([&b"8BIM"[..], &id.to_be_bytes(), &[0, 0], &section(data)].concat());
            resources.resize(resources.len().next_multiple_of(2), 0);
        }
        file.extend(section(&resources));
        let mut layers = section(&self.layers.to_be_bytes());
        if self.depth == 16 {
            layers = [
                &[0; 8][..],
                b"8BIMMt16\0\0\0\0",
                b"8BIMLr16",
                &layers,
                &[0; 2],
            ]
            .concat();
        }
        file.extend(section(&layers));
        file.extend([0, u8::from(self.packed)]);
        if self.packed {
            file.extend(
                channels
                    .iter()
                    .flat_map(|it| (it.len() as u16).to_be_bytes()),
            );
        }
        file.extend(channels.concat());
        file
    }
}
