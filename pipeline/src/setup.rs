//! A project with its settings, which every stage reads and none changes.

use std::path::Path;
use std::sync::OnceLock;

use rpak_archive::{AssetPath, Message};
use rpak_cook::Rules;
use rpak_importer::Passes;
use rpak_registry::Role;
use rpak_vfs::{Manifest, Project};

use crate::bevy::Bevy;
use crate::cargo::{CARGO, CargoProject, Crates, RustFile};
use crate::config::{Config, Profile};
use crate::diagnostic::Findings;
use crate::files::path_under;
use crate::shipped::Shipped;
use crate::{BuildOptions, Diagnostic, Error, code};

/// A project with its settings.
pub struct Setup {
    /// Its folders.
    pub project: Project,
    /// Its project.toml.
    pub config: Config,
    /// The profile that is built.
    pub profile: Profile,
    cargo: Option<CargoProject>,
    bevy: OnceLock<Bevy>,
    /// The team's caches that are folders among the assets.
    cache_folders: Vec<AssetPath>,
}

impl Setup {
    /// `cache` is the team's cache that the caller names.
    pub fn read(
        folder: &Path,
        passes: &Passes,
        profile: Option<&str>,
        cache: Option<&str>,
    ) -> Result<Self, Error> {
        let setup = Self::without_assets(folder, passes, profile, cache)?;
        setup.require_assets_apart_from_code()?;
        Ok(setup)
    }

    /// As [`Setup::read`], for a job that packs nothing.
    pub fn without_assets(
        folder: &Path,
        passes: &Passes,
        profile: Option<&str>,
        cache: Option<&str>,
    ) -> Result<Self, Error> {
        let project = Project::open(folder)?;
        let config = Config::read(&project, passes)?;
        let configured = config.cache.url.as_ref().map(|url| project.dir().join(url));
        let caches = configured
            .as_deref()
            .into_iter()
            .chain(cache.map(Path::new));
        let among_assets = |folder| path_under(project.asset_root(), folder);
        let cache_folders = caches.filter_map(among_assets).collect();
        Ok(Self {
            profile: config.profiles.get(profile)?,
            cargo: CargoProject::of(&project),
            bevy: OnceLock::new(),
            project,
            config,
            cache_folders,
        })
    }

    /// As [`Setup::read`], with what `options` name.
    pub(crate) fn of_build(folder: &Path, options: &BuildOptions) -> Result<Self, Error> {
        let (profile, cache) = (options.profile.as_deref(), options.cache.as_deref());
        Self::read(folder, options.importer.passes(), profile, cache)
    }

    /// Says which build of the game the pack is for.
    pub fn set_crates(&mut self, crates: &Crates) {
        self.bevy = Bevy::in_builds(std::slice::from_ref(crates)).into();
    }

    /// The first call may run cargo.
    pub(crate) fn bevy(&self) -> &Bevy {
        self.bevy.get_or_init(|| match &self.cargo {
            Some(cargo) => Bevy::of(cargo, self.profile.platform(), &self.project.state_dir()),
            None => Bevy::default(),
        })
    }

    /// What the cooks get of the rules for `file`.
    pub(crate) fn cooking(&self, file: &Shipped) -> Rules {
        self.config.cooking(&self.profile, file.names())
    }

    /// Whether the game's Cargo.toml files name Bevy, and no crate that reads packs.
    pub fn names_bevy_without_plugin(&self) -> bool {
        (self.cargo.as_ref()).is_some_and(CargoProject::names_bevy_without_plugin)
    }

    /// Whether project.toml splits this profile's pack.
    pub fn has_parts(&self) -> bool {
        self.config.parts_in(&self.profile).next().is_some()
    }

    /// The game's code. The first call runs cargo.
    pub fn rust_files(&self) -> &[RustFile] {
        self.cargo.as_ref().map_or(&[], CargoProject::rust_files)
    }

    fn require_assets_apart_from_code(&self) -> Result<(), Error> {
        let folder = self.project.dir();
        if self.project.manifest().is_some_and(Manifest::names_root)
            || !self.project.asset_root().join(CARGO).exists()
        {
            return Ok(());
        }
        let text = if folder.join("assets").is_dir() {
            Message::new(
                format!(
                    "{} lies outside assets/, so the pack would hold the game's sources",
                    self.project.main_scene()
                ),
                "move it into assets/, or set root = \"assets\" under [rpak] in project.toml",
            )
        } else {
            Message::new(
                "it has no assets/ folder, so the pack would hold the game's sources",
                "make that folder, or name the assets' folder as `root` under [rpak] in project.toml",
            )
        };
        Err(Error::at(code::CONFIG, folder, text))
    }

    /// Whether `path` is the code of a cargo package that lies among the assets, or what cargo made of it.
    fn is_cargo_file(&self, path: &AssetPath) -> bool {
        let root = self.project.asset_root();
        let is_package = |folder: AssetPath| root.join(folder.as_str()).join(CARGO).exists();
        match path.file_name() {
            CARGO | "Cargo.lock" => true,
            "target" => path.parent().is_some_and(is_package),
            _ if path.has_extension(&["rs"]) => {
                std::iter::successors(path.parent(), AssetPath::parent).any(is_package)
            }
            _ => false,
        }
    }

    /// Whether the asset root has a file at `path`, be it left out or not.
    pub(crate) fn is_on_disk(&self, path: &AssetPath) -> bool {
        self.project.asset_root().join(path.as_str()).is_file()
    }

    /// Whether no build looks at this file or folder.
    pub fn leaves_out(&self, path: &AssetPath) -> bool {
        // Any pack may be an earlier build's output, under another name than this build's.
        let only_if_kept = path.has_extension(&["rpak"])
            || self.is_cargo_file(path)
            || Role::of(path) == Role::WorkingFile && !self.config.is_drawing(path);
        self.project.skips(path)
            || self.cache_folders.contains(path)
            || self.config.exclude.matches(path) && !self.may_hold_spared(path)
            || only_if_kept && !self.config.keep.matches(path)
    }

    /// Whether `path` is an artist's document, and nothing but that is a reason to leave it out.
    pub(crate) fn is_working_file(&self, path: &AssetPath) -> bool {
        Role::of(path) == Role::WorkingFile
            && !self.project.skips(path)
            && !self.config.exclude.matches(path)
    }

    /// Whether `path` may be a folder with a file that a `!` in `exclude` takes back.
    fn may_hold_spared(&self, path: &AssetPath) -> bool {
        if !self.config.exclude.may_spare_below(path) {
            return false;
        }
        // A folder that was just removed, or whose name on disk is not in NFC, is not found.
        let place = self.project.asset_root().join(path.as_str());
        place.is_dir() || place.symlink_metadata().is_err()
    }

    /// What a job starts with: the warnings about project.toml.
    pub(crate) fn findings(&self) -> Findings {
        Findings(self.config.warnings.clone())
    }

    /// Whether the project accepts `diagnostic`.
    pub fn allows(&self, diagnostic: &Diagnostic) -> bool {
        self.config.allows(diagnostic)
    }

    /// Those that the project does not allow, each with its file on disk.
    pub fn unless_allowed(&self, mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
        diagnostics.retain(|it| !self.allows(it));
        for diagnostic in diagnostics.iter_mut().filter(|it| it.file.is_none()) {
            // project.toml, Rust files and recordings are named from the project folder.
            let folders = [self.project.asset_root(), self.project.dir()];
            let paths = diagnostic.path.iter();
            let mut places = paths.flat_map(|path| folders.map(|it| it.join(path)));
            diagnostic.file = places.find(|file| file.exists());
        }
        diagnostics
    }

    /// What to report. Any warning keeps the output `denied` from being written.
    pub(crate) fn conclude(&self, findings: Findings, denied: Option<&Path>) -> Vec<Diagnostic> {
        let mut diagnostics = self.unless_allowed(findings.0);
        if let Some(output) = denied
            && diagnostics.iter().any(|it| !it.is_error())
        {
            diagnostics.push(warnings_denied(output));
        }
        diagnostics
    }
}

/// The error that keeps `output` from being written under `--deny-warnings`.
pub fn warnings_denied(output: &Path) -> Diagnostic {
    let text = "not written, because warnings are denied";
    Diagnostic::error(code::WARNINGS_DENIED, text).in_file(output)
}
