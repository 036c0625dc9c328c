//! Builds version 3's tree of pages from records in key order.

use std::io;

use crate::v3::coding::Coding;
use crate::v3::page::{
    Block, Content, DECODES, File, KIND_CODED, KIND_FOLDER, KIND_FRAMED, KIND_RAW, KIND_SPLICED,
    MAX_RECORDS,
};
use crate::wire::put_varint;

/// A page is closed once it reaches this length, which BLAKE3 hashes in a microsecond or two.
const PAGE_LEN: usize = 4000;

/// The pages of one height.
#[derive(Default)]
pub(super) struct Level {
    height: u8,
    page: Vec<u8>,
    count: usize,
    first_key: Vec<u8>,
    last_key: Vec<u8>,
    closed: Vec<(Vec<u8>, Vec<u8>)>,
}

impl Level {
    /// Adds a file, or with `None` an empty folder, to the leaves.
    pub fn add(&mut self, key: &[u8], file: Option<&File>) {
        let page = self.start_record(key);
        match file {
            None => page.push(KIND_FOLDER),
            Some(File::Whole(content)) => put_content(page, content),
            Some(File::Spliced(spliced)) => {
                page.push(KIND_SPLICED);
                page.extend(spliced.hash.0);
                put_content(page, &spliced.rest);
                page.push(spliced.shared.len() as u8);
                for (place, part) in &spliced.shared {
                    put_varint(page, *place);
                    put_content(page, part);
                }
            }
        }
    }

    fn start_record(&mut self, key: &[u8]) -> &mut Vec<u8> {
        // Two records at the least, or the longest keys would never narrow to one top page.
        if self.count == MAX_RECORDS || self.count >= 2 && self.page.len() >= PAGE_LEN {
            self.close_page();
        }
        if self.count == 0 {
            self.first_key = key.to_vec();
        }
        let pairs = key.iter().zip(&self.last_key);
        let shared = pairs.take_while(|(a, b)| a == b).count();
        put_varint(&mut self.page, shared as u64);
        put_varint(&mut self.page, (key.len() - shared) as u64);
        self.page.extend(&key[shared..]);
        key.clone_into(&mut self.last_key);
        self.count += 1;
        &mut self.page
    }

    fn close_page(&mut self) {
        let count = (self.count as u16).to_le_bytes();
        let page = [&[self.height][..], &count, &self.page].concat();
        self.closed
            .push((std::mem::take(&mut self.first_key), page));
        self.page.clear();
        self.last_key.clear();
        self.count = 0;
    }

    /// Hands these pages and all above them to `append`, which says where each went. Gives the top one.
    pub fn finish(
        mut self,
        mut append: impl FnMut(&[u8]) -> io::Result<Block>,
    ) -> io::Result<Block> {
        loop {
            self.close_page();
            let mut above = Self {
                height: self.height + 1,
                ..Self::default()
            };
            for (key, page) in &self.closed {
                let block = append(page)?;
                if self.closed.len() == 1 {
                    return Ok(block);
                }
                let record = above.start_record(key);
                put_varint(record, block.offset);
                put_varint(record, block.len);
                record.extend(block.hash.0);
            }
            self = above;
        }
    }
}

fn put_content(page: &mut Vec<u8>, content: &Content) {
    // A sealed frame has a check of its own, raw or not.
    let kind = match content.coding {
        Some(Coding::Raw) if content.check == content.hash => KIND_RAW,
        Some(_) => KIND_CODED,
        None => KIND_FRAMED,
    };
    match content.decoded_size {
        Some(size) => {
            page.push(kind | DECODES);
            page.extend(size.get().to_le_bytes());
        }
        None => page.push(kind),
    }
    put_varint(page, content.size);
    put_varint(page, content.offset);
    page.extend(content.hash.0);
    if kind != KIND_RAW {
        put_varint(page, content.stored);
        page.extend(content.check.0);
        page.extend(content.coding.into_iter().flat_map(Coding::encode));
    }
}
