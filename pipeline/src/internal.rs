//! What `rpak-ship` needs of a project. It may change in any release.

pub use crate::build::build_and_open;
pub use crate::cargo::{
    CARGO, Crates, Role, bevy_cli, choose, game_folder, package_text, read_manifest, workspace_of,
};
pub use crate::check::check_project;
pub use crate::config::Orientation;
pub use crate::diagnostic::first_of;
pub use crate::files::{path_under, read_checked, require_sound, write_checked, write_whole};
pub use crate::links::Opened;
pub use crate::loose::loose_folder;
pub use crate::media::{Blocks, Window, embedded_images};
pub use crate::packs::report::web_code;
pub use crate::setup::{Setup, warnings_denied};

/// Keys and other secrets, which must not ship.
pub mod private {
    pub use crate::private::{holds, in_file, refusal};
}
