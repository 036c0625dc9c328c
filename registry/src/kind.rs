//! The kinds of asset.

/// What a file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names say it all")]
pub enum Kind {
    Model,
    Texture,
    Material,
    Scene,
    Audio,
    Video,
    Script,
    Shader,
    Font,
    Other,
}

impl Kind {
    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Model => "model",
            Self::Texture => "texture",
            Self::Material => "material",
            Self::Scene => "scene",
            Self::Audio => "audio",
            Self::Video => "video",
            Self::Script => "script",
            Self::Shader => "shader",
            Self::Font => "font",
            Self::Other => "other",
        }
    }
}
