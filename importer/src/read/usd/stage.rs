//! The composed stage, read as plain numbers and text.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;

use openusd::sdf::{Path, Value};
use openusd::{pcp, usd};
use rpak_archive::Message;

use super::files::{Files, ROOT, is_layer};
use crate::ErrorKind;
use crate::warning::{WarningKind, Warnings};

pub(super) struct Stage {
    pub(super) usd: usd::Stage,
    pub(super) files: Files,
    /// The time codes that are played, if the file says.
    pub(super) range: Option<(f64, f64)>,
    pub(super) warnings: RefCell<Warnings>,
    /// Values are decoded on demand. The first that fails is kept, and fails the model.
    fault: OnceCell<String>,
}

impl Stage {
    pub(super) fn open(files: Files, warnings: Warnings) -> Result<Self, ErrorKind> {
        let usd = usd::Stage::builder().resolver(files.clone()).open(ROOT);
        let usd = usd.map_err(|cause| {
            let line = files.faulty_line().map(|line| format!(" at line {line}"));
            ErrorKind::malformed(format_args!(
                "the USD data is damaged or cut short{} ({cause:#})",
                line.unwrap_or_default()
            ))
        })?;
        let (start, end) = (usd.start_time_code(), usd.end_time_code());
        Ok(Self {
            range: (usd.has_authored_time_code_range() && start < end).then_some((start, end)),
            usd,
            files,
            warnings: warnings.into(),
            fault: OnceCell::new(),
        })
    }

    pub(super) fn prim(&self, path: Path) -> Prim<'_> {
        Prim {
            stage: self,
            usd: self.usd.prim(path),
            queries: Rc::default(),
        }
    }

    pub(super) fn metadata(&self, key: &str) -> Option<Value> {
        self.checked(self.usd.stage_metadata(key))
    }

    pub(super) fn checked<T: Default>(&self, result: Result<T, impl Display>) -> T {
        result.unwrap_or_else(|cause| {
            self.fault.get_or_init(|| format!("{cause:#}"));
            T::default()
        })
    }

    /// The warnings, unless something that was read makes the whole model fail.
    pub(super) fn finish(self) -> Result<Warnings, ErrorKind> {
        use pcp::Error::*;
        let mut warnings = self.warnings.into_inner();
        let mut errors = self.usd.composition_errors();
        errors.sort_by_cached_key(ToString::to_string);
        for error in errors {
            let (name, cause) = match &error {
                UnresolvedLayer { asset_path, .. } | UnresolvedSublayer { asset_path, .. } => {
                    let cause = self.files.failure(asset_path);
                    (asset_path, cause.unwrap_or_else(|| "was not found".into()))
                }
                MalformedLayer {
                    asset_path, reason, ..
                }
                | MalformedSublayer {
                    asset_path, reason, ..
                } => {
                    if !is_layer(asset_path) {
                        warnings.missing_data(format!(
                            "{asset_path:?} is left out, as it is not a USD file"
                        ));
                        continue;
                    }
                    let cause = format!("is damaged or cut short ({reason})");
                    (asset_path, cause.into())
                }
                ArcCycle(_) | SublayerCycle { .. } => return Err(ErrorKind::malformed(error)),
                _ => {
                    warnings.missing_data(format!("part of the scene is left out: {error}"));
                    continue;
                }
            };
            return Err(ErrorKind::Needs {
                name: name.clone(),
                cause,
            });
        }
        match self.fault.get() {
            Some(cause) => Err(ErrorKind::malformed(format_args!(
                "the USD data is damaged or cut short ({cause})"
            ))),
            None => Ok(warnings),
        }
    }
}

#[derive(Clone)]
pub(super) struct Prim<'a> {
    pub(super) stage: &'a Stage,
    pub(super) usd: usd::Prim,
    /// The attributes that are being sampled. Without a query, each read of a binary layer decodes
    /// all of an attribute's samples.
    queries: Rc<RefCell<BTreeMap<String, usd::AttributeQuery>>>,
}

impl Prim<'_> {
    pub(super) fn path(&self) -> &Path {
        self.usd.path()
    }

    /// A path that is the same in every instance of a prototype.
    pub(super) fn shared_path(&self) -> String {
        let shared = self.stage.checked(self.usd.prim_in_prototype());
        shared.as_ref().unwrap_or(&self.usd).path().to_string()
    }

    pub(super) fn name(&self) -> String {
        self.path().name().unwrap_or_default().into()
    }

    pub(super) fn kind(&self) -> String {
        let kind = self.stage.checked(self.usd.type_name());
        kind.map(|kind| kind.as_str().into()).unwrap_or_default()
    }

    pub(super) fn malformed(&self, cause: impl Display) -> ErrorKind {
        ErrorKind::malformed(format_args!("{}: {cause}", self.path()))
    }

    pub(super) fn warn(&self, kind: WarningKind, message: impl Into<Message>) {
        let message = message.into().after(format_args!("{}: ", self.path()));
        self.stage.warnings.borrow_mut().add(kind, message);
    }

    pub(super) fn unsupported(&self, message: impl Into<Message>) {
        self.warn(WarningKind::UnsupportedFeature, message);
    }

    /// Warns if any of `names` changes with time.
    pub(super) fn warn_if_animated(&self, names: &[impl AsRef<str>]) {
        for name in names.iter().map(AsRef::as_ref) {
            let times = self.times(name).into_iter();
            let mut values = times.map(|time| self.value_at(name, Some(time)));
            let first = values.next().flatten();
            if values.any(|value| value != first) {
                self.unsupported(format!(
                    "glTF cannot animate {name}, so its first value is kept"
                ));
            }
        }
    }

    /// The children that are active, defined and no class.
    pub(super) fn children(&self) -> Vec<Self> {
        let stage = self.stage;
        let present = |child: &usd::Prim| {
            stage.checked(child.specifier()) == Some(openusd::sdf::Specifier::Def)
                && stage.checked(child.is_active())
        };
        let children = stage.checked(self.usd.children()).into_iter();
        children
            .filter(present)
            .map(|usd| Self {
                stage,
                usd,
                queries: Rc::default(),
            })
            .collect()
    }

    /// This prim, then its ancestors.
    pub(super) fn lineage(&self) -> impl Iterator<Item = Self> {
        let paths = self.path().ancestors_below_root();
        paths.map(|path| self.stage.prim(path))
    }

    pub(super) fn properties(&self) -> Vec<String> {
        let names = self.stage.checked(self.usd.property_names());
        let mut names: Vec<String> = names.iter().map(|name| name.as_str().into()).collect();
        names.sort();
        names
    }

    pub(super) fn has_property_under(&self, namespace: &str) -> bool {
        self.properties().iter().any(|it| it.starts_with(namespace))
    }

    /// The nearest prim in the lineage that gives `attribute` a value.
    pub(super) fn owner(&self, attribute: &str) -> Option<Self> {
        self.lineage().find(|prim| prim.value(attribute).is_some())
    }

    pub(super) fn targets(&self, name: &str) -> Vec<Self> {
        let stage = self.stage;
        let paths = stage.checked(self.usd.relationship(name).forwarded_targets());
        Vec::from_iter(paths.iter().map(|path| stage.prim(path.prim_path())))
    }

    /// The target of the nearest prim in the lineage that has one.
    pub(super) fn inherited_target(&self, name: &str) -> Option<Self> {
        self.lineage()
            .find_map(|prim| prim.targets(name).into_iter().next())
    }

    pub(super) fn connection(&self, name: &str) -> Option<(Self, String)> {
        let sources = self.stage.checked(self.usd.attribute(name).connections());
        let (path, property) = sources.first()?.split_property()?;
        Some((self.stage.prim(path), property.into()))
    }

    pub(super) fn metadata(&self, name: &str, key: &str) -> Option<Value> {
        self.stage
            .checked(self.usd.attribute(name).get_metadata(key))
    }

    pub(super) fn times(&self, name: &str) -> Vec<f64> {
        self.stage
            .checked(self.usd.attribute(name).time_sample_times())
    }

    /// The value at a time code, or else when playing starts.
    pub(super) fn value_at(&self, name: &str, time: Option<f64>) -> Option<Value> {
        let Some(time) = time else {
            let start = self.stage.range.map_or(f64::MIN, |range| range.0);
            let value = self.usd.attribute(name).get_at(usd::TimeCode::new(start));
            return self.stage.checked(value);
        };
        let mut queries = self.queries.borrow_mut();
        let query = queries
            .entry(name.into())
            .or_insert_with(|| self.usd.attribute(name).query());
        self.stage.checked(query.get_at(usd::TimeCode::new(time)))
    }

    pub(super) fn value(&self, name: &str) -> Option<Value> {
        self.value_at(name, None)
    }

    pub(super) fn numbers_at(&self, name: &str, time: Option<f64>) -> Vec<f64> {
        self.value_at(name, time)
            .map(|value| numbers(&value).0)
            .unwrap_or_default()
    }

    pub(super) fn numbers(&self, name: &str) -> Vec<f64> {
        self.numbers_at(name, None)
    }

    pub(super) fn number(&self, name: &str, fallback: f64) -> f64 {
        self.numbers(name).first().copied().unwrap_or(fallback)
    }

    pub(super) fn vectors(&self, name: &str) -> Vec<[f32; 3]> {
        let numbers = self.numbers(name);
        let vectors = numbers.as_chunks::<3>().0.iter();
        vectors.map(|vector| vector.map(|n| n as f32)).collect()
    }

    /// Whole numbers, each below `count`.
    pub(super) fn indices(&self, name: &str, count: usize) -> Result<Vec<u32>, ErrorKind> {
        let index = |index: f64| {
            if index >= 0.0 && index < count as f64 {
                Ok(index as u32)
            } else {
                Err(self.malformed(format_args!(
                    "index {index} in {name} is out of range, as there are {count}"
                )))
            }
        };
        self.numbers(name).into_iter().map(index).collect()
    }

    pub(super) fn texts(&self, name: &str) -> Vec<String> {
        self.value(name).map(texts).unwrap_or_default()
    }

    pub(super) fn text(&self, name: &str) -> String {
        text(self.value(name))
    }
}

pub(super) fn text(value: Option<Value>) -> String {
    value
        .and_then(|value| texts(value).pop())
        .unwrap_or_default()
}

pub(super) fn texts(value: Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text],
        Value::StringVec(texts) => texts,
        Value::Token(token) => vec![token.as_str().into()],
        Value::TokenVec(tokens) => tokens.iter().map(|token| token.as_str().into()).collect(),
        Value::AssetPath(path) => vec![path.into()],
        Value::AssetPathVec(paths) => paths.into_iter().map(Into::into).collect(),
        _ => Vec::new(),
    }
}

/// All the numbers in a value, and how many make one element. A quaternion's real part comes last.
pub(super) fn numbers(value: &Value) -> (Vec<f64>, usize) {
    fn flat<T, const N: usize>(items: &[T], parts: fn(&T) -> [f64; N]) -> (Vec<f64>, usize) {
        (items.iter().flat_map(parts).collect(), N)
    }
    macro_rules! table {
        ($($($one:ident $many:ident),+ => $parts:expr;)+) => {
            match value {
                $($(
                    Value::$one(item) => flat(std::slice::from_ref(item), $parts),
                    Value::$many(items) => flat(items, $parts),
                )+)+
                _ => (Vec::new(), 1),
            }
        };
    }
    table! {
        Bool BoolVec, Uchar UcharVec, Int IntVec, Uint UintVec, Half HalfVec, Float FloatVec,
            Double DoubleVec => |&n| [n].map(f64::from);
        Int64 Int64Vec, Uint64 Uint64Vec => |&n| [n as f64];
        TimeCode TimeCodeVec => |time| [time.0];
        Vec2h Vec2hVec, Vec2f Vec2fVec, Vec2d Vec2dVec, Vec2i Vec2iVec
            => |v| [v.x, v.y].map(f64::from);
        Vec3h Vec3hVec, Vec3f Vec3fVec, Vec3d Vec3dVec, Vec3i Vec3iVec
            => |v| [v.x, v.y, v.z].map(f64::from);
        Vec4h Vec4hVec, Vec4f Vec4fVec, Vec4d Vec4dVec, Vec4i Vec4iVec, Quath QuathVec,
            Quatf QuatfVec, Quatd QuatdVec => |v| [v.x, v.y, v.z, v.w].map(f64::from);
        Matrix2d Matrix2dVec, Matrix3d Matrix3dVec, Matrix4d Matrix4dVec => |matrix| matrix.0;
    }
}

/// Element `index` of a list with `N` numbers to an element.
pub(super) fn element<const N: usize>(numbers: &[f64], index: usize) -> Option<[f64; N]> {
    numbers.as_chunks().0.get(index).copied()
}
