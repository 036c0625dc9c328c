//! Which binary of a workspace is the game.

use cargo_metadata::{Metadata, Package};
use rpak_archive::Message;

/// The binary with this name in this package, or else the one that is plainly the game.
pub fn binary<'a>(
    metadata: &'a Metadata,
    package: Option<&str>,
    bin: Option<&str>,
) -> Result<(&'a Package, &'a str), Message> {
    let binaries = |package: &'a Package| {
        let targets = package.targets.iter().filter(|it| it.is_bin());
        targets.map(move |it| (package, it.name.as_str()))
    };
    let all = Vec::from_iter(metadata.workspace_packages().into_iter().flat_map(binaries));
    let mut found = all.clone();
    found.retain(|it| {
        package.is_none_or(|name| *it.0.name == name) && bin.is_none_or(|name| it.1 == name)
    });
    prefer_default_members(&mut found, metadata);
    prefer(&mut found, |package, _| has_bevy(package));
    if found.iter().all(|it| it.0.id == found[0].0.id) {
        prefer(&mut found, |package, bin| {
            package.default_run.as_deref() == Some(bin)
        });
        prefer(&mut found, |package, bin| *package.name == bin);
    }
    let flags = |list: &[(&Package, &str)]| {
        let flag = |it: &(&Package, &str)| format!("`--package {} --bin {}`", it.0.name, it.1);
        Vec::from_iter(list.iter().map(flag)).join(", ")
    };
    match found[..] {
        [only] => Ok(only),
        [] if all.is_empty() => Err(Message::new(
            "it has no binary",
            "add src/main.rs, or give a built game with --runtime",
        )),
        [] => Err(Message::new(
            "it has no such package or binary",
            format!("choose {}", flags(&all)),
        )),
        _ => Err(Message::new(
            "it has several binaries",
            format!("choose {}", flags(&found)),
        )),
    }
}

/// The library of this package, or else the one that is plainly the game. Android runs no `bin`.
pub fn library<'a>(
    metadata: &'a Metadata,
    package: Option<&str>,
    bin: Option<&str>,
) -> Result<(&'a Package, &'a str), Message> {
    let library = |package: &'a Package| {
        let mut targets = package.targets.iter();
        let library = targets
            .find(|it| it.is_lib() || it.is_rlib() || it.is_cdylib() || it.is_staticlib())?;
        Some((package, library.name.as_str()))
    };
    let members = metadata.workspace_packages();
    let mut found = Vec::from_iter(members.iter().copied().filter_map(library));
    found.retain(|it| package.is_none_or(|name| *it.0.name == name));
    if package.is_none() && members.into_iter().any(has_bevy) {
        found.retain(|it| has_bevy(it.0));
    }
    prefer(&mut found, |package, _| {
        package.targets.iter().any(|it| it.is_cdylib())
    });
    prefer_default_members(&mut found, metadata);
    match found[..] {
        _ if bin.is_some() => Err(Message::new(
            "an Android game is a library",
            "leave out --bin",
        )),
        [only] => Ok(only),
        [] => Err(Message::new(
            "an Android game is a library, and the package has none",
            "move the game to src/lib.rs with `#[bevy_main] pub fn main()`, and call that from src/main.rs",
        )),
        _ => {
            let flags = found.iter().map(|it| format!("`--package {}`", it.0.name));
            Err(Message::new(
                "it has several libraries",
                format!("choose {}", Vec::from_iter(flags).join(", ")),
            ))
        }
    }
}

fn has_bevy(package: &Package) -> bool {
    let mut names = package.dependencies.iter().map(|it| it.name.as_str());
    names.any(|it| ["bevy", "bevy_rpak"].contains(&it))
}

fn prefer_default_members(targets: &mut Vec<(&Package, &str)>, metadata: &Metadata) {
    let defaults = &metadata.workspace_default_members;
    prefer(targets, |package, _| defaults.contains(&package.id));
}

/// Keeps only the targets that have this `sign` of being the game, if any has it.
fn prefer(binaries: &mut Vec<(&Package, &str)>, sign: impl Fn(&Package, &str) -> bool) {
    if binaries.iter().any(|it| sign(it.0, it.1)) {
        binaries.retain(|it| sign(it.0, it.1));
    }
}
