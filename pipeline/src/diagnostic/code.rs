//! The stable names of diagnostics. The importer has more, for its own errors and warnings.

use rpak_importer::WarningKind;

/// The system refused to read or write a file.
pub const IO: &str = "io";
/// project.toml has a mistake.
pub const CONFIG: &str = "config";
/// A flag or a path that was given cannot be used.
pub const ARGUMENT: &str = "argument";
/// A file's name or kind keeps it out of a pack, or its link is broken.
pub const BAD_NAME: &str = "bad-name";
/// The output cannot go where it was asked to.
pub const OUTPUT: &str = "output";
/// Two sources would ship under one path.
pub const OUTPUT_CLASH: &str = "output-clash";
/// Pruning has nothing to start from.
pub const NO_ROOTS: &str = "no-roots";
/// A file cannot be read for its references.
pub const UNREADABLE: &str = "unreadable";
/// The compiled game does not suit the export.
pub const RUNTIME: &str = "runtime";
/// The game cannot be built: a program or a part of Rust is missing, or cargo failed.
pub const TOOLCHAIN: &str = "toolchain";
/// A key cannot be used, or signing failed.
pub const SIGNING: &str = "signing";
/// A release was not uploaded or installed.
pub const DELIVERY: &str = "delivery";
/// Under `rpak test`, the game does not start.
pub const NO_START: &str = "no-start";
/// It panics, crashes or hangs.
pub const CRASH: &str = "crash";
/// One of its assets is missing or does not load.
pub const ASSET_FAILED: &str = "asset-failed";
/// Its renderer reports an error.
pub const GPU_ERROR: &str = "gpu-error";
/// A script of its page fails.
pub const PAGE_ERROR: &str = "page-error";
/// Its picture stays of one colour.
pub const BLANK_PICTURE: &str = "blank-picture";
/// Two builds differ.
pub const NOT_REPRODUCIBLE: &str = "not-reproducible";
/// There were warnings under `--deny-warnings`.
pub const WARNINGS_DENIED: &str = "warnings-denied";
/// The file neither is a pack nor embeds one.
pub const NOT_A_PACK: &str = "not-a-pack";
/// The pack is damaged.
pub const CORRUPT: &str = "corrupt";
/// The pack needs a newer rpak.
pub const UNSUPPORTED: &str = "unsupported";
/// The pack is not signed by a trusted key.
pub const UNTRUSTED: &str = "untrusted";
/// The pack needs its secret.
pub const ENCRYPTED: &str = "encrypted";
/// The patch was made for another pack.
pub const WRONG_BASE: &str = "wrong-base";
/// The pack cannot be read or written as asked.
pub const REFUSED: &str = "refused";
/// rpak has a bug.
pub const INTERNAL: &str = "internal";
/// A reference names a file that does not ship.
pub const MISSING_FILE: &str = "missing-file";
/// A string looks like the path of a file that does not ship.
pub const POSSIBLY_MISSING_FILE: &str = "possibly-missing-file";
/// Pruning cannot be sure which files a kept file names.
pub const UNKNOWN_REFERENCES: &str = "unknown-references";
/// Pruning leaves out most of the project.
pub const MOSTLY_PRUNED: &str = "mostly-pruned";
/// The server profile leaves out data that what it keeps refers to.
pub const DROPPED_DATA: &str = "dropped-data";
/// A reference differs from its file in letter case.
pub const LETTER_CASE: &str = "letter-case";
/// A model uses a file that the build leaves out.
pub const EXCLUDED_FILE: &str = "excluded-file";
/// Windows refuses the file's name.
pub const RESERVED_NAME: &str = "reserved-name";
/// A file that ships is a Git LFS pointer.
pub const UNFETCHED_FILE: &str = "unfetched-file";
/// An image, a sound or a font is empty, cut short or does not decode.
pub const DAMAGED_FILE: &str = "damaged-file";
/// An image or a sound is of a kind that the game cannot load.
pub const UNSUPPORTED_MEDIA: &str = "unsupported-media";
/// An image is larger than many of the target's GPUs take.
pub const LARGE_IMAGE: &str = "large-image";
/// A file's content is not what its extension says.
pub const WRONG_CONTENT: &str = "wrong-content";
/// A name has a `#`, which Bevy reads as the start of a label.
pub const LABEL_IN_NAME: &str = "label-in-name";
/// A format needs a feature of Bevy that the game's Cargo.toml leaves off.
pub const BEVY_FEATURE: &str = "bevy-feature";
/// An export has textures that its target's GPUs may not read.
pub const GPU_FORMAT: &str = "gpu-format";
/// Files are larger than their budget.
pub const OVER_BUDGET: &str = "over-budget";
/// A model ships as it is, since this rpak cannot convert its format.
pub const CANNOT_CONVERT: &str = "cannot-convert";
/// Another source takes this model's place.
pub const SHADOWED_MODEL: &str = "shadowed-model";
/// A key outside `[rpak]` looks like one of rpak's.
pub const FOREIGN_KEY: &str = "foreign-key";
/// A pattern matches no file.
pub const UNMATCHED_PATTERN: &str = "unmatched-pattern";
/// An export does not meet a store's limits.
pub const STORE_LIMIT: &str = "store-limit";
/// The output folder holds a file that is no part of the export.
pub const LEFTOVER_FILE: &str = "leftover-file";
/// The compiled game cannot read the pack that it ships with.
pub const MISSING_PLUGIN: &str = "missing-plugin";
/// The compiled game lacks a decoder that its pack needs.
pub const MISSING_DECODER: &str = "missing-decoder";
/// The compiled game needs a Bevy library that does not ship.
pub const DYNAMIC_LINKING: &str = "dynamic-linking";
/// The compiled game needs a library that does not ship, or that it will not find.
pub const MISSING_LIBRARY: &str = "missing-library";
/// The compiled game holds a path of the machine that built it.
pub const BUILDER_PATH: &str = "builder-path";
/// A file that would ship holds a private key or credentials.
pub const PRIVATE_FILE: &str = "private-file";
/// The game ships without a finishing step, such as its icon.
pub const SKIPPED_STEP: &str = "skipped-step";
/// An APK is signed with a debug key.
pub const DEBUG_KEY: &str = "debug-key";
/// The game may open any asset on disk, so all of them ship beside it as well as in the pack.
pub const LOOSE_FILES: &str = "loose-files";
/// A cache cannot be used as it should, which costs time.
pub const CACHE: &str = "cache";

/// The codes that a project may allow. After any other, there is no sound result to write.
pub(crate) fn allowable() -> Vec<&'static str> {
    let mut codes = vec![
        MISSING_FILE,
        POSSIBLY_MISSING_FILE,
        UNKNOWN_REFERENCES,
        MOSTLY_PRUNED,
        DROPPED_DATA,
        LETTER_CASE,
        EXCLUDED_FILE,
        RESERVED_NAME,
        UNFETCHED_FILE,
        DAMAGED_FILE,
        UNSUPPORTED_MEDIA,
        LARGE_IMAGE,
        WRONG_CONTENT,
        LABEL_IN_NAME,
        BEVY_FEATURE,
        GPU_FORMAT,
        OVER_BUDGET,
        CANNOT_CONVERT,
        SHADOWED_MODEL,
        FOREIGN_KEY,
        UNMATCHED_PATTERN,
        STORE_LIMIT,
        LEFTOVER_FILE,
        MISSING_PLUGIN,
        MISSING_DECODER,
        DYNAMIC_LINKING,
        MISSING_LIBRARY,
        BUILDER_PATH,
        PRIVATE_FILE,
        SKIPPED_STEP,
        DEBUG_KEY,
        LOOSE_FILES,
        ASSET_FAILED,
        CACHE,
    ];
    codes.extend(WarningKind::ALL.iter().map(|kind| kind.code()));
    codes
}
