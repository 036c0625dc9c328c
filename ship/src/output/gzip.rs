//! A gzip stream whose level changes as it is written. It is one member, since some readers stop
//! after the first.

use std::io::{self, Write};

use flate2::write::DeflateEncoder;
use flate2::{Compression, Crc};

/// Deflate, with no name, time or system.
const HEADER: [u8; 10] = [0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

pub(crate) struct Gzip<W> {
    out: W,
    level: Compression,
    encoder: DeflateEncoder<Vec<u8>>,
    crc: Crc,
}

impl<W: Write> Gzip<W> {
    pub fn new(mut out: W) -> io::Result<Self> {
        out.write_all(&HEADER)?;
        let level = Compression::default();
        Ok(Self {
            out,
            level,
            encoder: DeflateEncoder::new(Vec::new(), level),
            crc: Crc::new(),
        })
    }

    pub fn set_level(&mut self, level: Compression) -> io::Result<()> {
        if level != self.level {
            // A flush ends the blocks on a whole byte, where another encoder can go on.
            self.flush()?;
            self.encoder = DeflateEncoder::new(Vec::new(), level);
            self.level = level;
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.encoder.try_finish()?;
        self.pass_on()?;
        self.out.write_all(&self.crc.sum().to_le_bytes())?;
        self.out.write_all(&self.crc.amount().to_le_bytes())?;
        self.out.flush()
    }

    fn pass_on(&mut self) -> io::Result<()> {
        self.out.write_all(self.encoder.get_ref())?;
        self.encoder.get_mut().clear();
        Ok(())
    }
}

impl<W: Write> Write for Gzip<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.encoder.write_all(bytes)?;
        self.crc.update(bytes);
        self.pass_on().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.encoder.flush()?;
        self.pass_on()
    }
}
