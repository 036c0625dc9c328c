//! STL, as text or binary. The format has no unit or up axis.
//!
//! `stl_io` is not used because it stops after the first solid, refuses upper case, a byte order
//! mark and a solid without a name, and drops facet colours.

use rpak_archive::Message;

use super::Context;
use super::assemble::{add_object, append};
use super::ply::color::linear;
use super::polygon::Triangulator;
use crate::ErrorKind;
use crate::read::words::Words;
use crate::scene::vector::{cross, dot, sub, unit};
use crate::scene::{Material, Primitive, Scene};
use crate::warning::Warnings;

/// A binary file's free text and its count of facets.
const HEADER: usize = 84;
const FACET: usize = 50;

#[derive(Default)]
struct Solid {
    name: String,
    primitive: Primitive,
    /// The facets whose stated normal opposes their winding.
    opposed: usize,
}

impl Solid {
    /// Stated normals are often zero or stale, so the winding decides, as it does in slicers.
    fn add(&mut self, corners: [[f32; 3]; 3], stated: [f32; 3]) {
        let [a, b, c] = corners;
        let normal = unit(cross(sub(b, a), sub(c, a))).unwrap_or_default();
        self.opposed += usize::from(dot(normal, stated) < 0.0);
        self.primitive.positions.extend(corners);
        self.primitive.normals.extend([normal.map(|x| x + 0.0); 3]);
    }
}

pub(super) fn read(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let solids = if is_text(&bytes) {
        text(&encoding_rs::UTF_8.decode(&bytes).0)?
    } else {
        vec![binary(&bytes, context.warnings)?]
    };
    drop(bytes);

    let mut scene = Scene::default();
    for solid in solids {
        let (name, mut primitive) = (solid.name, solid.primitive);
        let corners = u32::try_from(primitive.positions.len()).map_err(|_| ErrorKind::TooLarge)?;
        if corners == 0 {
            continue;
        }
        if solid.opposed > primitive.positions.len() / 6 {
            context.warnings.repaired(Message::new(
                "most normals oppose the order of their facet's corners, which was followed",
                "if the model is inside out, recalculate its normals and export it again",
            ));
        }
        primitive.indices = (0..corners).collect();
        if !primitive.color_sets.is_empty() {
            // glTF's default material is a metal, which would darken the colours.
            primitive.material = Some(append(&mut scene.materials, Material::default()));
        }
        add_object(&mut scene, name, vec![primitive]);
    }
    if scene.meshes.is_empty() {
        return Err(ErrorKind::malformed("it has no facets"));
    }
    Ok(scene)
}

fn declared_facets(bytes: &[u8]) -> Option<usize> {
    let count = bytes.get(..HEADER)?.last_chunk()?;
    Some(u32::from_le_bytes(*count) as usize)
}

/// The word `solid` proves nothing, as many binary files start with it. But their count of facets
/// holds a zero byte, or else fits their size.
fn is_text(bytes: &[u8]) -> bool {
    let size = declared_facets(bytes).and_then(|n| n.checked_mul(FACET)?.checked_add(HEADER));
    let (head, ..) = encoding_rs::UTF_8.decode(&bytes[..bytes.len().min(HEADER)]);
    let mut words = Words::new(&head, 0);
    let starts = words.eat("solid") || words.is_done();
    starts && bytes.len() >= HEADER && size != Some(bytes.len()) && !head.contains('\0')
}

fn text(text: &str) -> Result<Vec<Solid>, ErrorKind> {
    let mut words = Words::new(text, 0);
    let (mut solids, mut corners) = (Vec::new(), Vec::new());
    let mut triangulator = Triangulator::default();
    while !words.is_done() {
        words.expect("solid")?;
        let mut solid = Solid {
            name: words.line_before("facet normal ").to_owned(),
            ..Solid::default()
        };
        while words.eat("facet") {
            let mut stated = [0.0; 3];
            if words.eat("normal") {
                for part in &mut stated {
                    *part = words.number()? as f32;
                }
            }
            words.expect("outer")?;
            words.expect("loop")?;
            corners.clear();
            while words.eat("vertex") {
                corners.push(words.vector()?);
            }
            if corners.len() < 3 {
                return Err(words.unexpected("`vertex`"));
            }
            for keyword in ["end", "loop", "end", "facet"] {
                if !words.eat(keyword) {
                    return Err(words.unexpected("`endloop` and `endfacet`"));
                }
            }
            let triangles = triangulator.cut(corners.iter().copied(), &[]);
            for triangle in triangles.as_chunks::<3>().0 {
                solid.add(triangle.map(|corner| corners[corner as usize]), stated);
            }
        }
        if !(words.eat("end") && words.eat("solid")) {
            return Err(words.unexpected("`facet` or `endsolid`"));
        }
        words.line();
        solids.push(solid);
    }
    Ok(solids)
}

fn binary(bytes: &[u8], warnings: &mut Warnings) -> Result<Solid, ErrorKind> {
    let declared = declared_facets(bytes)
        .ok_or_else(|| ErrorKind::malformed("the file is cut short or has no facets"))?;
    let (header, body) = bytes.split_at(HEADER);
    let (facets, tail) = body.as_chunks::<FACET>();
    // A program that writes to a pipe cannot go back to fill in the count.
    let count = match declared {
        0 if tail.is_empty() => facets.len(),
        _ => declared,
    };
    let Some((facets, surplus)) = facets.split_at_checked(count) else {
        return Err(ErrorKind::malformed(format_args!(
            "the file is cut short or is not STL: it holds {} of {count} facets",
            facets.len()
        )));
    };
    if surplus.as_flattened().iter().any(|&byte| byte > b' ') {
        warnings
            .repaired("the file holds more data than its header declares; the rest was left out");
    }

    let mut solid = Solid::default();
    solid.primitive.positions.reserve_exact(count * 3);
    solid.primitive.normals.reserve_exact(count * 3);
    for (at, facet) in facets.iter().enumerate() {
        let numbers = facet.as_chunks().0;
        let vector = |first: usize| [0, 1, 2].map(|i| f32::from_le_bytes(numbers[first + i]));
        let corners = [3, 6, 9].map(vector);
        if !corners.as_flattened().iter().all(|x| x.is_finite()) {
            return Err(ErrorKind::malformed(format_args!(
                "facet {} of {count}: a position is NaN or infinite",
                at + 1
            )));
        }
        solid.add(corners, vector(0));
    }
    solid.primitive.color_sets.extend(colors(header, facets));
    Ok(solid)
}

/// The colour of each corner. Magics names a default colour in the header, puts red in the low
/// bits and sets the top bit for "default". VisCAM puts blue there and sets it for "coloured".
fn colors(header: &[u8], facets: &[[u8; FACET]]) -> Option<Vec<[f32; 4]>> {
    const MARK: &[u8] = b"COLOR=";
    let default = memchr::memmem::find(header, MARK)
        .and_then(|at| header[at + MARK.len()..].first_chunk::<3>())
        .map(|rgb| rgb.map(|byte| linear(f32::from(byte) / 255.0)));
    let words = facets.iter().map(|f| u16::from_le_bytes([f[48], f[49]]));
    let flagged = |word: u16| word >> 15 == 1;
    if default.is_none() && !words.clone().any(flagged) {
        return None;
    }
    // Programs that copy Magics' header but know no facet colours do not mean a black model.
    let unused = words.clone().all(|word| word == 0);
    let levels: [f32; 32] = std::array::from_fn(|level| linear(level as f32 / 31.0));
    let colors = words.flat_map(|word| {
        let level = |shift: u16| levels[usize::from((word >> shift) & 31)];
        let [r, g, b] = match default {
            Some(default) if unused || flagged(word) => default,
            Some(_) => [0, 5, 10].map(level),
            None if flagged(word) => [10, 5, 0].map(level),
            None => [1.0; 3],
        };
        [[r, g, b, 1.0]; 3]
    });
    Some(colors.collect())
}
