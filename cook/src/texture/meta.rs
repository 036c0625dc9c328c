//! Bevy's `.meta` file for an image, of which only the format is ever changed.

use std::ops::Range;

use rpak_importer::pixels::encode::{ImageType, JPEG, KTX2};
use rpak_references::tokens::Kind::{Mark, Text, Word};
use rpak_references::tokens::{Syntax, tokens};

/// The text around the value of `format`.
pub(crate) struct Meta {
    before: String,
    after: String,
    pub is_srgb: bool,
}

impl Meta {
    pub fn new(is_srgb: bool) -> Self {
        Self {
            before: "(meta_format_version: \"1.0\", asset: Load(loader: \
                \"bevy_image::image_loader::ImageLoader\", settings: (format: "
                .into(),
            after: format!(
                ", is_srgb: {is_srgb}, sampler: Default, asset_usage: (\"MAIN_WORLD | RENDER_WORLD\"))))\n"
            ),
            is_srgb,
        }
    }

    /// The error is the end of a sentence about the file.
    pub fn read(bytes: &[u8]) -> Result<Self, &'static str> {
        let text = encoding_rs::UTF_8.decode(bytes).0;
        let tokens = Vec::from_iter(tokens(&text, Syntax::Ron));
        let value = |key| {
            let at = (tokens.windows(3))
                .position(|it| it[0].kind == Word(key) && it[1].kind == Mark(b':'));
            at.map(|at| &tokens[at + 2..])
        };
        let first = |key| value(key).map(|value| value[0].kind);
        let is_ours =
            matches!(first("loader"), Some(Text(name, _)) if name.ends_with("::ImageLoader"));
        let format = value("format").filter(|_| is_ours && first("asset") == Some(Word("Load")));
        let span: Range<usize> = match format.ok_or("does not load it with Bevy's ImageLoader")? {
            [name, open, _, close, ..] if open.kind == Mark(b'(') => {
                name.span.start..close.span.end
            }
            value => value[0].span.clone(),
        };
        if ["texture_format", "array_layout"]
            .iter()
            .any(|key| first(key).is_some_and(|it| it != Word("None")))
        {
            return Err(
                "sets a texture format or an array layout, which need its pixels as they are",
            );
        }
        Ok(Self {
            before: text[..span.start].into(),
            after: text[span.end..].into(),
            is_srgb: first("is_srgb") != Some(Word("false")),
        })
    }

    /// Whether its sampler magnifies without filtering.
    pub fn is_unfiltered(&self) -> bool {
        let text = self.by_extension();
        let words = Vec::from_iter(tokens(&text, Syntax::Ron).map(|token| token.kind));
        (words.windows(3)).any(|it| it[0] == Word("mag_filter") && it[2] == Word("Nearest"))
    }

    /// Its text for a file that is what its extension says.
    pub fn by_extension(&self) -> String {
        format!("{}FromExtension{}", self.before, self.after)
    }

    pub fn with_format(&self, format: ImageType) -> String {
        let name = match format {
            KTX2 => "Ktx2",
            JPEG => "Jpeg",
            _ => "Png",
        };
        format!("{}Format({name}){}", self.before, self.after)
    }
}
