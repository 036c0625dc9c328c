//! How much of a web game's code comes from each crate, by the names of its functions.

use std::collections::BTreeMap;

use wasmparser::{BinaryReaderError, KnownCustom, Name, Parser, Payload, TypeRef};

/// Functions with no name, or with one that is not Rust's.
const OTHER: &str = "(other)";
/// Strings, shaders and tables, which have no names.
const DATA: &str = "(data)";

/// The bytes of each crate's functions. A generic function counts for the crate that defines it.
pub type CodeSizes = BTreeMap<String, u64>;

/// `module` is as cargo built it.
pub fn sizes_by_crate(module: &[u8]) -> Result<CodeSizes, BinaryReaderError> {
    let mut sizes = CodeSizes::new();
    // Imported functions have the first indices, and no body.
    let mut bodies = Vec::new();
    let mut names = BTreeMap::new();
    for payload in Parser::new(0).parse_all(module) {
        match payload? {
            Payload::ImportSection(imports) => {
                for import in imports.into_imports() {
                    if let TypeRef::Func(_) = import?.ty {
                        bodies.push(0);
                    }
                }
            }
            Payload::CodeSectionEntry(body) => bodies.push(body.as_bytes().len() as u64),
            Payload::DataSection(segments) => {
                for segment in segments {
                    *sizes.entry(DATA.into()).or_default() += segment?.data.len() as u64;
                }
            }
            Payload::CustomSection(section) => {
                let KnownCustom::Name(parts) = section.as_known() else {
                    continue;
                };
                for part in parts {
                    if let Name::Function(functions) = part? {
                        let functions = functions.into_iter().flatten();
                        names.extend(functions.map(|it| (it.index as usize, it.name)));
                    }
                }
            }
            _ => {}
        }
    }
    for (index, size) in bodies.into_iter().enumerate().filter(|it| it.1 > 0) {
        let name = names.get(&index).and_then(|it| crate_of(it));
        *sizes.entry(name.unwrap_or(OTHER.into())).or_default() += size;
    }
    Ok(sizes)
}

/// The start of the symbol's first path: `b` in `b::f` and in `<&b::A as c::T>::f`.
fn crate_of(symbol: &str) -> Option<String> {
    let path = format!("{:#}", rustc_demangle::demangle(symbol));
    let before = path.split_once("::")?.0;
    let mut words = before.rsplit(|it: char| !it.is_alphanumeric() && it != '_');
    words.next().filter(|it| !it.is_empty()).map(Into::into)
}

#[test]
fn a_function_counts_for_the_crate_of_its_type_or_else_of_its_trait() {
    for (symbol, expected) in [
        (
            "_ZN8bevy_ecs5world5World18register_component17hccb869efe0ca1a61E",
            Some("bevy_ecs"),
        ),
        (
            "_ZN36_$LT$T$u20$as$u20$core..any..Any$GT$7type_id17hfd10938a93bffb29E.4119",
            Some("core"),
        ),
        (
            "_RNvXsZ_NtCs8qIlIohfSgY_5alloc6stringNtB5_6StringNtNtCs3O6bguQwcd4_4core3fmt5Write10write_char.23262",
            Some("alloc"),
        ),
        (
            "<&bevy_pbr::Fog as core::fmt::Debug>::fmt",
            Some("bevy_pbr"),
        ),
        ("sin", None),
    ] {
        assert_eq!(crate_of(symbol).as_deref(), expected, "{symbol}");
    }
}
