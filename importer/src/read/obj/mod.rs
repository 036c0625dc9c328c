//! OBJ. ufbx's reader is not used: it merges materials whose names differ after a `#`, as 3ds
//! Max's do, forgets smoothing groups, and cannot tell an absent UV from an index out of range.

mod libraries;
mod mesh;
mod mtl;
mod parse;
mod repair;

use crate::ErrorKind;
use crate::read::Context;
use crate::read::assemble::add_object;
use crate::scene::Scene;

pub(super) fn read(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let mut file = parse::file(&encoding_rs::UTF_8.decode(&bytes).0, context.warnings)?;
    drop(bytes);
    repair::file(&mut file, context.warnings)?;
    let mut scene = Scene::default();
    let libraries = libraries::read(&file.libraries, context);
    mtl::read_all(&file.materials, &libraries, &mut scene, context);
    for name in file.objects {
        add_object(&mut scene, name, Vec::new());
    }
    let mut builder = mesh::Builder::new(file.values);
    for part in file.parts {
        let mesh = &mut scene.meshes[part.object];
        mesh.primitives.push(builder.primitive(part));
    }
    builder.smooth(&mut scene);
    Ok(scene)
}
