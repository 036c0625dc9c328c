//! The copy of the assets that tools such as Trunk and cargo-apk put in a runtime.

use std::collections::BTreeSet;

use rpak_archive::{AssetPath, Pack};
use rpak_registry::Index;

use super::job::Job;

impl Job<'_> {
    /// Takes what the pack stands for out of the runtime's `files`, but for those that are `needed` loose.
    pub(super) fn leave_out_packed(
        &mut self,
        pack: &Pack,
        files: &mut Index,
        needed: impl Fn(&str) -> bool,
    ) {
        let before = files.files.len();
        files.files.retain(|file| {
            let name = file.path.as_str();
            !self.is_packed(pack, "assets/", name) || needed(name)
        });
        self.loose_files += (before - files.files.len()) as u64;
    }

    /// Those of the runtime's `names` that the pack stands for.
    pub(super) fn packed_among(
        &mut self,
        pack: &Pack,
        folder: &str,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> BTreeSet<String> {
        let packed = (names.into_iter()).filter(|name| self.is_packed(pack, folder, name.as_ref()));
        let packed = BTreeSet::from_iter(packed.map(|name| name.as_ref().to_owned()));
        self.loose_files += packed.len() as u64;
        packed
    }

    /// As [`packed_among`](Self::packed_among), for the files below `folder` of a runtime that is a folder.
    pub(super) fn packed_below(&mut self, pack: &Pack, folder: &str) -> BTreeSet<String> {
        let files = Index::scan(self.runtime.join(folder), |_| false).files;
        self.packed_among(
            pack,
            folder,
            files.iter().map(|it| format!("{folder}{}", it.path)),
        )
    }

    /// Whether the runtime's file `name` lies in `folder`, which ends in a slash, and the pack stands for it.
    fn is_packed(&self, pack: &Pack, folder: &str, name: &str) -> bool {
        let below = name.strip_prefix(folder).filter(|it| !it.ends_with('/'));
        let Some(path) = below.and_then(|it| AssetPath::new(it).ok()) else {
            return false;
        };
        let holds = |path: &AssetPath| matches!(pack.entry(path), Ok(Some(_)));
        let was_pruned = || {
            let source = self.setup.project.asset_root().join(path.as_str());
            self.options.build.prune && source.is_file() && !self.setup.leaves_out(&path)
        };
        holds(&path) || holds(&self.setup.config.shipped_path(&path)) || was_pruned()
    }
}
