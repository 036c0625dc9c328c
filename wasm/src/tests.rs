use std::borrow::Cow;
use std::process::Command;

use wasm_encoder as wasm;

use super::module::Module;
use super::{compress, counting, split};

const FUNCTIONS: u32 = 20_000;
/// Decodes the file that it is given a few bytes at a time, and prints what it gets while it does and at the end.
const DECODE: &str = "
const file = require('node:fs').readFileSync(process.argv[2]);
const [decoder, pieces] = [newPartDecoder(), []];
for (let at = 0; at < file.length; at += 3) pieces.push(decoder.push(file.subarray(at, at + 3)).slice());
const early = Buffer.concat(pieces);
process.stdout.write(Buffer.concat([early, decoder.finish().subarray(early.length)]));";

/// The first part of a module that has all its functions in its table, of which every third has run.
fn first_part() -> Vec<u8> {
    let (mut types, mut tables) = (wasm::TypeSection::new(), wasm::TableSection::new());
    types.ty().function([], []);
    tables.table(wasm::TableType {
        element_type: wasm::RefType::FUNCREF,
        table64: false,
        minimum: FUNCTIONS.into(),
        maximum: None,
        shared: false,
    });
    let (mut kinds, mut code) = (wasm::FunctionSection::new(), wasm::CodeSection::new());
    for _ in 0..FUNCTIONS {
        kinds.function(0);
        code.raw(&[0, 0x0b]);
    }
    let mut elements = wasm::ElementSection::new();
    let all = wasm::Elements::Functions(Cow::Owned((0..FUNCTIONS).collect()));
    elements.active(None, &wasm::ConstExpr::i32_const(0), all);
    let mut whole = wasm::Module::new();
    whole.section(&types).section(&wasm::ImportSection::new());
    whole.section(&kinds).section(&tables);
    whole.section(&wasm::ExportSection::new());
    whole.section(&elements).section(&code);

    let whole = whole.finish();
    let module = Module::read(&whole).unwrap();
    let is_idle = Vec::from_iter((0..FUNCTIONS).map(|it| it % 3 > 0));
    let parts = split::split(&module, &module.functions().unwrap(), &is_idle);
    parts.unwrap().unwrap().remove(0).bytes
}

#[test]
fn the_numbers_that_count_upwards_are_taken_out_and_the_page_puts_them_back() {
    let part = first_part();
    let folded = counting::fold(&part);
    let marks = folded[24..].windows(3).filter(|it| it == &[0x80, 0x80, 0]);
    // Each slot from 16,384 on is in the table and in its stub. Two slots are rpak's own.
    assert_eq!(marks.count() as u32, 2 * (FUNCTIONS + 2 - (1 << 14)));
    let compressed = compress::compress(&part, true, &|_| {}).unwrap();
    assert!(compress::decompress(&compressed).unwrap() == part);

    let folder = tempfile::tempdir().unwrap();
    let [script, file] = ["decode.cjs", "code.bin"].map(|it| folder.path().join(it));
    std::fs::write(&script, compress::DECODER_SCRIPTS.concat() + DECODE).unwrap();
    std::fs::write(&file, compressed).unwrap();
    match Command::new("node").args([script, file]).output() {
        Ok(run) => assert!(
            run.stdout == part,
            "{}",
            String::from_utf8_lossy(&run.stderr)
        ),
        Err(cause) if std::env::var_os("CI").is_some() => panic!("node cannot be run: {cause}"),
        Err(_) => eprintln!("skipped: node is not installed"),
    }
}
