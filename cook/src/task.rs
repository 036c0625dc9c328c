//! What a cook is, what it is asked, and what it works on.

use std::path::Path;

use rpak_archive::{AssetPath, Message};
use rpak_importer::revision::Revision;
use rpak_importer::{Converted, ErrorKind, Output, Project, Warnings, contain_panic};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Components, Purpose};

/// Keys of `[[rpak.rule]]`, with their values.
pub type Rules = serde_json::Map<String, Value>;

/// What a built-in profile cooks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Platform {
    /// Textures in BC blocks.
    Desktop,
    /// Textures in ASTC blocks.
    Mobile,
    /// The smallest download.
    Web,
}

/// One kind of cooking. [`COOKS`](super::COOKS) has them all.
pub struct Cook {
    pub(super) revision: Revision,
    /// The keys of a rule that it reads. No two cooks share one.
    pub(super) keys: &'static [&'static str],
    /// Checks a rule that has just one of these keys.
    pub(super) check: fn(&Rules) -> Result<(), Message>,
    /// Whether there is work to do. It is asked about every file, so it opens none.
    pub(super) suits: fn(&Request) -> bool,
    pub(super) plan: for<'a> fn(&Request<'a>, &Project) -> Result<Task<'a>, ErrorKind>,
    pub(super) counted: Counted,
    pub(super) needs_usage: bool,
    pub(super) runs_program: bool,
    pub(super) is_final: bool,
}

/// When a cook's work counts among the conversions of a build.
#[derive(Clone, Copy)]
pub(super) enum Counted {
    Never,
    IfChanged,
    Always,
}

impl Cook {
    /// Its name.
    pub fn name(&self) -> &'static str {
        self.revision.name
    }

    /// The keys of a rule that it reads.
    pub fn keys(&self) -> &'static [&'static str] {
        self.keys
    }

    /// Checks the value of one of its keys. The error names the key and the cause.
    pub fn check(&self, key: &str, value: &Value) -> Result<(), Message> {
        (self.check)(&Rules::from_iter([(key.to_owned(), value.clone())]))
    }

    /// Whether it has work to do on this file.
    pub fn suits(&self, request: &Request) -> bool {
        (self.suits)(request)
    }

    /// Whether it reads [`Request::purpose`], which is known only once all models are converted.
    pub fn needs_usage(&self) -> bool {
        self.needs_usage
    }

    /// Whether it gives a file the form that it ships in, which other cooks cannot read. It runs once those
    /// are done with all files, so that an image that many models gave is cooked once.
    pub fn is_final(&self) -> bool {
        self.is_final
    }

    /// Whether it runs a program that the project names.
    pub fn runs_program(&self) -> bool {
        self.runs_program
    }
}

/// Checks that `rule` makes settings of the type `T`.
pub(super) fn check_as<T: DeserializeOwned>(rule: &Rules) -> Result<(), Message> {
    match T::deserialize(rule) {
        Ok(_) => Ok(()),
        Err(cause) => {
            let keys = Vec::from_iter(rule.keys().map(String::as_str));
            Err(format!("`{}`: {cause}", keys.join("`, `")).into())
        }
    }
}

/// A file that ships, and what its project says about it.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Request<'a> {
    /// The path that it ships under.
    pub path: &'a AssetPath,
    /// What the rules that match it ask for.
    pub rules: &'a Rules,
    /// The components that scenes keep.
    pub components: &'a Components,
    /// What the profile cooks for, if it is a built-in one or inherits from one.
    pub platform: Option<Platform>,
    /// For an image, what the project uses it for.
    pub purpose: Purpose,
    /// For a model, the files of buffers that no other model uses.
    pub own_buffers: &'a [AssetPath],
    /// Whether the game asks for images inside models by their labels, so that they must stay there.
    pub has_texture_labels: bool,
    /// Finds the bytes of another file that ships, such as this one's `.meta` file.
    pub locate: &'a dyn Fn(&str) -> Option<Box<Path>>,
}

impl<'a> Request<'a> {
    /// A request for a file that no model uses and that ships alone.
    pub fn new(path: &'a AssetPath, rules: &'a Rules, components: &'a Components) -> Self {
        Self {
            path,
            rules,
            components,
            platform: None,
            purpose: Purpose::default(),
            own_buffers: &[],
            has_texture_labels: false,
            locate: &|_| None,
        }
    }

    /// The bytes of its `.meta` file.
    #[cfg(feature = "textures")]
    pub(super) fn meta(&self) -> Result<Option<Vec<u8>>, ErrorKind> {
        let file = (self.locate)(&format!("{}.meta", self.path));
        let meta = file.map(std::fs::read).transpose();
        meta.map_err(|cause| {
            ErrorKind::Cook(format!("its .meta file cannot be read: {cause}").into())
        })
    }

    /// Whether a rule says `exact = true`.
    #[cfg(feature = "textures")]
    pub(super) fn is_exact(&self) -> bool {
        self.rules.get("exact") == Some(&Value::Bool(true))
    }

    /// The rules as a cook's own settings, which ignore the keys of other cooks.
    pub(super) fn settings<T: DeserializeOwned>(&self) -> Result<T, ErrorKind> {
        T::deserialize(self.rules).map_err(|cause| ErrorKind::Setting(cause.to_string().into()))
    }
}

type Work<'a> = dyn Fn(&mut CookedFile) -> Result<(), Message> + 'a;

/// What a cook will do to one file.
pub(super) struct Task<'a> {
    /// The settings as the cache's key has them. Without them, nothing is cached.
    pub key: Option<String>,
    work: Box<Work<'a>>,
}

impl<'a> Task<'a> {
    /// `work` cannot capture anything, so all that it knows besides the file is in the key.
    pub fn new<S: Serialize + 'a>(
        settings: S,
        work: fn(&S, &mut CookedFile) -> Result<(), Message>,
    ) -> Self {
        Self {
            key: serde_json::to_string(&settings).ok(),
            work: Box::new(move |asset| work(&settings, asset)),
        }
    }

    pub fn run(&self, path: &AssetPath, bytes: Vec<u8>) -> Result<Converted, ErrorKind> {
        let mut asset = CookedFile {
            path,
            bytes,
            ships: true,
            others: Vec::new(),
            warnings: Warnings::default(),
        };
        contain_panic(|| (self.work)(&mut asset).map_err(ErrorKind::Cook))?;
        let mut outputs = asset.others;
        if asset.ships {
            let (path, bytes) = (path.clone(), asset.bytes);
            outputs.insert(0, Output { path, bytes });
        }
        Ok(Converted::new(outputs, asset.warnings))
    }
}

/// A file that a cook is working on.
pub(super) struct CookedFile<'a> {
    pub path: &'a AssetPath,
    /// The content, which the cook may replace.
    pub bytes: Vec<u8>,
    /// A cook clears this to ship only its other outputs.
    pub ships: bool,
    others: Vec<Output>,
    pub warnings: Warnings,
}

impl CookedFile<'_> {
    /// Warns that the cook left something undone.
    #[cfg(feature = "textures")]
    pub fn not_applied(&mut self, message: Message) {
        self.warnings
            .add(rpak_importer::WarningKind::NotApplied, message);
    }

    /// Ships one more file, under another path.
    #[cfg_attr(not(feature = "textures"), allow(dead_code))]
    pub fn add_output(&mut self, path: &str, bytes: Vec<u8>) -> Result<(), Message> {
        let path = AssetPath::new(path).map_err(|cause| Message::new(cause, "rename the file"))?;
        self.others.push(Output { path, bytes });
        Ok(())
    }
}
