//! Which of Android's two activities a game is built on.

use rpak_archive::Message;
use rpak_pipeline::internal::Crates;

use crate::targets::android::{GAME_ACTIVITY, ON_GAME_ACTIVITY};

/// What to change so that the game is on the native activity, if it is not.
pub(super) fn fault(crates: &Crates) -> Option<Message> {
    let has = |name: &str, feature: &str| {
        let mut found = crates.features_by_version(name);
        found.any(|(_, features)| features.iter().any(|it| it == feature))
    };
    if has("android-activity", "game-activity") {
        let mut fix = GAME_ACTIVITY.to_owned();
        if has("bevy", "default") || has("bevy", "default_platform") {
            fix += ". Up to Bevy 0.18, `default`, `2d`, `3d`, `ui` and `default_platform` turn the second on, so list the features that they stand for";
        }
        return Some(Message::new(ON_GAME_ACTIVITY, fix));
    }
    let has_none =
        crates.version("android-activity").is_some() && !has("android-activity", "native-activity");
    has_none.then(|| {
        Message::new(
            "the game chooses no Android activity",
            "turn on Bevy's feature `android-native-activity`",
        )
    })
}
