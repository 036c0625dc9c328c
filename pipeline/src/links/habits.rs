//! What the game's code does with images that it does not name.

use rpak_archive::AssetPath;
use rpak_cook::CodeHabits;
use rpak_references::Outline;

/// Code with a name that starts like one of these reads the pixels of some image.
const PIXEL_READERS: [&str; 5] = [
    "TextureAtlasBuilder",
    "create_stacked_array",
    "get_color_at",
    "pixel_bytes",
    "try_into_dynamic",
];
/// These change an image, and so need it mutably.
const PIXEL_CHANGERS: [&str; 3] = ["reinterpret_size", "reinterpret_stacked", "set_color_at"];
const TEXTURE_FIELDS: [&str; 5] = [
    "base_color_texture",
    "emissive_texture",
    "metallic_roughness_texture",
    "normal_map_texture",
    "occlusion_texture",
];

pub(super) fn of(code: &[(&AssetPath, &Outline)]) -> CodeHabits {
    let first = |does: &dyn Fn(&Outline) -> bool| {
        let found = code.iter().find(|(_, outline)| does(outline));
        found.map(|(path, _)| (*path).clone())
    };
    let works_with_pixels = first(&works_with_pixels);
    let reads_pixels = first(&reads_pixels);
    let has_shader = first(&|it| it.has("AsBindGroup")).is_some();
    let borrows = |code: &Outline| {
        let takes_from_materials = TEXTURE_FIELDS.iter().any(|field| code.reads(field));
        let sees_all = code.has("AssetEvent < Image") || code.has("images . iter_mut");
        let reads_all = code.has("images . iter") && reads_pixels.is_some();
        let goes_through_images =
            code.has("images . iter") || code.has("Assets < Image") && code.has(". iter_mut");
        let changes_all =
            goes_through_images && (self::works_with_pixels(code) || is_nearest(code));
        let extends_materials = code.has("ExtendedMaterial") && takes_materials(code);
        let needs_texels = works_with_pixels.is_some() || is_nearest(code);
        extends_materials
            || reads_all
            || changes_all
            || takes_from_materials && has_shader
            || (takes_from_materials || sees_all) && needs_texels
    };
    let sets_default = |code: &Outline| {
        let defaults = ["default_sampler", "DefaultGltfImageSampler"];
        code.has("default_nearest") || is_nearest(code) && defaults.iter().any(|it| code.has(it))
    };
    CodeHabits {
        borrows_textures: first(&borrows),
        turns_filtering_off: first(&sets_default),
        sets_alpha_mode: first(&|it| {
            it.has(". alpha_mode =") || it.has("alpha_mode :") && takes_materials(it)
        }),
        works_with_pixels,
        reads_pixels,
    }
}

/// Whether it gets at materials that exist, such as a model's.
fn takes_materials(code: &Outline) -> bool {
    code.has("MeshMaterial3d < StandardMaterial") || code.has("materials . get")
}

fn works_with_pixels(code: &Outline) -> bool {
    reads_pixels(code) || uses_any(code, &PIXEL_CHANGERS)
}

fn reads_pixels(code: &Outline) -> bool {
    uses_any(code, &PIXEL_READERS) || code.has("Assets < Image") && code.has(". data")
}

fn uses_any(code: &Outline, starts: &[&str]) -> bool {
    let is_listed = |name: &str| starts.iter().any(|it| name.starts_with(it));
    code.identifiers().any(is_listed)
}

fn is_nearest(code: &Outline) -> bool {
    code.has(": : nearest") || code.has(": : Nearest")
}
