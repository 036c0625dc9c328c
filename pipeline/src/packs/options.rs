//! How a pack is written.

use std::path::Path;

use rpak_archive::{AssetPath, Format, Guard, Opener, PackWriter, Part, Secret, Written};

use crate::{Error, PartRule, Progress, Stage};

/// How a pack is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackOptions {
    /// The format version.
    pub format: Format,
    /// zstd's level, from 1 to 22, or 0 to store everything raw.
    pub level: u8,
    /// Encrypts the pack with this.
    pub secret: Option<Secret>,
    /// Files and folders that the pack takes away from those mounted below it.
    pub delete: Vec<AssetPath>,
    /// Splits the pack by path.
    pub parts: Vec<PartRule>,
    /// Splits it further, so that no file has more bytes than this.
    pub max_size: Option<u64>,
    /// The files to lay out first, in the order in which a game asks for them. A build adds those of its recorded plays.
    pub load_order: Vec<AssetPath>,
    /// Hears how far the job has come.
    pub progress: Progress,
}

impl Default for PackOptions {
    fn default() -> Self {
        Self {
            format: Format::default(),
            level: PackWriter::DEFAULT_LEVEL,
            secret: None,
            delete: Vec::new(),
            parts: Vec::new(),
            max_size: None,
            load_order: Vec::new(),
            progress: Progress::default(),
        }
    }
}

impl PackOptions {
    pub(crate) fn recipe(&self) -> String {
        self.silent_writer().recipe()
    }

    fn silent_writer(&self) -> PackWriter {
        let mut writer = PackWriter::new();
        writer.format(self.format).level(self.level);
        writer.load_order(self.load_order.iter().cloned());
        if let Some(secret) = &self.secret {
            writer.encrypt(secret);
        }
        for path in &self.delete {
            writer.delete(path.clone());
        }
        writer
    }

    /// A writer for `bytes` of content.
    pub(crate) fn writer(&self, bytes: u64) -> PackWriter {
        let mut writer = self.silent_writer();
        writer.on_progress(self.progress.start(Stage::Pack, bytes));
        writer
    }

    pub(crate) fn guard(&self) -> Guard {
        Guard::new(self.secret.as_slice())
    }

    /// Opens what these options write.
    #[doc(hidden)]
    pub fn opener(&self) -> Opener {
        let mut opener = Opener::default();
        opener.unmapped = true;
        opener.secrets.extend(self.secret.clone());
        opener
    }

    /// Of the rules that match a file, the last counts.
    pub(crate) fn part_of(&self, path: &AssetPath) -> Option<&Part> {
        let rule = self.parts.iter().rfind(|rule| rule.globs.matches(path));
        rule.map(|rule| &rule.part)
    }

    /// Has `writer` write `output`, and the parts that these options ask for.
    pub(crate) fn write(&self, writer: &mut PackWriter, output: &Path) -> Result<Written, Error> {
        if self.parts.is_empty() && self.max_size.is_none() {
            return Ok(writer.write(output)?);
        }
        Ok(writer.write_split(output, |path| self.part_of(path), self.max_size)?)
    }
}
