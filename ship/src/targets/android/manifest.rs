//! The manifest and the resources of an app that rpak makes.

use std::fs;
use std::path::Path;

use rpak_archive::Message;
use rpak_pipeline::internal::{Orientation, Setup};
use rpak_pipeline::{Error, code};

use super::LEAST_API;
use crate::listing::Listing;

/// Google Play takes no app that targets a level much older than the newest.
const TARGET_API: u32 = 36;
/// With no list of these, Android would end the game and start it again at each of them.
const HANDLED_CHANGES: &str = "density|fontScale|keyboard|keyboardHidden|layoutDirection|locale|mcc|mnc|navigation|\
    orientation|screenLayout|screenSize|smallestScreenSize|touchscreen|uiMode";
const ICON_SIDES: [(&str, u32); 5] = [
    ("mdpi", 48),
    ("hdpi", 72),
    ("xhdpi", 96),
    ("xxhdpi", 144),
    ("xxxhdpi", 192),
];

/// For an app that loads `libLIBRARY.so`, and is linked against the system's resources of API `level`.
pub(super) fn text(
    setup: &Setup,
    listing: &Listing,
    library: &str,
    level: u32,
) -> Result<String, Error> {
    let settings = &setup.config.ship;
    let package = package(listing, library)?;
    let version_code = listing.version_code()?;
    let version = escape(listing.version.as_deref().unwrap_or("0.0.0"));
    let mut permissions = String::new();
    for name in &settings.permissions {
        let prefix = if name.contains('.') {
            ""
        } else {
            "android.permission."
        };
        permissions += &format!("<uses-permission android:name=\"{prefix}{name}\"/>\n");
    }
    let mut attributes = String::new();
    if listing.icon.is_some() {
        attributes += r#" android:icon="@mipmap/icon""#;
    }
    // From Android 16 on, the game would get no key event for Back.
    if level >= 33 {
        attributes += r#" android:enableOnBackInvokedCallback="false""#;
    }
    let orientation = match settings.orientation {
        Orientation::Any => "fullUser",
        Orientation::Landscape => "sensorLandscape",
        Orientation::Portrait => "sensorPortrait",
    };
    Ok(format!(
        r#"<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="{package}"
    android:versionCode="{version_code}" android:versionName="{version}">
<uses-sdk android:minSdkVersion="{LEAST_API}" android:targetSdkVersion="{TARGET_API}"/>
{permissions}<application android:label="@string/name"{attributes} android:appCategory="game" android:hasCode="false"
    android:extractNativeLibs="false" android:theme="@android:style/Theme.Black.NoTitleBar.Fullscreen">
<activity android:name="android.app.NativeActivity" android:exported="true" android:launchMode="singleTask"
    android:screenOrientation="{orientation}" android:configChanges="{HANDLED_CHANGES}">
<meta-data android:name="android.app.lib_name" android:value="{library}"/>
<intent-filter>
<action android:name="android.intent.action.MAIN"/>
<category android:name="android.intent.category.LAUNCHER"/>
</intent-filter>
</activity>
</application>
</manifest>"#
    ))
}

/// Writes the app's name and its launcher icons into `folder`.
pub(super) fn write_resources(listing: &Listing, folder: &Path) -> Result<(), Error> {
    let write = |kind: &str, name: &str, content: &[u8]| {
        let kind = folder.join(kind);
        let written = fs::create_dir_all(&kind).and_then(|()| fs::write(kind.join(name), content));
        written.map_err(Error::io(folder))
    };
    let name = escape(&listing.name);
    let strings =
        format!(r#"<resources><string name="name" formatted="false">{name}</string></resources>"#);
    write("values", "strings.xml", strings.as_bytes())?;
    if let Some(icon) = &listing.icon {
        for (density, side) in ICON_SIDES {
            let png = icon.png(side).map_err(Error::internal)?;
            write(&format!("mipmap-{density}"), "icon.png", &png)?;
        }
    }
    Ok(())
}

/// Android's form of the identifier, which has no hyphens.
pub(super) fn package(listing: &Listing, library: &str) -> Result<String, Error> {
    let Some(identifier) = &listing.identifier else {
        return Ok(format!("local.{library}"));
    };
    let package = identifier.replace('-', "_");
    let is_name = |part: &str| {
        part.starts_with(|it: char| it.is_ascii_alphabetic())
            && part
                .chars()
                .all(|it| it.is_ascii_alphanumeric() || it == '_')
    };
    if !package.contains('.') || !package.split('.').all(is_name) {
        let text = Message::new(
            format!("Android takes no identifier such as {identifier}"),
            "set `identifier` under [rpak.ship] to two or more names with dots between them, each starting with a letter",
        );
        return Err(Error::new(code::CONFIG, text));
    }
    Ok(package)
}

/// `text` for aapt2, which gives a meaning to much punctuation beyond XML's.
fn escape(text: &str) -> String {
    let escape = |it: char| {
        if it.is_ascii_alphanumeric() || ".-+".contains(it) || !it.is_ascii() && !it.is_whitespace()
        {
            it.to_string()
        } else {
            format!("\\u{:04x}", u32::from(it))
        }
    };
    text.chars().map(escape).collect()
}
