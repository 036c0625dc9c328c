//! The section table of an ELF file.

use std::ops::Range;

use super::{Field, Record};
use crate::Source;
use crate::error::{Fault, require};

/// Every `strip` keeps the sections that start with `.gnu.warning`, and no loader maps them.
pub(crate) const SECTION: &[u8] = b".gnu.warning.rpak\0";
pub(crate) const NAME: Field = Field(0, 4);
const MAX_NAMES_LEN: u64 = 1 << 24;

/// The fields whose place depends on the width of an address.
#[derive(Clone, Copy)]
pub(crate) struct Layout(pub usize);

impl Layout {
    pub fn table(self) -> Field {
        Field(24 + 2 * self.0, self.0)
    }

    pub fn count(self) -> Field {
        Field(36 + 3 * self.0, 2)
    }

    pub fn offset(self) -> Field {
        Field(8 + 2 * self.0, self.0)
    }

    pub fn size(self) -> Field {
        Field(8 + 3 * self.0, self.0)
    }

    pub fn row_len(self) -> usize {
        16 + 6 * self.0
    }
}

#[cfg_attr(not(feature = "write"), expect(dead_code, reason = "for `embed`"))]
pub(crate) struct Elf {
    pub header: Record,
    pub layout: Layout,
    /// None if the file has no table, or one too long for its header to count.
    pub sections: Vec<Record>,
    /// The section that holds the names, and its bytes.
    pub names_at: usize,
    pub names: Vec<u8>,
}

impl Elf {
    pub fn read(file: &Source) -> Result<Option<Self>, Fault> {
        let (layout, order) = match *file.get(0, file.len().min(7))? {
            [0x7f, b'E', b'L', b'F', class @ 1..=2, order @ 1..=2, 1] => {
                (Layout(4 * usize::from(class)), order)
            }
            _ => return Ok(None),
        };
        let read = [Record::little, Record::big][usize::from(order) - 1];
        let header = read(file, 0, 40 + 3 * layout.0 as u64)?;
        let count = header.get(layout.count());
        let names_at = header.get(Field(38 + 3 * layout.0, 2)) as usize;
        let (mut sections, mut names) = (Vec::new(), Vec::new());
        if count < 0xfe00 && (1..count as usize).contains(&names_at) {
            let len = count * layout.row_len() as u64;
            sections.extend(read(file, header.get(layout.table()), len)?.rows(layout.row_len()));
            let (row, size) = (&sections[names_at], layout.size());
            require(row.get(size) <= MAX_NAMES_LEN, "its names are too long")?;
            names = file.get(row.get(layout.offset()), row.get(size))?.into();
        }
        Ok(Some(Self {
            header,
            layout,
            sections,
            names_at,
            names,
        }))
    }

    pub fn ours(&self) -> Option<usize> {
        self.sections.iter().position(|section| {
            let name = self.names.get(section.get(NAME) as usize..);
            name.is_some_and(|name| name.starts_with(SECTION))
        })
    }

    pub fn range(&self, section: usize) -> Range<u64> {
        self.sections[section].range(self.layout.offset(), self.layout.size())
    }
}
