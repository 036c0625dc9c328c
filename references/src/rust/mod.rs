//! The paths that a game's Rust code names.

mod calls;
mod disk;
mod includes;
mod outline;
mod path_value;
mod trees;
mod walk;

use foldhash::HashMap;
use rpak_archive::{AssetPath, Message};

use crate::found::{LONGEST, has_extension};
use crate::{Kind, Reference};
use calls::Use;
pub use disk::opened_in_rust;
pub use includes::{Included, Location};
pub use outline::{Outline, Place, StringLiteral};
use walk::{Code, Compiled, Text};

/// The references in each of the source files of one game, or why the file is not Rust. They are read
/// together, because one may load a constant of another.
///
/// ```
/// use rpak_references::{Kind, in_rust};
///
/// let files = [r#"const SKY: &str = "sky.png";"#, "fn f(a: Res<AssetServer>) { a.load(SKY); }"];
/// let found = in_rust(&files).remove(0)?;
/// assert_eq!((&*found[0].text, found[0].kind), ("sky.png", Kind::Certain));
/// # Ok::<(), rpak_archive::Message>(())
/// ```
pub fn in_rust(files: &[impl AsRef<str>]) -> Vec<Result<Vec<Reference>, Message>> {
    let read = Vec::from_iter(files.iter().map(|text| Code::read(text.as_ref())));
    let uses = uses_of_constants(&read);
    let references = |(number, code): (usize, &Result<Code, Message>)| {
        let texts = code.as_ref().map_err(Message::clone)?.texts.iter();
        let reference = |text: &Text| {
            let name = text.constant.as_deref();
            let of_constant = name.and_then(|name| uses.get(&(number, name)));
            reference(text, of_constant.map_or(&[], Vec::as_slice))
        };
        Ok(texts.filter_map(reference).collect())
    };
    read.iter().enumerate().map(references).collect()
}

/// By the file that defines a constant and its name. A use is a sure load only if it can mean one text.
fn uses_of_constants(read: &[Result<Code, Message>]) -> HashMap<(usize, &str), Vec<Use>> {
    let files = read.iter().enumerate();
    let files = files.filter_map(|(number, code)| Some((number, code.as_ref().ok()?)));
    let mut defined = HashMap::<&str, Vec<usize>>::default();
    for (number, code) in files.clone() {
        for name in code.texts.iter().filter_map(|it| it.constant.as_deref()) {
            defined.entry(name).or_default().push(number);
        }
    }
    let mut uses = HashMap::<_, Vec<_>>::default();
    for (number, code) in files {
        for (name, used) in &code.constants_used {
            let places = defined.get(name.as_str()).map_or(&[][..], Vec::as_slice);
            let own = Vec::from_iter(places.iter().copied().filter(|place| *place == number));
            for &place in places {
                let is_meant = places.len() == 1 || own == [place];
                let used = if is_meant || *used == Use::Compared {
                    *used
                } else {
                    Use::Joined
                };
                uses.entry((place, name.as_str())).or_default().push(used);
            }
        }
    }
    uses
}

fn reference(text: &Text, uses_of_constant: &[Use]) -> Option<Reference> {
    // A label follows the last `#`, and `NAME://` is another source of assets.
    let path = text.value.rsplit_once('#').map_or(&*text.value, |it| it.0);
    if path.len() > LONGEST || path.contains(['\n', '\0']) || path.contains("://") {
        return None;
    }
    let has = |used| text.used == used || uses_of_constant.contains(&used);
    let only_compared = text.used == Use::Compared
        || !uses_of_constant.is_empty() && uses_of_constant.iter().all(|it| *it == Use::Compared);
    let has_letters = path.contains(char::is_alphanumeric);
    let looks_like_path = has_extension(path) || has_letters && path.contains('/');

    let mut kind = if text.has_holes && looks_like_path {
        Kind::Pattern
    } else if text.has_holes || only_compared && !has_extension(path) {
        return None;
    } else if has(Use::LoadedFolder) {
        Kind::Folder
    } else if has(Use::Loaded) && !path.is_empty() {
        Kind::Certain
    } else if looks_like_path && !only_compared && !has(Use::Written) {
        Kind::Possible
    } else if looks_like_path || has_letters && (has(Use::Joined) || text.constant.is_some()) {
        Kind::Guess
    } else {
        return None;
    };
    match (text.compiled, kind) {
        (Compiled::Always, _) | (_, Kind::Pattern) => {}
        (Compiled::Sometimes, Kind::Certain | Kind::Possible) => kind = Kind::Possible,
        _ => kind = Kind::Guess,
    }
    // Bevy takes a leading slash for the disk's root, and other engines for the asset root.
    let place = match kind {
        Kind::Certain | Kind::Folder => AssetPath::new(path),
        _ => AssetPath::new(path.trim_start_matches('/')),
    };
    Some(Reference {
        text: path.into(),
        line: text.line,
        kind,
        places: Vec::from_iter(place),
        is_loaded: has(Use::Loaded),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(code: &str) -> Vec<String> {
        let references = in_rust(&[code]).remove(0).unwrap();
        let described = |it: &Reference| format!("{:?} {}", it.kind, it.text);
        references.iter().map(described).collect()
    }

    #[test]
    fn each_way_to_name_a_file_has_its_kind() {
        for (code, expected) in [
            (r#"assets.load("a.png#Label")"#, &["Certain a.png"][..]),
            (
                r##"asset_server.load::<Vec<Image>>(r#"a b.png"#)"##,
                &["Certain a b.png"],
            ),
            (
                r#"fn f(s: Res<AssetServer>) { s.load_builder().with_settings(|x| g(x)).load("a.png") }"#,
                &["Certain a.png"],
            ),
            (
                r#"world.resource::<AssetServer>().load("a\u{e9}.png".to_owned())"#,
                &["Certain aé.png"],
            ),
            (
                r#"let s = w.resource::<AssetServer>(); s.load_folder("ui")"#,
                &["Folder ui"],
            ),
            (
                r#"GltfAssetLabel::Scene(0).from_asset("m.glb")"#,
                &["Certain m.glb"],
            ),
            (
                r#"assets.load(concat!("a/", "b", 1, ".png"))"#,
                &["Certain a/b1.png"],
            ),
            (
                r#"settings.load("save.ron"); lua.load("return 1")"#,
                &["Possible save.ron", "Guess return 1"],
            ),
            (
                r#"#[asset(path = "a.png")] #[asset(key = "b.c")] x"#,
                &["Certain a.png"],
            ),
            (
                r#"#[asset(paths("a.png", "b.png"), collection)] x"#,
                &["Certain a.png", "Certain b.png"],
            ),
            (
                r#"#[asset(path = "ui", collection(typed))] x"#,
                &["Folder ui"],
            ),
            (
                r#"fs::write("a.ron", x); File::create("b.png"); File::open("c.ron")"#,
                &["Guess a.ron", "Guess b.png", "Possible c.ron"],
            ),
            (r#"#[model("m.gltf")] struct M;"#, &["Possible m.gltf"]),
            (
                r#"assets.load(format!("{dir}/step_{n:02}.ogg"))"#,
                &["Pattern */step_*.ogg"],
            ),
            (
                r#"format!("{} / {}", a, b); format!("{}/{}", "ui", x)"#,
                &["Guess ui"],
            ),
            (r#"assets.load("ui/".to_owned() + name)"#, &["Possible ui/"]),
            (r#"Path::new("ui").join(name); label("ui")"#, &["Guess ui"]),
            (
                r#"const A: &str = "a.png"; assets.load(paths::A);"#,
                &["Certain a.png"],
            ),
            (
                r#"const P: &[&str] = &["ui/"]; P.iter().any(|p| x.starts_with(p)); y.contains("a/")"#,
                &[],
            ),
            (
                r#"#[cfg(feature = "x")] fn f() { assets.load("a.png"); } fn g() { assets.load("b.png"); }"#,
                &["Possible a.png", "Certain b.png"],
            ),
            (
                r#"#[cfg(test)] mod t { fn f() { assets.load("a.png"); } }"#,
                &["Guess a.png"],
            ),
            (
                "// \"a.png\"\n/// \"b.png\"\nfn f<'a>() { '\"'; include_str!(\"c.png\"); info!(\"d.png\"); }",
                &[],
            ),
            (
                r#"info!("{:?}", assets.load("a.png")); assets.load("embedded://b.png")"#,
                &["Certain a.png"],
            ),
        ] {
            assert_eq!(found(code), expected, "{code}");
        }
    }

    #[test]
    fn a_name_that_two_files_define_is_sure_only_in_its_own() {
        let files = [
            r#"const P: &str = "a.png"; assets.load(P);"#,
            r#"const P: &str = "b.png";"#,
        ];
        let kinds = Vec::from_iter(in_rust(&files).into_iter().map(|it| it.unwrap()[0].kind));
        assert_eq!(kinds, [Kind::Certain, Kind::Possible]);
    }

    #[test]
    fn text_that_is_not_rust_is_an_error_with_its_line() {
        let error = in_rust(&["\n\nfn f() { \"open"]).remove(0).unwrap_err();
        assert!(error.cause.contains("line 3"));
        let deep = format!("{}{}", "(".repeat(100_000), ")".repeat(100_000));
        assert!(in_rust(&[deep]).remove(0).is_err());
    }
}
