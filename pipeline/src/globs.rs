//! The patterns of project.toml, which read as those of `.gitignore` do.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rpak_archive::AssetPath;
use unicode_normalization::UnicodeNormalization;

#[derive(Clone, Debug, Default)]
pub(crate) struct Globs(GlobSet);

impl Globs {
    /// On failure, gives the number of the pattern at fault and the cause.
    pub fn new<'a>(patterns: impl IntoIterator<Item = &'a str>) -> Result<Self, (usize, String)> {
        let mut set = GlobSetBuilder::new();
        for (number, pattern) in patterns.into_iter().enumerate() {
            let fault = |cause: &dyn std::fmt::Display| {
                (
                    number,
                    format!("the pattern {pattern:?} is not valid: {cause}"),
                )
            };
            if pattern.starts_with('!') {
                return Err(fault(
                    &"`!` does not negate here; narrow the other patterns instead",
                ));
            }
            let text: String = pattern.replace('\\', "/").nfc().collect();
            let text = text.trim_end_matches('/');
            let glob = match text.strip_prefix("./").or(text.strip_prefix('/')) {
                Some(anchored) => anchored.to_owned(),
                None if text.contains('/') || text.is_empty() => text.to_owned(),
                None => format!("**/{text}"),
            };
            // A pattern that names a folder takes in all below it.
            for glob in [format!("{glob}/**"), glob] {
                set.add(
                    GlobBuilder::new(&glob)
                        .literal_separator(true)
                        .build()
                        .map_err(|error| fault(error.kind()))?,
                );
            }
        }
        set.build()
            .map(Self)
            .map_err(|error| (0, error.to_string()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn matches(&self, path: &AssetPath) -> bool {
        self.0.is_match(path.as_str())
    }
}

/// A TOML string with the pattern that matches `path` alone.
pub(crate) fn quoted_pattern(path: &AssetPath) -> String {
    let anchor = if path.as_str().contains('/') && !path.as_str().starts_with('!') {
        ""
    } else {
        "/"
    };
    toml::Value::from(format!("{anchor}{}", globset::escape(path.as_str()))).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, path: &str) -> bool {
        Globs::new([pattern])
            .unwrap()
            .matches(&AssetPath::new(path).unwrap())
    }

    #[test]
    fn patterns_read_as_in_gitignore() {
        for (pattern, path, expected) in [
            ("*.psd", "a/b/c.psd", true),
            ("/*.psd", "a/c.psd", false),
            ("a/*.png", "a/b/c.png", false),
            ("**/wip/**", "wip/x", true),
            ("wip/", "a/wip/b/x", true),
            (r"models\props", "models/props/x.fbx", true),
            ("./models/**", "a/models/x", false),
            ("cafe\u{301}/*", "café/x", true),
            ("Models/**", "models/x", false),
        ] {
            assert_eq!(matches(pattern, path), expected, "{pattern} on {path}");
        }
    }

    #[test]
    fn a_quoted_pattern_matches_its_path_alone() {
        let path = "a[1] {b} \"c\".obj";
        let pattern: toml::Value = quoted_pattern(&AssetPath::new(path).unwrap())
            .parse()
            .unwrap();
        assert!(matches(pattern.as_str().unwrap(), path));
        assert!(!matches(
            pattern.as_str().unwrap(),
            &format!("other/{path}")
        ));
    }
}
