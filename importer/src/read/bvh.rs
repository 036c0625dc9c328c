//! BVH motion capture: a skeleton and one clip, without a mesh. The format is Y up and has no unit.

use glam::{DQuat, Mat4, Vec3};
use rpak_archive::Message;

use super::Context;
use super::assemble::add_node;
use crate::ErrorKind;
use crate::read::words::Words;
use crate::scene::{Channel, Clip, Node, Property, Scene, Skin};
use crate::warning::Warnings;

/// Engines walk a hierarchy by recursion.
const MAX_DEPTH: usize = 1000;
/// In metres. A skeleton that spans more was most likely saved in centimetres or inches.
const MAX_LIKELY_SIZE: f64 = 10.0;

/// One number of each frame.
struct Column {
    node: usize,
    property: Property,
    axis: usize,
}

pub(super) fn read(bytes: Vec<u8>, context: &mut Context<'_>) -> Result<Scene, ErrorKind> {
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    let mut words = Words::new(&text, 0);
    let (nodes, columns) = hierarchy(&mut words)?;
    let mut scene = Scene {
        nodes,
        ..Scene::default()
    };

    let places = rest_places(&scene);
    let corner = |pick| places.iter().copied().reduce(pick).unwrap_or_default();
    let span = corner(Vec3::max as fn(_, _) -> _) - corner(Vec3::min);
    let size = f64::from(span.max_element());
    if context.settings.scale == 1.0 && size > MAX_LIKELY_SIZE {
        context.warnings.guessed(Message::new(
            format!("BVH has no unit, so the skeleton spans {size:.0} metres"),
            "set the scale to 0.01 for centimetres or 0.0254 for inches",
        ));
    }
    let inverse_bind = |&place: &Vec3| Mat4::from_translation(Vec3::ZERO - place).to_cols_array();
    scene.skins.push(Skin {
        joints: (0..places.len()).collect(),
        inverse_binds: places.iter().map(inverse_bind).collect(),
        ..Skin::default()
    });

    let (times, values) = if words.is_done() {
        Default::default()
    } else {
        motion(&mut words, columns.len(), context.warnings)?
    };
    if times.is_empty() {
        context
            .warnings
            .missing_data("the file has no frames, so only the skeleton was converted");
    } else {
        scene.clips.push(Clip {
            name: "Motion".into(),
            channels: channels(&scene.nodes, &columns, &times, &values),
            ..Clip::default()
        });
    }
    Ok(scene)
}

/// The joints, each after its parent, and what each number of a frame means.
fn hierarchy(words: &mut Words<'_>) -> Result<(Vec<Node>, Vec<Column>), ErrorKind> {
    words.expect("HIERARCHY")?;
    let (mut nodes, mut columns) = (Vec::<Node>::new(), Vec::new());
    let mut open = Vec::<usize>::new();
    loop {
        let name = if words.eat("ROOT") || words.eat("JOINT") {
            words.line_before("{").to_owned()
        } else if let Some(&node) = open.last() {
            if words.eat("End") {
                words.line_before("{");
                format!("{}_end", nodes[node].name)
            } else {
                if words.eat("OFFSET") {
                    nodes[node].transform.translation = words.vector()?;
                } else if words.eat("CHANNELS") {
                    let Ok(count) = words.word().parse::<u8>() else {
                        return Err(words.fault("`CHANNELS` has no valid count"));
                    };
                    for _ in 0..count {
                        columns.push(column(words, node)?);
                    }
                } else if words.eat("}") {
                    open.pop();
                } else {
                    return Err(words.unexpected("`OFFSET`, `CHANNELS`, a joint or `}`"));
                }
                continue;
            }
        } else if nodes.is_empty() {
            return Err(words.unexpected("`ROOT`"));
        } else {
            return Ok((nodes, columns));
        };
        words.expect("{")?;
        if open.len() == MAX_DEPTH {
            return Err(words.fault(format_args!("joints nest more than {MAX_DEPTH} deep")));
        }
        open.push(add_node(&mut nodes, name, open.last().copied()));
    }
}

fn column(words: &mut Words<'_>, node: usize) -> Result<Column, ErrorKind> {
    const NAMES: [(Property, [&str; 3]); 3] = [
        (
            Property::Translation,
            ["Xposition", "Yposition", "Zposition"],
        ),
        (Property::Rotation, ["Xrotation", "Yrotation", "Zrotation"]),
        (Property::Scale, ["Xscale", "Yscale", "Zscale"]),
    ];
    for (property, names) in NAMES {
        if let Some(axis) = names.iter().position(|name| words.eat(name)) {
            return Ok(Column {
                node,
                property,
                axis,
            });
        }
    }
    Err(words.unexpected("a channel such as `Xrotation`"))
}

/// The time of each frame, and the `width` numbers of each in turn.
fn motion(
    words: &mut Words<'_>,
    width: usize,
    warnings: &mut Warnings,
) -> Result<(Vec<f32>, Vec<f32>), ErrorKind> {
    words.expect("MOTION")?;
    words.expect("Frames")?;
    words.eat(":");
    let declared = words.number()?;
    words.expect("Frame")?;
    words.expect("Time")?;
    words.eat(":");
    let step = f64::from(words.finite()?);

    let (mut times, mut values) = (Vec::new(), Vec::new());
    while !words.is_done() {
        let start = values.len();
        while !words.ends_line() {
            values.push(words.finite()?);
        }
        let (frame, found) = (times.len() + 1, values.len() - start);
        if found != width {
            let line = words.line_number();
            let cause = if found < width && words.is_done() {
                "the file is cut short: "
            } else {
                ""
            };
            return Err(ErrorKind::malformed(format_args!(
                "line {line}: {cause}frame {frame} has {found} numbers for {width} channels"
            )));
        }
        times.push((times.len() as f64 * step) as f32);
    }
    let frames = times.len();
    if frames > 1 && step <= 0.0 {
        return Err(ErrorKind::malformed("its `Frame Time` is not above zero"));
    }
    if frames == 0 && declared > 0.0 && width > 0 {
        return Err(words.fault("the file is cut short before its first frame"));
    }
    if frames as f64 != declared {
        warnings.repaired(format!(
            "the file declares {declared} frames and holds {frames}, which were all used"
        ));
    }
    Ok((times, values))
}

fn rest_places(scene: &Scene) -> Vec<Vec3> {
    let mut places = Vec::<Vec3>::new();
    for (node, parent) in scene.nodes.iter().zip(scene.parents()) {
        let base = parent.map_or(Vec3::ZERO, |parent| places[parent]);
        places.push(base + Vec3::from(node.transform.translation));
    }
    places
}

fn channels(nodes: &[Node], columns: &[Column], times: &[f32], values: &[f32]) -> Vec<Channel> {
    let target = |&at: &usize| (columns[at].node, columns[at].property);
    // The sort is stable, which keeps each joint's order of rotations.
    let mut order: Vec<usize> = (0..columns.len()).collect();
    order.sort_by_key(target);
    let channel = |group: &[usize]| {
        let (node, property) = target(&group[0]);
        let rest = nodes[node].transform;
        let mut keys = Vec::new();
        let mut previous = DQuat::IDENTITY;
        for frame in values.chunks_exact(columns.len()) {
            let parts = group.iter().map(|&at| (columns[at].axis, frame[at]));
            if property == Property::Rotation {
                let turn = parts.fold(DQuat::IDENTITY, |all, part| all * rotation(part));
                // Of a rotation's two quaternions, the nearer makes the short way round.
                previous = if turn.dot(previous) < 0.0 {
                    -turn
                } else {
                    turn
                };
                keys.extend(previous.as_quat().to_array());
            } else {
                // A position takes the place of the offset, as in Blender.
                let mut key = match property {
                    Property::Scale => rest.scale,
                    _ => rest.translation,
                };
                parts.for_each(|(axis, value)| key[axis] = value);
                keys.extend(key);
            }
        }
        let (times, values) = without_holds(times, &keys);
        Channel {
            node,
            property,
            times,
            values,
            ..Channel::default()
        }
    };
    let groups = order.chunk_by(|a, b| target(a) == target(b));
    groups.map(channel).collect()
}

fn rotation((axis, degrees): (usize, f32)) -> DQuat {
    let (sine, cosine) = libm::sincos(f64::from(degrees).to_radians() / 2.0);
    let mut parts = [0.0, 0.0, 0.0, cosine];
    parts[axis] = sine;
    DQuat::from_array(parts)
}

/// Drops each key that equals both of its neighbours.
fn without_holds(times: &[f32], values: &[f32]) -> (Vec<f32>, Vec<f32>) {
    let keys: Vec<_> = values.chunks_exact(values.len() / times.len()).collect();
    let kept = (0..keys.len())
        .filter(|&at| at == 0 || keys[at - 1] != keys[at] || keys.get(at + 1) != Some(&keys[at]));
    (
        kept.clone().map(|at| times[at]).collect(),
        kept.flat_map(|at| keys[at]).copied().collect(),
    )
}
