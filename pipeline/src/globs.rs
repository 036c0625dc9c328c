//! The patterns of project.toml, which read as those of `.gitignore` do.

use globset::{GlobBuilder, GlobSet};
use rpak_archive::{AssetPath, Message};
use unicode_normalization::UnicodeNormalization;

use crate::shortlist::Shortlist;

/// A list of patterns, of which the last that matches decides.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    patterns: Vec<Pattern>,
    shortlist: Shortlist,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    /// As it was written.
    pub text: String,
    /// Its line in project.toml.
    pub line: Option<usize>,
    is_negated: bool,
    glob: String,
    /// For the path, and for all below it, since a pattern that names a folder takes that in.
    set: GlobSet,
}

impl Pattern {
    pub fn new(written: &str) -> Result<Self, String> {
        let negated = written.strip_prefix('!');
        let text = negated.unwrap_or(written).replace('\\', "/");
        let text: String = text.nfc().collect();
        let text = text.trim_end_matches('/');
        let glob = match text.strip_prefix("./").or(text.strip_prefix('/')) {
            Some(anchored) => anchored.to_owned(),
            None if text.contains('/') || text.is_empty() => text.to_owned(),
            None => format!("**/{text}"),
        };
        let fault = |error: globset::Error| {
            format!("the pattern {written:?} is not valid: {}", error.kind())
        };
        let build = |glob: &str| GlobBuilder::new(glob).literal_separator(true).build();
        let own = build(&glob).map_err(fault)?;
        let below = build(&format!("{glob}/**")).map_err(fault)?;
        Ok(Self {
            text: written.into(),
            line: None,
            is_negated: negated.is_some(),
            set: GlobSet::new([own, below]).map_err(fault)?,
            glob,
        })
    }

    /// Whether it names `path`, with or without `!`.
    pub fn matches(&self, path: &AssetPath) -> bool {
        self.set.is_match(path.as_str())
    }

    /// The pattern for a [`Shortlist`], with `*` for all that is not fixed text.
    pub fn outline(&self) -> String {
        let mut outline = self.glob.replace('?', "*");
        if let Some((from, to)) = outline.find(['[', '{']).zip(outline.rfind([']', '}'])) {
            outline.replace_range(from.min(to)..=to, "*");
        }
        outline
    }

    fn may_match_below(&self, folder: &AssetPath) -> bool {
        let parts = self.glob.split('/');
        let plain = parts.take_while(|part| !part.contains(['*', '?', '[', '{']));
        plain.zip(folder.as_str().split('/')).all(|(a, b)| a == b)
    }
}

impl Globs {
    /// On failure, gives the number of the pattern at fault and the cause.
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Self, (usize, Message)> {
        let mut patterns = Vec::new();
        for (number, text) in texts.into_iter().enumerate() {
            let pattern = Pattern::new(text).map_err(|cause| (number, cause.into()))?;
            if pattern.is_negated && number == 0 {
                let cause = Message::new(
                    format!(
                        "the pattern {text:?} is not valid: `!` takes files back from the patterns before it, and there is none"
                    ),
                    "put one first, such as \"*\"",
                );
                return Err((0, cause));
            }
            patterns.push(pattern);
        }
        let shortlist = Shortlist::new(patterns.iter().map(Pattern::outline).enumerate());
        Ok(Self {
            patterns,
            shortlist,
        })
    }

    pub(crate) fn on_lines(mut self, lines: impl Iterator<Item = usize>) -> Self {
        for (pattern, line) in self.patterns.iter_mut().zip(lines) {
            pattern.line = Some(line);
        }
        self
    }

    pub(crate) fn patterns(&self) -> &[Pattern] {
        &self.patterns
    }

    pub fn is_empty(&self) -> bool {
        self.patterns.is_empty()
    }

    pub fn matches(&self, path: &AssetPath) -> bool {
        let likely = self.shortlist.of(path.as_str()).into_iter();
        let last = likely
            .map(|at| &self.patterns[at])
            .rfind(|it| it.matches(path));
        last.is_some_and(|it| !it.is_negated)
    }

    pub(crate) fn may_spare_any(&self) -> bool {
        self.patterns.iter().any(|it| it.is_negated)
    }

    /// Whether a `!` may take back something inside `folder`.
    pub(crate) fn may_spare_below(&self, folder: &AssetPath) -> bool {
        self.patterns
            .iter()
            .any(|it| it.is_negated && it.may_match_below(folder))
    }
}

/// Tables of project.toml that each have a `match`. Finding those for a path does not try them all.
pub(crate) struct ByMatch<T> {
    tables: Vec<T>,
    /// A table without patterns is for every path.
    globs: fn(&T) -> Option<&Globs>,
    shortlist: Shortlist,
}

impl<T> Default for ByMatch<T> {
    fn default() -> Self {
        Self::new(Vec::new(), |_| None)
    }
}

impl<T> ByMatch<T> {
    pub fn new(tables: Vec<T>, globs: fn(&T) -> Option<&Globs>) -> Self {
        let mut outlines = Vec::new();
        for (at, table) in tables.iter().enumerate() {
            match globs(table) {
                Some(globs) => outlines.extend(globs.patterns.iter().map(|it| (at, it.outline()))),
                None => outlines.push((at, "*".into())),
            }
        }
        Self {
            tables,
            globs,
            shortlist: Shortlist::new(outlines),
        }
    }

    pub fn all(&self) -> &[T] {
        &self.tables
    }

    /// The positions, in order, of the tables that match any of `names`.
    pub fn positions(&self, names: &[&AssetPath]) -> Vec<usize> {
        let mut positions = Vec::new();
        for name in names {
            let matches =
                |at: &usize| (self.globs)(&self.tables[*at]).is_none_or(|it| it.matches(name));
            positions.extend(self.shortlist.of(name.as_str()).into_iter().filter(matches));
        }
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// The tables, in order, that match any of `names`.
    pub fn matching(&self, names: &[&AssetPath]) -> Vec<&T> {
        Vec::from_iter(self.positions(names).into_iter().map(|at| &self.tables[at]))
    }
}

/// A TOML string with the pattern that matches `path` alone.
pub(crate) fn quoted_pattern(path: &AssetPath) -> String {
    let is_anchored = path.as_str().contains('/') && !path.as_str().starts_with('!');
    let anchor = if is_anchored { "" } else { "/" };
    toml::Value::from(format!("{anchor}{}", globset::escape(path.as_str()))).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, path: &str) -> bool {
        let globs = Globs::new([pattern]).unwrap();
        globs.matches(&path.parse().unwrap())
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
    fn the_shortlist_hides_no_match() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = |parts: &[&str]| {
            let length = random.usize(1..6);
            String::from_iter((0..length).map(|_| parts[random.usize(..parts.len())]))
        };
        let parts = [
            "a", "b", "ab", "/", "/", "*", "**", "**/", "?", "[ab]", "[]a]", "{a,b/}", "{**/a,b}",
            "]",
        ];
        let mut matched = 0;
        for _ in 0..500 {
            let Ok(globs) = Globs::new([text(&parts).as_str()]) else {
                continue;
            };
            for _ in 0..40 {
                let Ok(path) = AssetPath::new(&format!("a{}", text(&["a", "b", "/a", "/b", "]"])))
                else {
                    continue;
                };
                let pattern = &globs.patterns[0];
                let expected = pattern.matches(&path);
                assert_eq!(globs.matches(&path), expected, "{} on {path}", pattern.text);
                matched += usize::from(expected);
            }
        }
        assert!(matched > 1000, "{matched}");
    }

    #[test]
    fn a_quoted_pattern_matches_its_path_alone() {
        let path = "a[1] {b} \"c\".obj";
        let quoted: toml::Value = quoted_pattern(&path.parse().unwrap()).parse().unwrap();
        let pattern = quoted.as_str().unwrap();
        assert!(matches(pattern, path));
        assert!(!matches(pattern, &format!("other/{path}")));
    }
}
