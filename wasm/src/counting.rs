//! Takes out the numbers that count upwards in a first part, which LZMA cannot predict. counting.js puts them back.
//!
//! The stubs are numbered in the order of the table, so the table and the stubs' own code are each one *run*. What is
//! compressed starts with each run's start, end and first number, and has a mark in place of each number of a run.

use std::ops::Range;

use memchr::memmem;
use wasm_encoder::SectionId;

use super::module::Module;

/// A zero in three bytes, as no encoder writes it.
const MARK: [u8; 3] = [0x80, 0x80, 0];
const RUNS: usize = 2;
const RUN_LEN: usize = 12;

pub(super) fn fold(bytes: &[u8]) -> Vec<u8> {
    let (mut table, mut folded) = (Vec::new(), bytes.to_vec());
    let (places, first) = runs(bytes).unwrap_or_default();
    for mut place in places {
        if memmem::find(&bytes[place.clone()], &MARK).is_some() {
            place = 0..0;
        }
        let (mut at, mut next) = (place.start, first);
        while let Some(found) = memmem::find(&bytes[at..place.end], &three_bytes(next)) {
            at += found + MARK.len();
            folded[at - MARK.len()..at].copy_from_slice(&MARK);
            next += 1;
        }
        table.extend([place.start as u32, place.end as u32, first].map(u32::to_le_bytes));
    }
    [table.concat(), folded].concat()
}

pub(super) fn unfold(folded: &[u8]) -> Option<Vec<u8>> {
    let (table, folded) = folded.split_at_checked(RUNS * RUN_LEN)?;
    let mut bytes = folded.to_vec();
    for run in table.as_chunks::<4>().0.as_chunks::<3>().0 {
        let [start, end, first] = run.map(u32::from_le_bytes);
        let place = start as usize..end as usize;
        for (at, number) in memmem::find_iter(folded.get(place.clone())?, &MARK).zip(first..) {
            bytes[place.start + at..][..MARK.len()].copy_from_slice(&three_bytes(number));
        }
    }
    Some(bytes)
}

/// Where the table and the stubs of a first part are, and the first of their numbers that takes three bytes.
fn runs(bytes: &[u8]) -> Option<([Range<usize>; RUNS], u32)> {
    let module = Module::read(bytes).ok()?;
    let stubs = &module.bodies[module.own_bodies().end..];
    let code = stubs.first()?.range().start as usize..stubs.last()?.range().end as usize;
    let table = module.section(SectionId::Element)?;
    let start = memmem::find(bytes, table)?;
    let first = module.layout.first_slot + module.layout.count;
    Some(([start..start + table.len(), code], first.max(1 << 14)))
}

fn three_bytes(number: u32) -> [u8; 3] {
    [
        number as u8 | 0x80,
        (number >> 7) as u8 | 0x80,
        (number >> 14) as u8,
    ]
}
