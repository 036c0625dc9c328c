//! How code and data other than models name each image, which tells what it is for.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use rpak_archive::AssetPath;
use rpak_cook::{CodeHabits, Usage, is_image};
use rpak_references::{Kind, Outline, Reference};
use rpak_registry::Index;

use super::judge::Judge;
use super::lookup::Lookup;
use super::origin::{Origin, Style};
use super::targets::Targets;
use super::{habits, outside, read};
use crate::files::read_text;
use crate::setup::Setup;
use crate::shipped::{Shipped, position};

/// The fields of Bevy's `StandardMaterial` that take a texture. The emissive one is not among them, since
/// its strength is not known and multiplies each error.
const SLOTS: [(&str, Usage); 4] = [
    ("base_color_texture", Usage::Color),
    ("metallic_roughness_texture", Usage::Data),
    ("normal_map_texture", Usage::Normal),
    ("occlusion_texture", Usage::Data),
];
/// How the path of an image inside a model goes on after the model's.
const TEXTURE_LABEL: &str = "#Texture";
/// A name without a folder or an extension means at most this many files, or it is only a word.
const MOST_COMPLETIONS: usize = 16;

/// The first file that names an image in each way.
#[derive(Default)]
pub(crate) struct Mention {
    /// A material or a level, with the usage of the slot if that is known.
    pub material: Option<(AssetPath, Option<Usage>)>,
    /// Rust code, which may be what makes that material.
    pub code: Option<AssetPath>,
    /// Whether some code names it outside a `StandardMaterial`, or loads it with settings of its own.
    pub is_bare_in_code: bool,
    /// Any other data, such as a tile set or a sprite sheet's description.
    pub data: Option<AssetPath>,
    /// A file that names its folder, or a pattern that it fits.
    pub group: Option<AssetPath>,
}

#[derive(Default)]
pub(crate) struct Mentions {
    /// By the image's position among the files.
    pub images: HashMap<usize, Mention>,
    pub habits: CodeHabits,
    /// Whether anything asks for an image inside a model.
    pub has_texture_labels: bool,
}

impl Mentions {
    pub fn of(setup: &Setup, sources: &Index, files: &[Shipped]) -> Self {
        let lookup = &Lookup::new(files);
        let code = outside::code(setup);
        let in_code = code.iter().flat_map(|it| it.references.iter().flatten());
        let images = (0..files.len()).filter(|at| is_image(&files[*at].path));
        let mut finder = Finder {
            judge: Judge::new(lookup, in_code),
            completed: Vec::new(),
            ungrouped: images.collect(),
            found: Self::default(),
        };
        let outlines = code.iter().map(|it| (&it.origin.path, &*it.outline));
        finder.found.habits = habits::of(&Vec::from_iter(outlines));
        for code in code {
            finder.found.has_texture_labels |= asks_for_texture(&code.outline);
            let references = code.references.unwrap_or_default();
            finder.add(&code.origin, &references, |it| {
                slot_in_code(&code.outline, it).map_or(Role::Other, Role::Slot)
            });
        }
        for (file, references) in files.iter().zip(read::all(setup, sources, files, false)) {
            let references = references.unwrap_or_default();
            if file.model.is_none() && !references.is_empty() {
                let origin = Origin::of_asset(&file.path, false);
                // The links have read the file already, and report one that cannot be read.
                let text = read_text(&file.place).unwrap_or_default();
                finder.found.has_texture_labels |= text.contains(TEXTURE_LABEL);
                let lines = Vec::from_iter(text.lines());
                // What a level or a material with templates leaves to be worked out are its textures.
                let kinds = [Kind::Stem, Kind::Template, Kind::Inherits];
                let has_surfaces = references.iter().any(|it| kinds.contains(&it.kind));
                let is_custom = names_other_material(&text);
                finder.add(&origin, &references, |it| {
                    if it.kind == Kind::Stem {
                        Role::Surface
                    } else if is_custom {
                        Role::Other
                    } else if let Some(usage) = slot_in_data(&lines, it) {
                        Role::Slot(usage)
                    } else if has_surfaces && it.kind == Kind::Guess && is_filled_in(&lines, it) {
                        Role::Surface
                    } else {
                        Role::Other
                    }
                });
            }
            // What the game's own loader does with a model's images is not known.
            let models = file.model.iter().filter(|_| file.is_unconverted());
            let uses = models.flat_map(|model| &model.uses);
            for path in uses.filter(|it| is_image(it)) {
                if let Some(at) = position(files, path.as_str()) {
                    let mention = finder.found.images.entry(at).or_default();
                    mention.data.get_or_insert(file.path.clone());
                }
            }
        }
        finder.found
    }
}

/// What a reference makes of the image that it names.
enum Role {
    /// The value of a field of a standard material.
    Slot(Usage),
    /// A texture of a level or of a material, in a field that is not known.
    Surface,
    Other,
}

struct Finder<'a> {
    judge: Judge<'a>,
    completed: Vec<usize>,
    /// The images that no folder or pattern has held so far.
    ungrouped: BTreeSet<usize>,
    found: Mentions,
}

impl Finder<'_> {
    fn add(
        &mut self,
        origin: &Origin,
        references: &[Reference],
        role_of: impl Fn(&Reference) -> Role,
    ) {
        for reference in references {
            for targets in self.judge.targets(origin, reference) {
                for at in self.images_among(targets, origin, reference) {
                    let (is_material, slot) = match role_of(reference) {
                        Role::Slot(usage) => (true, Some(usage)),
                        Role::Surface => (true, None),
                        Role::Other => (false, None),
                    };
                    let mention = self.found.images.entry(at).or_default();
                    if is_material {
                        let (_, known) =
                            mention.material.get_or_insert((origin.path.clone(), slot));
                        *known = known.zip(slot).map(|(a, b)| a.with(b)).or(*known).or(slot);
                    }
                    if origin.style == Style::Rust {
                        mention.code.get_or_insert(origin.path.clone());
                        mention.is_bare_in_code |= !is_material;
                    } else if !is_material {
                        mention.data.get_or_insert(origin.path.clone());
                    }
                }
            }
        }
    }

    /// The images that `targets` name one by one. Those of a folder or a pattern are only noted as such.
    fn images_among(
        &mut self,
        targets: Targets,
        origin: &Origin,
        reference: &Reference,
    ) -> Vec<usize> {
        let files = self.judge.lookup.files;
        let is_named = |range: &Range<usize>| {
            range.len() == 1 && reference.places.contains(&files[range.start].path)
        };
        let mut named = Vec::new();
        match targets {
            Targets::Files(range) if is_named(&range) => named.push(range.start),
            Targets::Files(range) => {
                for at in self.ungrouped.extract_if(range, |_| true) {
                    self.found.images.entry(at).or_default().group = Some(origin.path.clone());
                }
            }
            Targets::Completions(range) if range.len() <= MOST_COMPLETIONS => {
                if self.completed.is_empty() {
                    self.completed = self.judge.lookup.completed_files();
                }
                named.extend(&self.completed[range]);
            }
            Targets::Completions(_) => {}
        }
        named.retain(|at| is_image(&files[*at].path));
        named
    }
}

/// Whether the code asks for an image inside a model.
fn asks_for_texture(code: &Outline) -> bool {
    let mut strings = code.strings.iter();
    code.has("GltfAssetLabel : : Texture") || strings.any(|it| it.value.contains(TEXTURE_LABEL))
}

fn slot_named_in(text: &str) -> Option<Usage> {
    let slot = SLOTS.iter().find(|(field, _)| text.contains(field));
    slot.map(|(_, usage)| *usage)
}

fn slot_in_code(code: &Outline, reference: &Reference) -> Option<Usage> {
    let mut on_line = code.strings_on(reference.line).iter();
    let string = on_line.find(|it| it.value.split('#').next() == Some(&reference.text))?;
    let place = &string.place;
    // The base of an extended material is read by the game's own shader.
    let is_standard =
        place.structure.as_deref() == Some("StandardMaterial") && !code.has("ExtendedMaterial");
    let field = place.field.as_ref()?;
    slot_named_in(field).filter(|_| is_standard && !place.has_settings)
}

/// Whether data names a type of material other than Bevy's, whose fields may have the same names.
fn names_other_material(text: &str) -> bool {
    let mut words = text.split(|it: char| !it.is_alphanumeric());
    words.any(|it| it.ends_with("Material") && !["Material", "StandardMaterial"].contains(&it))
}

/// Whether a template gave the reference, so that the text does not have it.
fn is_filled_in(lines: &[&str], reference: &Reference) -> bool {
    let line = reference.line.checked_sub(1).and_then(|at| lines.get(at));
    line.is_none_or(|it| !it.contains(&reference.text))
}

/// Data comes in many languages, so its field is looked for in the text before the reference.
fn slot_in_data(lines: &[&str], reference: &Reference) -> Option<Usage> {
    const MOST_LINES: usize = 4;
    const MOST_CHARACTERS: usize = 400;
    let (line, above) = lines.get(..reference.line)?.split_last()?;
    if line.len() > MOST_CHARACTERS {
        return None;
    }
    // The value may stand below its field, after brackets that are still open.
    let goes_on = |line: &&&str| line.trim_end().ends_with(['(', ':', '=']);
    let before = line.split_once(&reference.text)?.0;
    let (before, lines_up) = match before.rsplit_once(',') {
        Some((_, own)) => (own, 0),
        None => (before, MOST_LINES),
    };
    let above = above.iter().rev().take(lines_up).take_while(goes_on);
    slot_named_in(before).or_else(|| above.copied().find_map(slot_named_in))
}
