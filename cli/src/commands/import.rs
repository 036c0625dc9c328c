//! `rpak import`.

use std::path::PathBuf;

use rpak_cli::ImportOptions;
use rpak_importer::{AlphaMode, Filter, Normals, Passes, UpAxis};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::console::{Console, Failure, Outcome, count, path_texts, texts};

/// Convert a model to one self-contained GLB, or a folder of them to a folder
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rpak import hero.fbx -o hero.glb\n  rpak import prop.obj -o prop.glb --scale 0.01 --up-axis z\n  rpak import hero.fbx -o hero.glb --clips moves --in-place\n  rpak import downloads -o converted"
)]
pub struct Import {
    /// A model, or a folder of models
    model: PathBuf,
    /// The GLB to write, or the folder for them
    #[arg(long, short, value_name = "FILE.glb")]
    output: PathBuf,
    /// Multiply the model's size, on top of the file's own unit
    #[arg(long, value_name = "FACTOR", default_value_t = 1.0)]
    scale: f64,
    /// The axis that points up in the file, in place of what the file says: x, y or z
    #[arg(long, value_name = "AXIS", value_parser = word::<UpAxis>)]
    up_axis: Option<UpAxis>,
    /// Turn the UVs upside down
    #[arg(long)]
    flip_uvs: bool,
    /// keep the file's normals, or replace them with smooth or flat ones
    #[arg(long, value_name = "HOW", default_value = "keep", value_parser = word::<Normals>)]
    normals: Normals,
    /// Also write NAME_lod1.glb and so on, with these shares of the triangles
    #[arg(long, value_name = "0.5,0.25", value_delimiter = ',')]
    lods: Vec<f32>,
    /// Add the clips of these files, each named after its file. Give files, folders or patterns
    #[arg(long, value_name = "FILES", num_args = 1..)]
    clips: Vec<PathBuf>,
    /// Take the root's travel out of each clip
    #[arg(long)]
    in_place: bool,
    /// Give every texture this filter: nearest or linear
    #[arg(long, value_name = "FILTER", value_parser = word::<Filter>)]
    filter: Option<Filter>,
    /// Give every material this alpha mode: opaque, mask or blend
    #[arg(long, value_name = "MODE", value_parser = word::<AlphaMode>)]
    alpha_mode: Option<AlphaMode>,
    /// Switch passes on by name
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    enable: Vec<String>,
    /// Switch passes off by name
    #[arg(long, value_name = "PASS", value_delimiter = ',')]
    disable: Vec<String>,
    /// The Blender to run for .blend and .abc files [default: searched for]
    #[arg(long, value_name = "FILE")]
    blender: Option<PathBuf>,
}

/// A flag takes the words that project.toml does.
fn word<T: DeserializeOwned>(word: &str) -> Result<T, serde_json::Error> {
    serde_json::from_value(word.to_lowercase().into())
}

impl Import {
    pub fn run(self, console: &Console) -> Outcome {
        let mut options = ImportOptions::default();
        let settings = &mut options.settings;
        settings.scale = self.scale;
        settings.up_axis = self.up_axis;
        settings.flip_uvs = self.flip_uvs;
        settings.normals = self.normals;
        settings.lods = self.lods;
        settings.in_place = self.in_place;
        settings.filter = self.filter;
        settings.alpha_mode = self.alpha_mode;
        settings.blender = self.blender;
        let on = self.enable.into_iter().map(|name| (name, true));
        let off = self.disable.into_iter().map(|name| (name, false));
        settings.passes.extend(on.chain(off));
        settings
            .check(&Passes::default())
            .map_err(|cause| Failure::Usage(cause.to_string()))?;
        options.clips = self.clips;
        options.progress = console.bar().progress();
        let imported = rpak_cli::import(&self.model, &self.output, &options)?;
        console.report(&imported.warnings);
        let outputs = path_texts(&imported.outputs);
        let line = match &outputs[..] {
            [only] => format!("Wrote {only}"),
            many => format!(
                "Wrote {} to {}",
                count(many.len() as u64, "GLB"),
                self.output.display()
            ),
        };
        console.summary(
            &json!({ "outputs": outputs, "warnings": texts(&imported.warnings), "diagnostics": imported.warnings }),
            line,
        )
    }
}
