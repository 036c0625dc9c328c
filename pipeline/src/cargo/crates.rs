//! The crates of one build of the game, as `cargo tree` lists them.

use std::path::PathBuf;

/// The crates that one build of a game is made of, each with the features that cargo turns on.
#[derive(Clone, Debug)]
pub struct Crates(pub(crate) Vec<Crate>);

#[derive(Clone, Debug)]
pub(crate) struct Crate {
    /// The game is at 0, and each crate is followed by those that it depends on.
    pub depth: usize,
    pub name: String,
    pub version: String,
    /// Its folder or repository, as cargo prints it. A crate from crates.io has none.
    pub source: String,
    /// Its folder, if it is named by path.
    pub folder: Option<PathBuf>,
    pub features: Vec<String>,
}

impl Crates {
    /// The arguments with which `cargo tree` prints what [`Crates::parse`] reads.
    pub const TREE_ARGUMENTS: [&str; 3] = [
        "--edges=normal,no-proc-macro",
        "--prefix=depth",
        "--format=|{f}|{p}",
    ];

    /// Reads what `cargo tree` has printed.
    pub fn parse(tree: &str) -> Self {
        Self(tree.lines().filter_map(Crate::parse).collect())
    }

    /// The version of the crate of this name, if the game has it.
    pub fn version(&self, name: &str) -> Option<&str> {
        let found = self.0.iter().filter(|it| it.name == name);
        Some(&found.min_by_key(|it| it.depth)?.version)
    }

    /// The version and the features of each crate of this name. One may come several times.
    pub fn features_by_version(&self, name: &str) -> impl Iterator<Item = (&str, &[String])> {
        let found = self.0.iter().filter(move |it| it.name == name);
        found.map(|it| (it.version.as_str(), &it.features[..]))
    }

    /// Whether the game's own package depends on this crate.
    pub fn is_direct(&self, name: &str, version: &str) -> bool {
        let mut direct = self.0.iter().filter(|it| it.depth == 1);
        direct.any(|it| it.name == name && it.version == version)
    }

    /// Whether the game takes a crate of this name from git, a folder or another registry than crates.io.
    pub(crate) fn has_own_source(&self, name: &str) -> bool {
        let mut found = self.0.iter().filter(|it| it.name == name);
        found.any(|it| !it.source.is_empty())
    }
}

impl Crate {
    /// A line such as `1|default,png|bevy v0.19.1 (/folder) (*)`.
    fn parse(line: &str) -> Option<Self> {
        let (depth, rest) = line.split_once('|')?;
        let (features, package) = rest.split_once('|')?;
        let (name, rest) = package.trim_end_matches(" (*)").split_once(" v")?;
        let (version, source) = rest.split_once(" (").unwrap_or((rest, ""));
        let folder = source.strip_suffix(')').map(PathBuf::from);
        Some(Self {
            depth: depth.parse().ok()?,
            name: name.into(),
            version: version.into(),
            source: source.into(),
            folder: folder.filter(|it| it.is_absolute()),
            features: features.split_terminator(',').map(Into::into).collect(),
        })
    }
}
