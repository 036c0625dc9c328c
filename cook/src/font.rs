//! The cook that cuts a font down to the scripts that a rule names.

use std::any::TypeId;

use read_fonts::collections::IntSet;
use read_fonts::types::Tag;
use read_fonts::{FontRef, TableProvider};
use rpak_archive::Message;
use rpak_importer::revision::Revision;
use serde::Deserialize;
use skera::{Plan, SubsetFlags, subset_font};
use unicode_script::{Script, UnicodeScript};

use super::task::{Cook, CookedFile, Counted, Rules, Task, check_as};

pub(super) const COOK: Cook = Cook {
    revision: Revision {
        name: "font",
        number: 1,
        golden: "",
        libraries: &[&[TypeId::of::<SubsetFlags>, TypeId::of::<Script>]],
    },
    keys: &["scripts"],
    check,
    suits: |request| {
        let is_asked = request.rules.contains_key("scripts") && !request.is_exact();
        is_asked && request.path.has_extension(&["ttf", "otf"])
    },
    plan: |request, _| {
        let scripts = request.settings::<Settings>()?.scripts;
        Ok(Task::new(scripts, |scripts, asset| cut(scripts, asset)))
    },
    counted: Counted::IfChanged,
    needs_usage: false,
    runs_program: false,
    is_final: false,
};

#[derive(Deserialize)]
struct Settings {
    scripts: Vec<String>,
}

fn script(name: &str) -> Result<Script, Message> {
    let known = Script::from_full_name(name).or(Script::from_short_name(name));
    known.ok_or_else(|| {
        Message::new(
            format!("`scripts`: {name:?} is not a Unicode script"),
            "write names such as \"Latin\", \"Cyrillic\", \"Han\" or \"Hiragana\"",
        )
    })
}

fn check(rule: &Rules) -> Result<(), Message> {
    check_as::<Settings>(rule)?;
    let names = rule["scripts"].as_array().into_iter().flatten();
    names
        .filter_map(|it| it.as_str())
        .try_for_each(|it| script(it).map(drop))
}

fn cut(names: &[String], asset: &mut CookedFile) -> Result<(), Message> {
    let mut scripts: Vec<_> = names
        .iter()
        .map(|it| script(it))
        .collect::<Result<_, _>>()?;
    // Digits, punctuation, symbols, accents, and the icons of the private use area.
    scripts.extend([Script::Common, Script::Inherited, Script::Unknown]);
    let failed = |cause: &dyn std::fmt::Display| {
        Message::new(
            format!("it cannot be cut to scripts ({cause})"),
            "leave it out of the rule",
        )
    };
    let font = FontRef::new(&asset.bytes).map_err(|cause| failed(&cause))?;
    font.cmap().map_err(|cause| failed(&cause))?;
    font.maxp().map_err(|cause| failed(&cause))?;
    let characters = (char::MIN..=char::MAX).filter(|it| scripts.contains(&it.script()));
    // Glyphs keep their numbers, so tables that the library does not know, such as `kern`, stay right.
    let flags = SubsetFlags::SUBSET_FLAGS_RETAIN_GIDS
        | SubsetFlags::SUBSET_FLAGS_PASSTHROUGH_UNRECOGNIZED
        | SubsetFlags::SUBSET_FLAGS_NOTDEF_OUTLINE
        | SubsetFlags::SUBSET_FLAGS_NAME_LEGACY;
    let plan = Plan::new(
        &IntSet::empty(),
        &characters.map(u32::from).collect(),
        &font,
        flags,
        &[Tag::new(b"DSIG")].into_iter().collect(),
        // Every layout script and feature stays, and every name, such as the licence.
        &IntSet::all(),
        &IntSet::all(),
        &IntSet::all(),
        &IntSet::all(),
    );
    asset.bytes = subset_font(&font, &plan).map_err(|cause| failed(&cause))?;
    Ok(())
}
