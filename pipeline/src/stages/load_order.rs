//! The order in which recorded plays first ask for the files that ship.

use std::collections::HashSet;

use rpak_archive::AssetPath;
use rpak_references::Kind;

use crate::links::recorded;
use crate::setup::Setup;
use crate::shipped::{Shipped, position};
use crate::{BuildOptions, Error};

/// Each file comes with its `.meta` file, and a model with the files that it uses.
pub(crate) fn of(
    setup: &Setup,
    options: &BuildOptions,
    files: &[Shipped],
) -> Result<Vec<AssetPath>, Error> {
    let (mut order, mut seen) = (Vec::new(), HashSet::new());
    let mut add = |path: &AssetPath| {
        for name in [format!("{path}.meta"), path.to_string()] {
            if let Some(at) = position(files, &name).filter(|at| seen.insert(*at)) {
                order.push(files[at].path.clone());
            }
        }
    };
    for reference in recorded(setup, options)? {
        // The files of a folder that the game loads are recorded too.
        if reference.kind == Kind::Folder {
            continue;
        }
        for path in &reference.places {
            add(path);
            if let Some(at) = position(files, path.as_str())
                && let Some(model) = &files[at].model
            {
                model.uses.iter().for_each(&mut add);
            }
        }
    }
    Ok(order)
}
