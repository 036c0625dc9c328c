//! Finds the licences and credits at the top of a project. They ship unasked, so one word in a name is not enough.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use crate::paths::file_name;

#[rustfmt::skip]
const CREDITS: &[&str] = &["acknowledgements", "acknowledgments", "attribution", "attributions", "authors", "contributors", "credits"];
#[rustfmt::skip]
const LICENCES: &[&str] = &[
    "copying", "copyright", "eula", "licence", "licences", "license", "licenses", "notice", "notices", "ofl",
    "rdpartylicenses", "thirdpartynotices", "thirdpartylicenses", "unlicense",
];
/// The other words of names such as `LICENSE-APACHE-2.0` and `THIRD_PARTY_NOTICES`.
#[rustfmt::skip]
const QUALIFIERS: &[&str] = &[
    "agpl", "agplv", "and", "apache", "art", "asset", "assets", "audio", "bsd", "bsl", "by", "cc", "clause", "code", "font", "fonts",
    "gpl", "gplv", "isc", "lesser", "lgpl", "lgplv", "lib", "media", "mit", "mpl", "music", "nc", "nd", "party", "proprietary", "rd", "rdparty", "sa",
    "sound", "sounds", "third", "thirdparty", "v", "zlib",
];
/// Those of `LICENSE.MIT` and `COPYING.LESSER`.
const LICENCE_ENDS: &[&str] = &[
    "apache", "bsd", "gpl", "lesser", "lgpl", "lib", "mit", "mpl", "zlib",
];
const PLAIN_TEXT: &[&str] = &["adoc", "htm", "html", "markdown", "md", "rst", "txt"];
const DOCUMENTS: &[&str] = &["pdf", "rtf"];
/// Words from the texts of public licences, in lower case and with single spaces.
const PHRASES: &[&str] = &[
    "boost software license - version",
    "creative commons corporation",
    "creativecommons.org/",
    "everyone is permitted to copy and distribute verbatim copies",
    "licensed under the apache license, version",
    "mozilla public license version 2.0",
    "permission is granted to anyone to use this software",
    "permission is hereby granted, free of charge",
    "permission to use, copy, modify, and",
    "redistribution and use in source and binary forms",
    "terms and conditions for use, reproduction, and distribution",
    "unencumbered software released into the public domain",
];

/// Each one's place on disk, by its path from `folder`. Hidden and git-ignored files are not among them.
pub(crate) fn in_folder(folder: &Path) -> BTreeMap<String, PathBuf> {
    // Outside a repository, as in an unpacked source archive, the ignore files still say what is private.
    let is_in_repository = folder.ancestors().any(|it| it.join(".git").exists());
    let walk = WalkBuilder::new(folder)
        .ignore(false)
        .require_git(is_in_repository)
        .follow_links(true)
        .filter_entry(|item| {
            item.depth() != 1 || !item.path().is_dir() || is_notice_folder(item.path())
        })
        .build();
    let mut found = BTreeMap::new();
    for place in walk.flatten().map(|item| item.into_path()) {
        let path = place.strip_prefix(folder).ok().and_then(Path::to_str);
        if let Some(path) = path.map(|it| it.replace(std::path::MAIN_SEPARATOR, "/"))
            && place.is_file()
            && is_notice(&path.to_lowercase(), &place)
        {
            found.insert(path, place);
        }
    }
    found
}

fn is_notice_folder(folder: &Path) -> bool {
    let name = file_name(folder).to_lowercase();
    (name == "legal" || is_usual_name(&name)) && !folder.join("Cargo.toml").exists()
}

/// `path` is in lower case.
fn is_notice(path: &str, place: &Path) -> bool {
    let (folders, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_text = PLAIN_TEXT.contains(&extension);
    // As in `LICENSE-APACHE-2.0`, a dot need not start an extension.
    let is_bare =
        words(extension).all(|it| LICENCE_ENDS.contains(&it)) && !name.ends_with(['~', '#']);
    if (is_bare || is_text || DOCUMENTS.contains(&extension)) && is_usual_name(stem) {
        return true;
    }
    // Such as `credits/fonts/fira.md`, and not `credits/invoices/march.txt`.
    if is_text
        && is_usual_name(folders)
        && words(folders).any(|it| CREDITS.contains(&it))
        && !words(folders).any(|it| LICENCES.contains(&it))
    {
        return true;
    }
    // Such as `FiraSans-LICENSE.txt` and `licenses/bevy.txt`, and the lists that cargo's tools write.
    let is_list = stem.replace(['-', '_'], "").contains("rdparty");
    let may_be_licence = !folders.is_empty() || words(stem).any(|it| LICENCES.contains(&it));
    (is_list && extension != "rs" || may_be_licence && (is_bare || is_text))
        && reads_as_licence(place)
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(|it: char| !it.is_alphabetic())
        .filter(|it| !it.is_empty())
}

fn is_usual_name(name: &str) -> bool {
    let is_subject = |word: &str| LICENCES.contains(&word) || CREDITS.contains(&word);
    let is_language = |word: &str| word.len() == 2;
    words(name).any(is_subject)
        && words(name).all(|it| is_subject(it) || QUALIFIERS.contains(&it) || is_language(it))
}

fn reads_as_licence(file: &Path) -> bool {
    let bytes = fs::read(file).unwrap_or_default();
    let text = encoding_rs::UTF_8.decode(&bytes).0.to_lowercase();
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    PHRASES.iter().any(|phrase| text.contains(phrase))
}
