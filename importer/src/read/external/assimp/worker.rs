//! The child process: runs Assimp on files that the parent hands it, and copies the scene out.

use std::fs;
use std::io::{self, Write};

use asset_importer::io::{FileStream, FileSystem, ReadOnlyMemoryFileStream};
use asset_importer::material::{Material, TextureType};
use asset_importer::postprocess::PostProcessSteps as Steps;
use asset_importer::types::Vector3D;
use asset_importer::{Animation, Error, Importer, Scene, TextureData, mesh::Mesh};

use super::super::child::{FAULT, FIX, REQUEST, RESULT};
use super::data::{self, Slot};
use crate::pixels::encode;
use crate::read::material::phong_roughness;

/// Where the parent puts the file that was asked for.
pub(super) const COPY: &str = "copy";

// Values of `aiTextureMapMode`.
const CLAMP: u8 = 1;
const MIRROR: u8 = 2;
const DECAL: u8 = 3;

const SLOTS: [(TextureType, Option<Slot>); 11] = [
    (TextureType::BaseColor, Some(Slot::Color)),
    (TextureType::Diffuse, Some(Slot::Color)),
    (TextureType::Normals, Some(Slot::Normal)),
    (TextureType::Emissive, Some(Slot::Emissive)),
    (TextureType::Lightmap, Some(Slot::Occlusion)),
    (TextureType::Opacity, Some(Slot::Opacity)),
    (TextureType::Specular, None),
    (TextureType::Shininess, None),
    (TextureType::Height, None),
    (TextureType::Displacement, None),
    (TextureType::Reflection, None),
];

/// The files that the parent allows.
#[derive(Debug)]
struct Parent;

impl Parent {
    fn fetch(path: &str) -> io::Result<Vec<u8>> {
        let path = serde_json::Value::from(path.trim_start_matches("./"));
        io::stdout().write_all(format!("\n{REQUEST}{path}\n").as_bytes())?;
        let mut reply = String::new();
        io::stdin().read_line(&mut reply)?;
        match reply.trim() {
            "true" => fs::read(COPY),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

impl FileSystem for Parent {
    fn exists(&self, path: &str) -> bool {
        Self::fetch(path).is_ok()
    }

    fn open(&self, path: &str) -> Result<Box<dyn FileStream>, Error> {
        let bytes = Self::fetch(path).map_err(|cause| Error::io_error(cause.to_string()))?;
        Ok(Box::new(ReadOnlyMemoryFileStream::new(bytes.into())))
    }
}

pub(in super::super) fn run(name: &str) -> io::Result<()> {
    let steps = Steps::VALIDATE_DATA_STRUCTURE | Steps::GEN_UV_COORDS | Steps::TRANSFORM_UV_COORDS;
    let imported = Importer::new()
        .read_file(name)
        .with_file_system(Parent)
        .with_post_process(steps)
        // Otherwise a file that holds only a skeleton gets a made-up mesh.
        .with_property_bool("IMPORT_NO_SKELETON_MESHES", true)
        .import();
    match imported {
        Ok(scene) => {
            let bytes = postcard::to_stdvec(&model(&scene)).map_err(io::Error::other)?;
            fs::write(RESULT, bytes)
        }
        Err(error) => {
            let cause = match error {
                Error::ImportFailed { message } => message,
                other => other.to_string(),
            };
            let cause = cause.trim_end_matches(['.', '\n']);
            fs::write(FIX, "export the model again")?;
            fs::write(FAULT, format!("cannot read it: {cause}"))
        }
    }
}

fn model(scene: &Scene) -> data::Model {
    let mut queue = Vec::from_iter(scene.root_node());
    let mut nodes = Vec::new();
    while let Some(node) = queue.get(nodes.len()).cloned() {
        let first = queue.len();
        queue.extend(node.children());
        nodes.push(data::Node {
            name: node.name(),
            matrix: node.transformation().to_cols_array_2d(),
            children: (first..queue.len()).collect(),
            meshes: node.mesh_indices().collect(),
        });
    }
    let morphs = scene.meshes().map(|mesh| mesh.num_anim_meshes()).sum();
    let lost = [
        (scene.num_cameras(), "cameras"),
        (scene.num_lights(), "lights"),
        (morphs, "morph targets"),
    ];
    let mut warnings: Vec<_> = (lost.iter().filter(|(count, _)| *count > 0))
        .map(|(_, what)| format!("its {what} are left out"))
        .map(|cause| (cause, Some("export it as glTF to keep them".into())))
        .collect();
    data::Model {
        nodes,
        meshes: scene.meshes().map(|item| mesh(&item)).collect(),
        materials: (scene.materials())
            .map(|item| material(&item, scene, &mut warnings))
            .collect(),
        clips: scene.animations().map(|item| clip(&item)).collect(),
        warnings,
    }
}

fn triple(v: Vector3D) -> [f32; 3] {
    [v.x, v.y, v.z]
}

fn mesh(mesh: &Mesh) -> data::Mesh {
    let bones = mesh.bones().map(|bone| data::Bone {
        node: bone.name(),
        inverse_bind: bone.offset_matrix().to_cols_array_2d(),
        weights: (bone.weights().iter().map(|w| (w.vertex_id, w.weight))).collect(),
    });
    data::Mesh {
        name: mesh.name(),
        material: mesh.material_index(),
        positions: mesh.vertices().into_iter().map(triple).collect(),
        normals: mesh.normals().into_iter().flatten().map(triple).collect(),
        uv_sets: (0..8)
            .map_while(|set| mesh.texture_coords(set))
            .map(|set| set.iter().map(|uv| [uv.x, 1.0 - uv.y]).collect())
            .collect(),
        color_sets: (0..8)
            .map_while(|set| mesh.vertex_colors(set))
            .map(|set| set.iter().map(|c| [c.x, c.y, c.z, c.w]).collect())
            .collect(),
        faces: mesh.faces().map(|face| face.indices().into()).collect(),
        bones: bones.collect(),
    }
}

fn material(
    material: &Material,
    scene: &Scene,
    warnings: &mut Vec<(String, Option<String>)>,
) -> data::Material {
    let name = material.name();
    let mut textures = Vec::<data::Texture>::new();
    for (kind, slot) in SLOTS {
        for at in 0..material.texture_count(kind) {
            // `Material::texture` leaves what the file does not state uninitialised.
            let property = |key: &str| {
                material.properties().find(|p| {
                    p.key_str() == key && p.semantic() == Some(kind) && p.index() as usize == at
                })
            };
            let number = |key| {
                property(key)
                    .and_then(|p| p.data().first().copied())
                    .unwrap_or(0)
            };
            let Some(path) = property("$tex.file").and_then(|p| p.string_ref()) else {
                continue;
            };
            let path = path.to_string_lossy();
            let taken = |slot: &Slot| textures.iter().any(|texture| texture.slot == *slot);
            let Some(slot) = slot.filter(|slot| !taken(slot)) else {
                let cause = format!(
                    "material {name:?} loses the texture \"{path}\", which glTF has no slot for"
                );
                warnings.push((cause, None));
                continue;
            };
            let modes = ["$tex.mapmodeu", "$tex.mapmodev"].map(number);
            textures.push(data::Texture {
                slot,
                embedded: embedded(scene, &path),
                uv_set: number("$tex.uvwsrc").into(),
                clamp: modes.map(|mode| mode == CLAMP || mode == DECAL),
                mirror: modes.map(|mode| mode == MIRROR),
                path,
            });
        }
    }
    let roughness = material.roughness_factor();
    data::Material {
        name,
        color: material.diffuse_color().map_or([1.0; 3], triple),
        opacity: material.opacity().unwrap_or(1.0),
        emissive: material.emissive_color().map_or([0.0; 3], triple),
        metallic: material.metallic_factor().unwrap_or(0.0),
        roughness: (roughness.or(material.shininess().map(phong_roughness))).unwrap_or(1.0),
        double_sided: material.is_two_sided(),
        textures,
    }
}

fn embedded(scene: &Scene, path: &str) -> Option<Vec<u8>> {
    let texture = scene.embedded_texture_by_name(path).ok()??;
    match texture.data().ok()? {
        TextureData::Compressed(bytes) => Some(bytes),
        TextureData::Texels(texels) => {
            let bytes = texels.iter().flat_map(|t| [t.r, t.g, t.b, t.a]).collect();
            let image = image::RgbaImage::from_raw(texture.width(), texture.height(), bytes)?;
            encode::png(image.into()).ok()
        }
    }
}

fn clip(clip: &Animation) -> data::Clip {
    // Assimp's viewer plays a clip that states no rate at 25 ticks a second.
    let rate = Some(clip.ticks_per_second()).filter(|&rate| rate > 0.0);
    let rate = rate.unwrap_or(25.0);
    let vectors = |keys: Vec<asset_importer::animation::VectorKey>| {
        let keys = keys.iter().map(|k| (k.time / rate, triple(k.value).into()));
        keys.collect()
    };
    let tracks = clip.channels().map(|channel| data::Track {
        node: channel.node_name(),
        translations: vectors(channel.position_keys()),
        rotations: (channel.rotation_keys().iter())
            .map(|k| {
                (
                    k.time / rate,
                    vec![k.value.x, k.value.y, k.value.z, k.value.w],
                )
            })
            .collect(),
        scales: vectors(channel.scaling_keys()),
    });
    data::Clip {
        name: clip.name(),
        tracks: tracks.collect(),
    }
}
