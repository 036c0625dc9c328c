//! What stays behind of a runtime that is a folder or a zip. Tools such as Trunk and cargo-apk copy all of
//! `assets/` into it, with the files that a build leaves out.

use std::collections::BTreeSet;

use rpak_archive::{AssetPath, Pack};
use rpak_registry::Index;
use walkdir::WalkDir;

use crate::job::Job;
use crate::paths::file_name;

/// The hidden files that a web host reads.
const FOR_HOSTS: [&str; 3] = [".htaccess", ".nojekyll", ".well-known"];

impl Job<'_> {
    /// Removes from the runtime's `files` those that do not ship. An asset that the page `needs` stays loose.
    pub(crate) fn leave_out_packed(
        &mut self,
        pack: &Pack,
        files: &mut Index,
        needs: impl Fn(&str) -> bool,
    ) {
        let own_name = file_name(self.setup.project.asset_root());
        let ends = ["assets/".into(), format!("{own_name}/")];
        let before = files.files.len();
        files.files.retain(|file| {
            let name = file.path.as_str();
            // A page may have Trunk copy the folder to any depth.
            let mut folders = name.match_indices('/').map(|(at, _)| &name[..=at]);
            let is_asset = folders.any(|folder| {
                ends.iter().any(|end| folder.ends_with(end))
                    && self.is_copied_asset(pack, folder, name)
            });
            !self.is_litter(name) && (!is_asset || needs(name))
        });
        self.done.loose_files += (before - files.files.len()) as u64;
    }

    /// Those of the runtime's `names` that do not ship, where its assets are in `folder`.
    /// The name of a folder ends in a slash.
    pub(crate) fn left_out_among(
        &mut self,
        pack: &Pack,
        folder: &str,
        names: impl IntoIterator<Item = impl Into<String>>,
    ) -> BTreeSet<String> {
        let mut left_out = BTreeSet::from_iter(names.into_iter().map(Into::into));
        left_out.retain(|name| self.is_litter(name) || self.is_copied_asset(pack, folder, name));
        self.done.loose_files += left_out.iter().filter(|it| !it.ends_with('/')).count() as u64;
        left_out
    }

    /// The names of all that is in a runtime that is a folder, as a zip would have them.
    pub(crate) fn runtime_names(&self) -> Vec<String> {
        let items = WalkDir::new(self.runtime)
            .min_depth(1)
            .into_iter()
            .flatten();
        let name = |item: walkdir::DirEntry| {
            let path = item.path().strip_prefix(self.runtime).ok()?.to_str()?;
            let slash = if item.file_type().is_dir() { "/" } else { "" };
            Some(path.replace(std::path::MAIN_SEPARATOR, "/") + slash)
        };
        items.filter_map(name).collect()
    }

    /// Dot files and editors' backups, wherever they are.
    fn is_litter(&self, name: &str) -> bool {
        let mut parts = name
            .split('/')
            .filter(|it| !FOR_HOSTS.contains(it) && *it != "target");
        parts.any(|it| {
            it.parse()
                .is_ok_and(|it: AssetPath| self.setup.project.skips(&it))
        })
    }

    /// Whether `name` lies in `folder`, and either the pack stands for it or the build left it out.
    fn is_copied_asset(&self, pack: &Pack, folder: &str, name: &str) -> bool {
        let below = name.strip_prefix(folder).map(|it| it.trim_end_matches('/'));
        let Some(path) = below.and_then(|it| AssetPath::new(it).ok()) else {
            return false;
        };
        let setup = &self.setup;
        let mut above = std::iter::successors(Some(path.clone()), AssetPath::parent);
        // A pack that the runtime brings is its own.
        let is_unwanted = !path.has_extension(&["rpak"])
            && above.any(|it| !it.is_root() && setup.leaves_out(&it));
        if is_unwanted || name.ends_with('/') {
            return is_unwanted;
        }
        let holds = |path: &AssetPath| matches!(pack.entry(path), Ok(Some(_)));
        let is_source =
            self.has_project() && setup.project.asset_root().join(path.as_str()).is_file();
        is_source || holds(&path) || holds(&setup.config.shipped_path(&path))
    }
}
