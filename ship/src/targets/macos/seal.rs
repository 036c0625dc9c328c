//! Seals an app ad hoc: `CodeResources` lists the hash of each file, and the executable's signature
//! holds the hash of that list. Apple silicon calls a downloaded app without a seal damaged.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::path::Path;

use plist::{Dictionary, Value};
use rpak_archive::Message;
use rpak_pipeline::{Error, code};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::paths::with_slashes;

/// Where `codesign` expects code with signatures of its own.
const NESTED: &str = "^(Frameworks|SharedFrameworks|PlugIns|Plug-ins|XPCServices|Helpers|MacOS|Library/(Automator|Spotlight|LoginItems))/";

/// `codesign`'s rules: a pattern, what it says of the files that match, and its weight.
const RULES: [(&str, Option<&str>, f64); 12] = [
    (r".*\.dSYM($|/)", None, 11.0),
    (r"^(.*/)?\.DS_Store$", Some("omit"), 2000.0),
    (NESTED, Some("nested"), 10.0),
    (r"^Info\.plist$", Some("omit"), 20.0),
    (r"^PkgInfo$", Some("omit"), 20.0),
    (r"^Resources/", None, 20.0),
    (r"^Resources/.*\.lproj/", Some("optional"), 1000.0),
    (
        r"^Resources/.*\.lproj/locversion.plist$",
        Some("omit"),
        1100.0,
    ),
    (r"^Resources/Base\.lproj/", None, 1010.0),
    (r"^[^/]+$", Some("nested"), 10.0),
    (r"^embedded\.provisionprofile$", None, 20.0),
    (r"^version\.plist$", None, 20.0),
];

pub(super) fn seal(contents: &Path, exe: &Path) -> Result<(), Error> {
    let files = sealed_files(contents, exe).map_err(Error::io(contents))?;
    // Libraries and the like are sealed as plain files, which needs no signature in them.
    let has_nested = files.keys().any(|name| !name.starts_with("Resources/"));
    let list = Dictionary::from_iter([
        ("files", Dictionary::new()),
        ("files2", files),
        ("rules", Dictionary::from_iter([("^Resources/", true)])),
        ("rules2", rules(has_nested)),
    ]);
    let mut resources = Vec::new();
    Value::from(list)
        .to_writer_xml(&mut resources)
        .map_err(Error::internal)?;
    let folder = contents.join("_CodeSignature");
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join("CodeResources"), &resources))
        .map_err(Error::io(&folder))?;

    let file = contents.join("Info.plist");
    let info = fs::read(&file).map_err(Error::io(&file))?;
    let keys = Value::from_reader(Cursor::new(&info))
        .ok()
        .and_then(Value::into_dictionary);
    let identifier = keys
        .as_ref()
        .and_then(|it| it.get("CFBundleIdentifier")?.as_string());
    let cause = Message::new(
        "its CFBundleIdentifier is not a string",
        "mend the template's Info.plist",
    );
    let identifier = identifier.ok_or_else(|| Error::at(code::RUNTIME, &file, cause))?;
    Ok(rpak_archive::seal(exe, identifier, &info, &resources)?)
}

fn rules(without_nested: bool) -> Dictionary {
    let mut rules = Dictionary::from_iter([("^.*", true)]);
    for (pattern, flag, weight) in RULES {
        if !(without_nested && flag == Some("nested")) {
            let mut rule = Dictionary::from_iter(flag.map(|flag| (flag, true)));
            rule.insert("weight".into(), weight.into());
            rules.insert(pattern.into(), rule.into());
        }
    }
    rules.sort_keys();
    rules
}

fn sealed_files(contents: &Path, exe: &Path) -> io::Result<Dictionary> {
    let mut files = Dictionary::new();
    for item in WalkDir::new(contents) {
        let item = item?;
        let below = item.path().strip_prefix(contents);
        let name = with_slashes(below.map_err(io::Error::other)?);
        let is_omitted = ["Info.plist", "PkgInfo"].contains(&&*name)
            || item.file_name() == ".DS_Store"
            || name.starts_with("Resources/") && name.ends_with(".lproj/locversion.plist");
        if is_omitted || item.file_type().is_dir() || item.path() == exe {
            continue;
        }
        let seal = if item.file_type().is_symlink() {
            let target = fs::read_link(item.path())?;
            ("symlink", Value::from(&*target.to_string_lossy()))
        } else {
            ("hash2", Value::Data(hash_of(item.path())?))
        };
        files.insert(name, Dictionary::from_iter([seal]).into());
    }
    files.sort_keys();
    Ok(files)
}

fn hash_of(file: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut hasher, mut piece) = (File::open(file)?, Sha256::new(), Vec::new());
    while file.by_ref().take(1 << 20).read_to_end(&mut piece)? > 0 {
        hasher.update(&piece);
        piece.clear();
    }
    Ok(hasher.finalize().to_vec())
}
