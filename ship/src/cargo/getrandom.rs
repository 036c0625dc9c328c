//! The crate getrandom compiles for the web only once it is told to take its randomness from the browser.

use std::collections::BTreeMap;

use cargo_metadata::semver::Version;
use rpak_archive::Message;
use rpak_pipeline::internal::Crates;

const NAME: &str = "getrandom";
const BROWSER: &str = "--cfg=getrandom_backend=\"wasm_js\"";

/// The flag for the compiler, if the game needs it beside its own `rustflags`.
pub(super) fn rustflag(crates: &Crates, triple: &str, rustflags: &[String]) -> Option<String> {
    // From 0.3.4 on, the feature is enough.
    let needs_flag = |it: &Version| (it.major, it.minor) == (0, 3) && it.patch < 4;
    let is_needed = versions(crates, triple).keys().any(needs_flag);
    (is_needed && backend(rustflags).is_none()).then(|| BROWSER.into())
}

/// A message for each version that lacks its feature. `package` is the game's, in a workspace.
pub(super) fn missing_features(
    crates: &Crates,
    triple: &str,
    rustflags: &[String],
    package: Option<&str>,
) -> Vec<Message> {
    let has_other_backend = backend(rustflags).is_some_and(|it| !it.contains("wasm_js"));
    let versions = versions(crates, triple);
    let mut missing = Vec::new();
    for (version, features) in &versions {
        let has = |feature: &str| features.iter().any(|it| it == feature);
        let (major, minor) = (version.major, version.minor);
        let feature = match (major, minor) {
            (0, 2) if !has("js") && !has("custom") => "js",
            (0, 3..=4) if !has("wasm_js") && !has_other_backend => "wasm_js",
            _ => continue,
        };
        let mut line =
            format!("cargo add {NAME}@{major}.{minor} --features {feature} --target {triple}");
        // Two versions cannot have one name in a manifest.
        if versions.len() > 1 && !crates.is_direct(NAME, &version.to_string()) {
            line += &format!(" --rename {NAME}_{major}{minor}");
        }
        if let Some(package) = package {
            line += &format!(" --package {package}");
        }
        missing.push(Message::new(
            format!(
                "{NAME} {version} does not compile for the web without its feature `{feature}`"
            ),
            format!("run `{line}`"),
        ));
    }
    missing
}

/// Each version in the game, with its features. A target with a system, such as WASI, needs no setting.
fn versions<'a>(crates: &'a Crates, triple: &str) -> BTreeMap<Version, &'a [String]> {
    let all = crates.features_by_version(NAME);
    all.filter(|_| triple.ends_with("-unknown-unknown"))
        .filter_map(|(version, features)| Some((version.parse().ok()?, features)))
        .collect()
}

fn backend(rustflags: &[String]) -> Option<&String> {
    rustflags.iter().find(|it| it.contains("getrandom_backend"))
}

#[test]
fn each_version_gets_what_its_source_asks_for() {
    const WEB: &str = "wasm32-unknown-unknown";
    const CUSTOM: &str = "getrandom_backend=\"custom\"";
    for (version, features, triple, flag, needs_flag, is_missing) in [
        ("0.1.16", "", WEB, "", false, false),
        ("0.2.17", "std", WEB, "", false, true),
        ("0.2.17", "std", WEB, CUSTOM, false, true),
        ("0.2.17", "js", WEB, "", false, false),
        ("0.2.17", "custom", WEB, "", false, false),
        ("0.3.3", "wasm_js", WEB, "", true, false),
        ("0.3.3", "wasm_js", WEB, BROWSER, false, false),
        ("0.3.3", "", WEB, BROWSER, false, true),
        ("0.3.3", "", WEB, CUSTOM, false, false),
        ("0.3.3", "", "wasm32-wasip1", "", false, false),
        ("0.3.4", "wasm_js", WEB, "", false, false),
        ("0.3.4", "std", WEB, "", false, true),
        ("0.4.1", "wasm_js", WEB, "", false, false),
        ("0.4.1", "", WEB, "", false, true),
    ] {
        let crates = Crates::parse(&format!("0||game v1.0.0\n2|{features}|{NAME} v{version}"));
        let flags = [flag.to_owned()];
        let found = (
            rustflag(&crates, triple, &flags).is_some(),
            !missing_features(&crates, triple, &flags, None).is_empty(),
        );
        let case = format!("{version} {features} {triple} {flag}");
        assert_eq!(found, (needs_flag, is_missing), "{case}");
    }
}
