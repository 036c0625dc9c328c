//! Applies cooks to a file, through the cache.

use std::path::Path;

use rpak_archive::AssetPath;
use rpak_importer::{Blob, ErrorKind, Imported, Project, Warning};

use super::task::{Cook, Counted, Request};

/// The result of [`cook`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Cooked {
    /// Whether the file still ships as it was. If not, it is among `outputs` or was dropped.
    pub ships_source: bool,
    /// The files that the cooks changed or made.
    pub outputs: Vec<Blob>,
    /// What was lost or guessed.
    pub warnings: Vec<Warning>,
    /// Why a cook failed. The other fields then say what was done before that.
    pub error: Option<ErrorKind>,
    /// How many conversions were done.
    pub converted: u64,
    /// How many conversions came from a cache instead.
    pub cached: u64,
}

/// Applies each of `cooks` that suits the asset at `file`, in order, unless the cache has the result.
///
/// What one cook gives goes on to the next under the same rules, apart from a `.meta` file.
pub fn cook(project: &Project, cooks: &[&Cook], request: &Request, file: &Path) -> Cooked {
    let mut cooked = Cooked {
        ships_source: true,
        ..Cooked::default()
    };
    for cook in cooks {
        let mut inputs = Vec::new();
        if cooked.ships_source {
            inputs.push((request.path.clone(), file.to_owned()));
        }
        for blob in &cooked.outputs {
            if blob.path == *request.path || !blob.path.has_extension(&["meta"]) {
                inputs.push((blob.path.clone(), blob.file.clone()));
            }
        }
        for (path, place) in &inputs {
            let locate = |path: &str| {
                let made = cooked.outputs.iter().find(|it| it.path.as_str() == path);
                made.map(|it| it.file.as_path().into())
                    .or_else(|| (request.locate)(path))
            };
            let input = Request {
                path,
                locate: &locate,
                ..*request
            };
            if !cook.suits(&input) {
                continue;
            }
            let result = (cook.plan)(&input, project).and_then(|task| {
                let work = |bytes| task.run(path, bytes);
                project.derive(&cook.revision, task.key.as_deref(), (path, place), work)
            });
            match result {
                Ok(done) => cooked.add(cook, request.path, path, done),
                Err(error) => {
                    cooked.error = Some(error);
                    return cooked;
                }
            }
        }
    }
    cooked
}

impl Cooked {
    /// Takes in what `cook` made of `input`, which is `source` or came from it.
    fn add(&mut self, cook: &Cook, source: &AssetPath, input: &AssetPath, done: Imported) {
        let counts = match cook.counted {
            Counted::Never => false,
            Counted::IfChanged => !done.ships_source,
            Counted::Always => true,
        };
        if counts && done.cached {
            self.cached += 1;
        } else if counts {
            self.converted += 1;
        }
        let is_replaced = |path: &AssetPath| {
            (path == input && !done.ships_source)
                || done.outputs.iter().any(|blob| blob.path == *path)
        };
        if is_replaced(source) {
            self.ships_source = false;
        }
        self.outputs.retain(|blob| !is_replaced(&blob.path));
        self.outputs.extend(done.outputs);
        self.warnings.extend(done.warnings);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::task::Task;
    use crate::{COOKS, Components, Rules};
    use rpak_importer::WarningKind;
    use rpak_importer::revision::Revision;

    /// Ships each word of a `.list` file as a text file, in place of the list.
    const SPLIT: Cook = Cook {
        revision: Revision {
            name: "split",
            number: 1,
            golden: "",
            libraries: &[],
        },
        keys: &[],
        check: |_| Ok(()),
        suits: |request| request.path.has_extension(&["list"]),
        plan: |_, _| {
            Ok(Task::new((), |(), asset| {
                for word in String::from_utf8(asset.bytes.clone()).unwrap().split(' ') {
                    asset.add_output(&format!("{word}.txt"), word.into())?;
                }
                asset.add_output("one.txt.meta", b"meta".into())?;
                asset
                    .warnings
                    .add(WarningKind::GuessedValue, "split at spaces");
                asset.ships = false;
                Ok(())
            }))
        },
        counted: Counted::Always,
        needs_usage: false,
        runs_program: false,
        is_final: false,
    };
    const UPPER: Cook = Cook {
        revision: Revision {
            name: "upper",
            ..SPLIT.revision
        },
        suits: |_| true,
        plan: |_, _| {
            Ok(Task::new((), |(), asset| {
                asset.bytes.make_ascii_uppercase();
                Ok(())
            }))
        },
        counted: Counted::IfChanged,
        ..SPLIT
    };

    fn cook(folder: &Path, cooks: &[&Cook], path: &str, bytes: &[u8]) -> Cooked {
        let file = folder.join(path);
        fs::write(&file, bytes).unwrap();
        let (path, rules, components) =
            (path.parse().unwrap(), Rules::new(), Components::default());
        let request = Request::new(&path, &rules, &components);
        let project = Project::new(folder, folder, &folder.join("cache"));
        super::cook(&project, cooks, &request, &file)
    }

    #[test]
    fn a_cook_replaces_its_source_with_other_files_which_the_next_one_cooks() {
        let folder = tempfile::tempdir().unwrap();
        for work in [(2, 0), (0, 2)] {
            let cooked = cook(folder.path(), &[&SPLIT, &UPPER], "a.list", b"one 2");
            let shown =
                |blob: &Blob| format!("{}={}", blob.path, fs::read_to_string(&blob.file).unwrap());
            let outputs = Vec::from_iter(cooked.outputs.iter().map(shown));
            assert_eq!(outputs, ["2.txt=2", "one.txt.meta=meta", "one.txt=ONE"]);
            assert!(!cooked.ships_source);
            assert_eq!((cooked.converted, cooked.cached), work);
            assert_eq!(cooked.warnings[0].kind, WarningKind::GuessedValue);
        }
    }

    #[test]
    fn a_file_that_no_cook_changes_ships_as_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let cooked = cook(folder.path(), &[&SPLIT, &UPPER], "a.txt", b"LOUD");
        assert!(cooked.ships_source && cooked.outputs.is_empty());
    }

    #[test]
    fn a_new_revision_discards_only_the_results_of_its_own_cook() {
        let folder = tempfile::tempdir().unwrap();
        cook(folder.path(), &[&SPLIT, &UPPER], "a.list", b"one");
        let newer = Cook {
            revision: Revision {
                number: 2,
                ..SPLIT.revision
            },
            ..SPLIT
        };
        let cooked = cook(folder.path(), &[&newer, &UPPER], "a.list", b"one");
        assert_eq!((cooked.converted, cooked.cached), (1, 1));
    }

    #[test]
    fn a_cooks_panic_is_an_internal_error_and_ends_the_chain() {
        let folder = tempfile::tempdir().unwrap();
        let cooked = cook(folder.path(), &[&SPLIT, &UPPER], "a.list", b"a\xff");
        assert!(cooked.outputs.is_empty());
        assert_eq!(cooked.error.unwrap().code(), "internal");
    }

    #[test]
    fn no_two_cooks_share_a_name_or_a_key() {
        for (at, cook) in COOKS.iter().enumerate() {
            for earlier in &COOKS[..at] {
                assert_ne!(cook.name(), earlier.name());
                assert!(cook.keys.iter().all(|key| !earlier.keys.contains(key)));
            }
        }
    }
}
