//! Decides how each accessor of a model is coded.
//!
//! Nothing is rounded unless a rule asks. A node, a skin or the game's code can magnify any error, and a
//! model does not say by how much.

use std::collections::BTreeMap;

use rpak_codecs::model::{Array, Coding, encode, rounded};
use rpak_importer::gltf::accessor::row_len;
use rpak_importer::gltf::document::{index, list, lookup, nested};
use serde_json::Value;

const FLOAT: u32 = 5126;
const TRIANGLES: usize = 4;
// Steps, as powers of two. A value moves by half a step at most.
const LONGEST_POSITION_STEP: i8 = -10;
const POSITION_STEP_OF_SIZE: i8 = -12;
const UV_STEP: i8 = -13;
const ROTATION_STEP: i8 = -14;
const MOTION_STEP_OF_SIZE: i8 = -15;
const DIRECTION_BITS: i8 = 8;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Position,
    Direction,
    Uv,
    Triangles,
    /// The keys of a translation.
    Motion,
    Rotation,
    Other,
}

/// An accessor whose bytes are its own.
struct Accessor<'a> {
    index: usize,
    buffer: usize,
    role: Role,
    array: Array,
    /// Those of the whole buffer.
    bytes: &'a [u8],
}

/// For each of `buffers`, which has the bytes of those that may be coded, the arrays that meshopt makes
/// smaller without loss.
pub(super) fn exact(json: &Value, buffers: &[Option<&[u8]>]) -> Vec<Vec<Array>> {
    let mut arrays = vec![Vec::new(); buffers.len()];
    for mut accessor in accessors(json, buffers) {
        if accessor.role == Role::Triangles {
            accessor.array.coding = Coding::Indices;
        }
        if accessor.array.is_sound(accessor.bytes.len()) && accessor.gains_by_coding() {
            arrays[accessor.buffer].push(accessor.array);
        }
    }
    arrays
}

/// How many bytes zstd makes of these, as it does in a pack.
pub(super) fn packed_len(bytes: &[u8], level: i32) -> usize {
    zstd::bulk::compress(bytes, level).map_or(bytes.len(), |it| it.len())
}

/// As [`exact`], but what has one known use is rounded. The bounds in `json` become those of the
/// rounded values.
pub(super) fn with_rounding(json: &mut Value, buffers: &[Option<&[u8]>]) -> Vec<Vec<Array>> {
    let accessors = accessors(json, buffers);
    // One grid for the whole model, so that meshes that meet still do.
    let meshes = list(&json["meshes"]).iter();
    let sizes = meshes
        .map(|mesh| mesh_size(json, mesh))
        .filter(|it| *it > 0.0);
    let smallest = sizes.fold(f32::INFINITY, f32::min);
    let position_step = step_below(smallest, POSITION_STEP_OF_SIZE).min(LONGEST_POSITION_STEP);

    let mut arrays = vec![Vec::new(); buffers.len()];
    for mut accessor in accessors {
        let entry = &mut json["accessors"][accessor.index];
        let (is_float, len) = (entry["componentType"] == FLOAT, accessor.array.len);
        let has_bounds = entry.get("min").or(entry.get("max")).is_some();
        accessor.array.coding = match accessor.role {
            Role::Triangles if !is_float => Coding::Triangles,
            _ if !is_float => Coding::Exact,
            Role::Position => accessor.on_grid(position_step, entry),
            Role::Uv => accessor.on_grid(UV_STEP, entry),
            Role::Motion => {
                let largest = accessor.floats().map(f32::abs).fold(0.0, f32::max);
                let step = step_below(largest, MOTION_STEP_OF_SIZE);
                accessor.on_grid(step.min(LONGEST_POSITION_STEP), entry)
            }
            Role::Direction if !has_bounds => Coding::Directions(DIRECTION_BITS),
            Role::Rotation if !has_bounds && len == 16 => Coding::Rotations(ROTATION_STEP),
            _ => Coding::Exact,
        };
        if accessor.array.is_sound(accessor.bytes.len()) {
            arrays[accessor.buffer].push(accessor.array);
        }
    }
    arrays
}

/// The largest power of two that is at most `size` times two to the power `share`.
fn step_below(size: f32, share: i8) -> i8 {
    (libm::ilogbf(size).clamp(-40, 40) as i8) + share
}

/// The longest side of the box around any of its primitives.
fn mesh_size(json: &Value, mesh: &Value) -> f32 {
    let primitives = list(&mesh["primitives"]).iter();
    let positions = primitives.filter_map(|it| index(&it["attributes"]["POSITION"]));
    let sides = positions.flat_map(|at| {
        let accessor = &json["accessors"][at];
        let ends = list(&accessor["min"]).iter().zip(list(&accessor["max"]));
        ends.filter_map(|(min, max)| Some((max.as_f64()? - min.as_f64()?) as f32))
    });
    sides.fold(0.0, f32::max)
}

impl Accessor<'_> {
    /// meshopt suits smooth data. zstd alone does better where values repeat, as in a flat-shaded model.
    fn gains_by_coding(&self) -> bool {
        const QUICK_LEVEL: i32 = 9;
        let elements = self.array.places().flat_map(|place| &self.bytes[place]);
        let plain = Vec::from_iter(elements.copied());
        let array = Array::new(self.array.coding, 0, self.array.len, self.array.count);
        encode(&plain, &[array])
            .is_some_and(|coded| packed_len(&coded, QUICK_LEVEL) < packed_len(&plain, QUICK_LEVEL))
    }

    fn floats(&self) -> impl Iterator<Item = f32> {
        let elements = self.array.places().map(|place| &self.bytes[place]);
        elements.flat_map(|it| it.as_chunks().0.iter().copied().map(f32::from_le_bytes))
    }

    /// The coding for this step, if that holds all its values. Its `entry` gets the new bounds.
    fn on_grid(&self, step: i8, entry: &mut Value) -> Coding {
        let Some(values) = Option::<Vec<f32>>::from_iter(self.floats().map(|it| rounded(it, step)))
        else {
            return Coding::Exact;
        };
        let width = self.array.len / 4;
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            if let Some(bound) = entry.get_mut(key) {
                let column = |at: usize| values.iter().skip(at).step_by(width).copied();
                *bound = (0..width)
                    .filter_map(|at| column(at).reduce(pick))
                    .collect();
            }
        }
        Coding::Multiples(step)
    }
}

fn accessors<'a>(json: &Value, buffers: &[Option<&'a [u8]>]) -> Vec<Accessor<'a>> {
    let roles = roles(json);
    let entries = list(&json["accessors"]).iter().enumerate();
    let located = entries.filter_map(|(at, entry)| {
        let (buffer, array) = array_of(json, entry)?;
        let role = roles.get(&at).filter(|_| entry.get("sparse").is_none());
        let bytes = (*buffers.get(buffer)?)?;
        let end = (array.count.checked_sub(1)?.checked_mul(array.stride)?)
            .checked_add(array.offset.checked_add(array.len)?)?;
        (end <= bytes.len()).then_some(Accessor {
            index: at,
            buffer,
            role: role.copied().unwrap_or(Role::Other),
            array,
            bytes,
        })
    });
    let mut accessors = Vec::from_iter(located);

    let sizes = buffers.iter().map(|it| it.map_or(0, <[u8]>::len));
    let mut users = Vec::from_iter(sizes.map(|size| vec![0_u8; size]));
    for accessor in &accessors {
        for at in accessor.array.places().flatten() {
            let count = &mut users[accessor.buffer][at];
            *count = count.saturating_add(1);
        }
    }
    accessors.retain(|it| {
        let mut bytes = it.array.places().flatten();
        bytes.all(|at| users[it.buffer][at] == 1)
    });
    accessors
}

/// The buffer of an accessor, and its place there.
fn array_of(json: &Value, accessor: &Value) -> Option<(usize, Array)> {
    let view = &json["bufferViews"][index(&accessor["bufferView"])?];
    let len = row_len(accessor)?;
    let [start, within] = [view, accessor].map(|it| index(&it["byteOffset"]).unwrap_or(0));
    let count = index(&accessor["count"])?;
    let mut array = Array::new(Coding::Exact, start.checked_add(within)?, len, count);
    array.stride = index(&view["byteStride"]).unwrap_or(len);
    Some((index(&view["buffer"])?, array)).filter(|_| (len..=252).contains(&array.stride))
}

fn roles(json: &Value) -> BTreeMap<usize, Role> {
    let mut roles = BTreeMap::new();
    let mut add = |reference: &Value, role: Role| {
        if let Some(known) = index(reference).map(|at| roles.entry(at).or_insert(role))
            && *known != role
        {
            *known = Role::Other;
        }
    };
    // A transform would magnify the error of the UVs.
    let has_uv_transform = list(&json["extensionsUsed"]).contains(&"KHR_texture_transform".into());
    for primitive in nested(json, "meshes", "primitives") {
        for (name, accessor) in primitive["attributes"].as_object().into_iter().flatten() {
            let role = match name.as_str() {
                "POSITION" => Role::Position,
                "NORMAL" | "TANGENT" => Role::Direction,
                // A second set is often a large light map's, or holds data for a shader.
                "TEXCOORD_0" if !has_uv_transform => Role::Uv,
                _ => Role::Other,
            };
            add(accessor, role);
        }
        match index(&primitive["mode"]).unwrap_or(TRIANGLES) {
            TRIANGLES => add(&primitive["indices"], Role::Triangles),
            _ => add(&primitive["indices"], Role::Other),
        }
    }
    for animation in list(&json["animations"]) {
        for channel in list(&animation["channels"]) {
            let sampler = lookup(animation, "samplers", &channel["sampler"]);
            let role = match channel["target"]["path"].as_str() {
                _ if sampler["interpolation"] == "CUBICSPLINE" => Role::Other,
                Some("translation") => Role::Motion,
                Some("rotation") => Role::Rotation,
                _ => Role::Other,
            };
            add(&sampler["output"], role);
        }
    }
    roles
}
