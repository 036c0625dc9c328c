//! Chooses which source each converted file comes from.

use std::collections::BTreeMap;

use rpak_archive::{AssetPath, Message};
use rpak_importer::{ErrorKind, drawing_outputs, is_model, shipped_path};
use rpak_registry::{File, Index};

use super::clips::Clips;
use crate::config::Config;
use crate::diagnostic::Findings;
use crate::globs::quoted_pattern;
use crate::{Diagnostic, code};

/// A source's claim on its output. The lowest wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Authored,
    Exported,
    Blend,
}

fn rank(file: &File) -> Rank {
    match &file.path {
        path if path.has_extension(&["glb"]) => Rank::Authored,
        path if path.has_extension(&["blend"]) => Rank::Blend,
        _ => Rank::Exported,
    }
}

/// The models, drawings and maps of `index` to convert, in path order. Those that lose to another source are warned of,
/// unless their conversion `is_optional`.
pub(crate) fn sources<'a>(
    config: &Config,
    index: &'a Index,
    clips: &Clips,
    is_optional: &dyn Fn(&AssetPath) -> bool,
    findings: &mut Findings,
) -> Vec<&'a File> {
    let files = index.files.iter().filter(|it| !clips.is_spent(&it.path));
    let mut chosen = models(files, is_optional, findings);
    chosen.extend(index.files.iter().filter(|it| config.is_map(&it.path)));
    chosen.extend(drawings(config, index, findings));
    chosen.sort_by_key(|file| &file.path);
    chosen
}

/// The models among [`sources`].
pub(crate) fn models<'a>(
    files: impl Iterator<Item = &'a File>,
    is_optional: &dyn Fn(&AssetPath) -> bool,
    findings: &mut Findings,
) -> Vec<&'a File> {
    // By output, in lower case, since `Hero.glb` and `hero.glb` are one file on most artists' machines.
    let mut claims = BTreeMap::<_, Vec<&File>>::new();
    for file in files.filter(|file| is_model(&file.path)) {
        let output = shipped_path(&file.path).as_str().to_lowercase();
        claims.entry(output).or_default().push(file);
    }
    let gltf_for = |output: &str| {
        let gltf = format!("{}.gltf", output.strip_suffix(".glb")?);
        claims.get(&gltf)?.first().copied()
    };

    let mut chosen = Vec::new();
    for (output, sources) in &claims {
        let claim = |file: &&File| (rank(file), is_optional(&file.path));
        let Some(first) = sources.iter().copied().min_by_key(claim) else {
            continue;
        };
        let winner = gltf_for(output)
            .filter(|_| rank(first) == Rank::Blend)
            .unwrap_or(first);
        if winner.path == first.path {
            chosen.push(winner);
        }
        for other in sources {
            if other.path == winner.path || is_optional(&other.path) {
                continue;
            }
            if rank(other) == rank(winner) {
                let output = shipped_path(&winner.path);
                report_clash(&other.path, &winner.path, &output, findings);
            } else {
                warn_of_shadow(&other.path, &winner.path, findings);
            }
        }
    }
    chosen.sort_by_key(|file| &file.path);
    chosen
}

fn drawings<'a>(config: &Config, index: &'a Index, findings: &mut Findings) -> Vec<&'a File> {
    let mut drawings = Vec::from_iter(index.files.iter().filter(|it| config.is_drawing(&it.path)));
    if drawings.is_empty() {
        return drawings;
    }
    let lower = |path: &AssetPath| path.as_str().to_lowercase();
    let paths = index.files.iter().map(|file| &file.path);
    let authored = paths.filter(|path| path.has_extension(&["png", "json"]));
    let mut claims = BTreeMap::from_iter(authored.map(|path| (lower(path), path)));
    drawings.retain(|&file| {
        let outputs = drawing_outputs(&file.path);
        for output in &outputs {
            match claims.get(&lower(output)) {
                Some(rival) if rival.has_extension(&["png"]) => {
                    warn_of_shadow(&file.path, rival, findings)
                }
                Some(rival) => report_clash(&file.path, rival, output, findings),
                None => continue,
            }
            return false;
        }
        claims.extend(outputs.iter().map(|output| (lower(output), &file.path)));
        true
    });
    drawings
}

fn exclude_line(path: &AssetPath) -> String {
    format!("exclude = [{}]", quoted_pattern(path))
}

/// The error of converting `path`. A game may use only the exports of a file that needs a program.
pub(crate) fn failure(path: &AssetPath, error: &rpak_importer::Error) -> Diagnostic {
    let mut text = error.kind.message();
    if let (ErrorKind::NoBlender, Some(fix)) = (&error.kind, &mut text.fix) {
        let line = exclude_line(path);
        *fix += &format!(
            "; if the game uses only its exports, add this under [rpak] in project.toml: {line}"
        );
    }
    Diagnostic::error(error.kind.code(), text).in_asset(path)
}

fn report_clash(ours: &AssetPath, theirs: &AssetPath, output: &AssetPath, findings: &mut Findings) {
    let line = exclude_line(ours);
    let text = Message::new(
        format!("{theirs} and {ours} would both ship as {output}"),
        format!("rename one, or add this under [rpak] in project.toml: {line}"),
    );
    findings.add(Diagnostic::error(code::OUTPUT_CLASH, text));
}

fn warn_of_shadow(ours: &AssetPath, theirs: &AssetPath, findings: &mut Findings) {
    let line = exclude_line(ours);
    let text = Message::new(
        format!("not converted, because {theirs} takes its place"),
        format!("if that is meant, add this under [rpak] in project.toml: {line}"),
    );
    findings.warn(code::SHADOWED_MODEL, ours, text);
}

#[test]
fn a_file_that_needs_blender_gets_the_line_that_excludes_it() {
    let path: AssetPath = "source/level.blend".parse().unwrap();
    let said = |kind| {
        let error = rpak_importer::Error::new("level.blend".as_ref(), kind);
        failure(&path, &error).to_string()
    };
    let text = said(ErrorKind::NoBlender);
    assert!(
        text.contains("blender.org") && text.ends_with("exclude = [\"source/level.blend\"]"),
        "{text}"
    );
    assert!(!said(ErrorKind::Empty).contains("exclude"));
}
