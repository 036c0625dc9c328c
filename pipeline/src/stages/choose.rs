//! Chooses which source each shipped model comes from.

use std::collections::BTreeMap;

use rpak_importer::{is_model, shipped_path};
use rpak_registry::{File, Index};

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

/// The models of `index` to convert, in path order. Those that lose to another source are warned of.
pub(crate) fn models<'a>(index: &'a Index, findings: &mut Findings) -> Vec<&'a File> {
    // By output, in lower case, since `Hero.glb` and `hero.glb` are one file on most artists' machines.
    let mut claims = BTreeMap::<_, Vec<&File>>::new();
    for file in index.files.iter().filter(|file| is_model(&file.path)) {
        claims
            .entry(shipped_path(&file.path).as_str().to_lowercase())
            .or_default()
            .push(file);
    }
    let gltf_for = |output: &str| {
        claims
            .get(&format!("{}.gltf", output.strip_suffix(".glb")?))?
            .first()
            .copied()
    };

    let mut chosen = Vec::new();
    for (output, sources) in &claims {
        let Some(&first) = sources.iter().min_by_key(|file| rank(file)) else {
            continue;
        };
        let winner = gltf_for(output)
            .filter(|_| rank(first) == Rank::Blend)
            .unwrap_or(first);
        if winner.path == first.path {
            chosen.push(winner);
        }
        for other in sources.iter().filter(|other| other.path != winner.path) {
            let line = format!("exclude = [{}]", quoted_pattern(&other.path));
            let (ours, theirs) = (&other.path, &winner.path);
            if rank(other) == rank(winner) {
                let output = shipped_path(theirs);
                let text = format!(
                    "{theirs} and {ours} would both ship as {output}; rename one, or add this under [rpak] in project.toml: {line}"
                );
                findings.add(Diagnostic::error(code::OUTPUT_CLASH, text));
            } else {
                findings.warn(code::SHADOWED_MODEL, ours, format_args!("not converted, because {theirs} takes its place; if that is meant, add this under [rpak] in project.toml: {line}"));
            }
        }
    }
    chosen.sort_by_key(|file| &file.path);
    chosen
}
