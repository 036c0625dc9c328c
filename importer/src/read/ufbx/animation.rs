//! Animation stacks, baked to linear keys that start at zero.

use ufbx::{BakedAnim, BakedVec3, evaluate_baked_quat, evaluate_baked_vec3};

use super::morph::{self, WEIGHT};
use super::{legacy, node, quat, vec3};
use crate::ErrorKind;
use crate::scene::{Channel, Clip, Property};
use crate::warning::{WarningKind, Warnings};

/// The part of the file's time line that a clip plays.
#[derive(Clone, Copy)]
struct Span {
    start: f64,
    end: f64,
}

pub(super) fn read_all(
    file: &ufbx::Scene,
    warnings: &mut Warnings,
) -> Result<Vec<Clip>, ErrorKind> {
    let mut clips = Vec::new();
    for stack in &file.anim_stacks {
        if legacy::is_rest_pose(file, stack) {
            continue;
        }
        let name = stack.element.name.to_string();
        let options = ufbx::BakeOpts {
            resample_rate: file.settings.frames_per_second.clamp(24.0, 120.0),
            key_reduction_enabled: true,
            key_reduction_rotation: true,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(file, &stack.anim, options).map_err(|error| {
            ErrorKind::malformed(format_args!(
                "clip {name:?} cannot be sampled ({})",
                error.description
            ))
        })?;
        let span = Span::of(stack, &baked);
        let mut channels = Vec::new();
        for keys in &baked.nodes {
            let Some(node) = (keys.typed_id as usize).checked_sub(1) else {
                continue;
            };
            let vectors = |property, keys: &[BakedVec3]| {
                let times = keys.iter().map(|key| key.time);
                span.channel(node, property, times, |time| {
                    vec3(evaluate_baked_vec3(keys, time))
                })
            };
            let rotations = &keys.rotation_keys;
            let times = rotations.iter().map(|key| key.time);
            channels.extend(vectors(Property::Translation, &keys.translation_keys));
            channels.extend(span.channel(node, Property::Rotation, times, |time| {
                quat(evaluate_baked_quat(rotations, time))
            }));
            channels.extend(vectors(Property::Scale, &keys.scale_keys));
        }
        for source in &file.nodes {
            channels.extend(morph_channel(file, source, &baked, span));
        }
        let props = baked.elements.iter().flat_map(|element| &element.props);
        // Exporters repeat a shape's weight as a property of its mesh.
        let is_weight = |name: &str| {
            let mut shapes = file.blend_channels.iter();
            name == WEIGHT || shapes.any(|shape| shape.element.name.ends_with(name))
        };
        for prop in props.filter(|prop| !prop.constant_value && !is_weight(&prop.name)) {
            warnings.add(WarningKind::EngineLimit, format!(
                "the animation of {:?} is left out, as Bevy plays only motion and morph weights",
                &*prop.name
            ));
        }
        clips.push(Clip {
            name,
            channels,
            extras: super::extras(&stack.element),
        });
    }
    Ok(clips)
}

/// glTF keys all of a mesh's weights at once, so each is sampled at the keys of all.
fn morph_channel(
    file: &ufbx::Scene,
    source: &ufbx::Node,
    baked: &BakedAnim,
    span: Span,
) -> Option<Channel> {
    let mut curves = Vec::new();
    let mut times = Vec::new();
    for channel in morph::channels(source.mesh.as_ref()?).filter(|c| !c.keyframes.is_empty()) {
        let keys = weight_keys(file, source, channel, baked).unwrap_or_default();
        times.extend(keys.iter().map(|key| key.time));
        times.extend(morph::turning_times(channel, keys));
        curves.push((channel, keys));
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    let weights = |time| {
        let each = curves.iter().flat_map(|&(channel, keys)| match keys {
            [] => morph::weights(channel, morph::rest_weight(channel)),
            _ => morph::weights(channel, evaluate_baked_vec3(keys, time).x / 100.0),
        });
        each.collect::<Vec<_>>()
    };
    let node = node::index(source)?;
    span.channel(node, Property::MorphWeights, times.into_iter(), weights)
}

/// The keys of the weight of `channel`, which is on the mesh of `source`.
fn weight_keys<'a>(
    file: &ufbx::Scene,
    source: &ufbx::Node,
    channel: &ufbx::BlendChannel,
    baked: &'a BakedAnim,
) -> Option<&'a [BakedVec3]> {
    let keys = |owner: &ufbx::Element, name: &str| {
        let mut elements = baked.elements.iter();
        let element = elements.find(|it| it.element_id == owner.element_id)?;
        let prop = element.props.iter().find(|prop| prop.name == name)?;
        Some(&*prop.keys)
    };
    if file.metadata.version >= legacy::FBX_7 {
        return keys(&channel.element, WEIGHT);
    }
    // The weight is a property with the shape's name, which ufbx gives to the mesh or to its node.
    let mut model = source;
    while model.is_scale_helper || model.is_geometry_transform_helper {
        model = model.parent.as_ref()?;
    }
    let name = &channel.element.name;
    keys(&source.mesh.as_ref()?.element, name).or_else(|| keys(&model.element, name))
}

impl Span {
    /// The take's own range, unless it has none or that misses every key.
    fn of(stack: &ufbx::AnimStack, baked: &BakedAnim) -> Self {
        let (start, end) = (stack.time_begin, stack.time_end);
        let (first, last) = (baked.key_time_min, baked.key_time_max);
        if start < end && first < end && start <= last {
            Self { start, end }
        } else {
            Self {
                start: first,
                end: last,
            }
        }
    }

    /// Samples `value` at the start, and at each of the rising `times` up to the end.
    fn channel<V: AsRef<[f32]>>(
        self,
        node: usize,
        property: Property,
        times: impl Iterator<Item = f64>,
        value: impl Fn(f64) -> V,
    ) -> Option<Channel> {
        let mut times = times.peekable();
        times.peek()?;
        let mut channel = Channel {
            node,
            property,
            times: vec![0.0],
            values: value(self.start).as_ref().into(),
            ..Channel::default()
        };
        let mut last = 0.0_f32;
        for time in times.filter(|&time| time > self.start + 1e-9) {
            let played = time.min(self.end);
            // The two keys of a step may round to one time.
            last = ((played - self.start) as f32).max(last.next_up());
            channel.times.push(last);
            channel.values.extend(value(played).as_ref());
            if time >= self.end {
                break;
            }
        }
        Some(channel)
    }
}
