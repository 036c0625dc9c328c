//! Whether a game has the plugin among its crates, and whether that is built for the game's Bevy.

use rpak_archive::Message;

use super::{CargoProject, Crates};

/// The minor version of the newest Bevy that is known to load what rpak cooks.
pub(crate) const NEWEST: u32 = 20;
/// That of the oldest Bevy that the plugin supports.
pub(crate) const OLDEST: u32 = 18;
const BEVY: [&str; 2] = ["bevy", "bevy_asset"];
const PLUGIN: &str = "bevy_rpak";
/// The crates with which a game can read a pack.
const READERS: [&str; 3] = [PLUGIN, "rpak-archive", "rpak-vfs"];

impl CargoProject {
    pub fn names_bevy_without_plugin(&self) -> bool {
        let all = Vec::from_iter(self.all_dependencies());
        let has_any = |names: &[&str]| all.iter().any(|it| names.contains(&&*it.name));
        has_any(&BEVY) && !has_any(&READERS)
    }
}

impl Crates {
    /// Whether these are the crates of a Bevy game.
    pub fn has_bevy(&self) -> bool {
        BEVY.iter().any(|name| self.version(name).is_some())
    }

    /// Whether any of them can read a pack. The game may still never call it.
    pub fn has_reader(&self) -> bool {
        READERS.iter().any(|name| self.version(name).is_some())
    }

    /// What is wrong, if the plugin is built for another Bevy than the game's.
    pub fn plugin_mismatch(&self) -> Option<Message> {
        let plugin = self.0.iter().find(|it| it.name == PLUGIN)?;
        let features = plugin.features.iter();
        let versions = features.filter_map(|it| it.strip_prefix("bevy-0-")?.parse::<u32>().ok());
        // The oldest one that is on wins.
        let built_for = versions.min()?;
        // A game that names Bevy's crates one by one has them nearer to it than the plugin's are.
        let mut crates = self.0.iter();
        let own = crates.find(|it| it.depth <= plugin.depth && it.name == "bevy_asset");
        let version = self.version("bevy").or(own.map(|it| &*it.version))?;
        let game = minor_version(version)?;
        if game == built_for {
            return self.second_copy_of_bevy(game);
        }
        let fix = if !(OLDEST..=NEWEST).contains(&game) {
            format!(
                "it supports 0.{OLDEST} to 0.{NEWEST}, so run `cargo remove {PLUGIN}` and take `RpakPlugin` out of the code, and the assets will ship loose"
            )
        } else if game < built_for {
            format!("run `cargo add {PLUGIN} --features bevy-0-{game}`")
        } else {
            format!(
                "replace \"bevy-0-{built_for}\" with \"bevy-0-{game}\" in the features of `{PLUGIN}`"
            )
        };
        let cause =
            format!("the game is on Bevy {version}, and its plugin is built for 0.{built_for}");
        Some(Message::new(cause, fix))
    }

    /// A Bevy from git or a folder has other types than the same version from crates.io, which the plugin takes.
    fn second_copy_of_bevy(&self, minor: u32) -> Option<Message> {
        let copies = self.0.iter().filter(|it| it.name == "bevy_asset");
        let mut copies = copies.filter(|it| minor_version(&it.version) == Some(minor));
        let first = copies.next()?;
        copies.find(|it| it.source != first.source)?;
        Some(Message::new(
            format!("the game and its plugin have two different copies of Bevy 0.{minor}"),
            "name the game's bevy_app, bevy_asset, bevy_ecs, bevy_image and bevy_reflect under [patch.crates-io]",
        ))
    }
}

/// The 19 of `0.19.1` or `^0.19`. Bevy 1.0 counts as later than any of those.
pub(crate) fn minor_version(version: &str) -> Option<u32> {
    let version = version.trim_start_matches(['=', '^', '~', '>']);
    let mut numbers = version.split(['.', ',']);
    match numbers.next()?.parse::<u32>().ok()? {
        0 => numbers.next()?.parse().ok(),
        _ => Some(u32::MAX),
    }
}
