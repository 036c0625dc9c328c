//! Shader networks: what feeds an input, and the images that shaders read.

use indexmap::IndexMap;
use openusd::sdf::Value;

use super::files::ROOT;
use super::stage::{Prim, element, numbers, text};
use crate::scene::{ChannelMap, Image, ImageSource};

/// Connections that go on for longer are a cycle.
pub(super) const MAX_HOPS: usize = 64;

/// What feeds a shader's input.
#[derive(Default)]
pub(super) struct ShaderInput<'a> {
    pub(super) value: Option<Value>,
    /// A shader, and the name of its output.
    pub(super) source: Option<(Prim<'a>, String)>,
}

impl<'a> ShaderInput<'a> {
    /// Follows connections through node graphs and the material's own inputs.
    pub(super) fn of(prim: &Prim<'a>, name: &str) -> Self {
        let (mut prim, mut name) = (prim.clone(), name.to_owned());
        let mut feed = Self::default();
        for _ in 0..MAX_HOPS {
            feed.value = prim.value(&name).or(feed.value);
            let Some(next) = prim.connection(&name) else {
                break;
            };
            (prim, name) = next;
            if let Some(output) = name.strip_prefix("outputs:")
                && prim.kind() == "Shader"
            {
                feed.source = Some((prim, output.into()));
                break;
            }
        }
        feed
    }

    pub(super) fn or<const N: usize>(&self, fallback: [f32; N]) -> [f32; N] {
        let value = self.value.as_ref();
        let given = value.and_then(|value| element(&numbers(value).0, 0));
        given.map_or(fallback, |given| given.map(|n| n as f32))
    }

    pub(super) fn number(&self, fallback: f32) -> f32 {
        self.or([fallback])[0]
    }

    pub(super) fn text(self) -> String {
        text(self.value)
    }

    pub(super) fn shader(&self, id: &str) -> Option<&Prim<'a>> {
        let (shader, _) = self.source.as_ref()?;
        shader.text("info:id").contains(id).then_some(shader)
    }

    pub(super) fn primvar(&self) -> Option<String> {
        Some(self.shader("UsdPrimvarReader")?.input("varname").text())
    }
}

impl<'a> Prim<'a> {
    pub(super) fn input(&self, name: &str) -> ShaderInput<'a> {
        ShaderInput::of(self, &format!("inputs:{name}"))
    }
}

/// An input, as a factor that multiplies a texture.
pub(super) struct Factor<const N: usize> {
    pub(super) value: [f32; N],
    pub(super) map: Option<ChannelMap>,
}

/// Reads a material's shaders for one mesh.
pub(super) struct ShaderReader<'a> {
    /// The names of the mesh's UV sets.
    pub(super) uv_names: &'a [String],
    /// The scene's images, by their path.
    pub(super) images: &'a mut IndexMap<String, Image>,
}

impl ShaderReader<'_> {
    pub(super) fn image(&mut self, shader: &Prim<'_>) -> Option<usize> {
        let Value::AssetPath(file) = shader.input("file").value? else {
            return None;
        };
        if file.is_empty() {
            return None;
        }
        let resolved = file.resolved_path().unwrap_or(&file);
        let mut paths = vec![resolved.to_owned(), file.to_string()];
        if file.contains("<UDIM>") {
            shader.unsupported("glTF has no UDIM tiles, so tile 1001 is used for all");
            for path in &mut paths {
                *path = path.replace("<UDIM>", "1001");
            }
        }
        let entry = self.images.entry(paths[0].clone());
        let index = entry.index();
        entry.or_insert_with_key(|path| {
            paths.retain(|path| !path.starts_with(ROOT));
            paths.dedup();
            let name = path.rsplit('/').next().unwrap_or_default();
            let member = shader.stage.files.member(path);
            Image {
                name: name.rsplit_once('.').map_or(name, |parts| parts.0).into(),
                source: member.map_or(ImageSource::Reference(paths), ImageSource::Embedded),
            }
        });
        Some(index)
    }
}
