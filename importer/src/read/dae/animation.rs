//! Channels, what they drive, and the clips that they form.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rpak_archive::Message;

use super::curve::Curve;
use super::document::{Element, float};
use super::transform::{self, Pose};
use super::{Reader, bake, extras};
use crate::ErrorKind;
use crate::scene::{Channel, Clip, Property};

/// A curve and the numbers that it drives.
struct Track<'a> {
    channel: Element<'a>,
    curve: Curve,
    /// A transform of a node, or a source of morph weights.
    target: Element<'a>,
    /// The first of the target's numbers that it drives.
    first: usize,
}

impl Track<'_> {
    fn apply(&self, time: f32, values: &mut [f32]) {
        let out = values.get_mut(self.first..).unwrap_or_default();
        self.curve.sample(time, self.target.tag() == "matrix", out);
    }
}

impl<'a> Reader<'a> {
    pub(super) fn clips(&mut self) -> Result<(), ErrorKind> {
        let document = self.document;
        let mut tracks = Vec::new();
        let animations = document.library("library_animations");
        let elements = animations.flat_map(Element::tree);
        for channel in elements.filter(|element| element.tag() == "channel") {
            tracks.extend(self.track(channel)?);
        }

        let mut used = HashSet::default();
        let clips = document.library("library_animation_clips");
        for clip in clips.filter(|clip| clip.tag() == "animation_clip") {
            let members: HashSet<_> = clip
                .all("instance_animation")
                .filter_map(|instance| document.instanced(instance, "animation"))
                .flat_map(Element::tree)
                .collect();
            let own = Vec::from_iter(tracks.iter().filter(|t| members.contains(&t.channel)));
            used.extend(own.iter().map(|track| track.channel));
            let time = |key| float(clip.attribute(key)?).filter(|time| time.is_finite());
            let [first, last] = span(&own);
            let start = time("start").unwrap_or(first);
            let end = time("end").filter(|&end| end > start);
            let channels = self.channels(&own, [start, end.unwrap_or(last.max(start))])?;
            self.add_clip(Some(clip), channels);
        }

        // The rest play together, except that a second curve for the same number is another take.
        let mut seen = HashMap::default();
        let mut takes: BTreeMap<usize, Vec<_>> = BTreeMap::new();
        for track in tracks.iter().filter(|track| !used.contains(&track.channel)) {
            let take = seen.entry((track.target, track.first)).or_insert(0);
            takes.entry(*take).or_default().push(track);
            *take += 1;
        }
        for own in takes.values() {
            let mut owners = own.iter().map(|track| {
                let above = std::iter::successors(track.channel.parent(), |e| e.parent());
                above.take_while(|e| e.tag() == "animation").last()
            });
            let owner = owners.next().flatten();
            let owner = owner.filter(|_| owners.all(|other| other == owner));
            let channels = self.channels(own, span(own))?;
            self.add_clip(owner, channels);
        }
        Ok(())
    }

    fn add_clip(&mut self, owner: Option<Element<'a>>, channels: Vec<Channel>) {
        let clips = &mut self.scene.clips;
        let name = owner.map(Element::name).filter(|name| !name.is_empty());
        let mut name = name.unwrap_or("Animation").to_owned();
        if clips.iter().any(|clip| clip.name == name) {
            name = format!("{name} {}", clips.len() + 1);
        }
        if channels.is_empty() {
            self.warnings
                .missing_data(format!("clip {name:?} moves nothing and is left out"));
            return;
        }
        clips.push(Clip {
            name,
            channels,
            extras: owner.map(extras::read).unwrap_or_default(),
        });
    }

    fn track(&mut self, channel: Element<'a>) -> Result<Option<Track<'a>>, ErrorKind> {
        let address = channel.attribute("target").unwrap_or_default();
        let Some((target, first)) = self.target(address) else {
            self.warnings.missing_data(format!(
                "the animation of {address:?} is left out, as that is no transform or morph weight in the scene"
            ));
            return Ok(None);
        };
        let sampler = self.document.follow(channel, "sampler")?;
        // Assimp writes samplers for curves that it then leaves out.
        if let Some(input) = sampler.input("INPUT")
            && self.document.follow(input, "source").is_err()
        {
            self.warnings.missing_data(format!(
                "the animation of {address:?} is left out, as its keys are not in the file"
            ));
            return Ok(None);
        }
        let Some(mut curve) = Curve::read(self.document, sampler)? else {
            return Ok(None);
        };
        // Assimp, known by its ids, keeps the ticks of the format that it read.
        if address.ends_with("/matrix") && sampler.name().ends_with("_matrix-sampler") {
            if self.document.tool.contains("glTF") {
                curve.times.iter_mut().for_each(|time| *time /= 1000.0);
            } else {
                self.warnings.guessed(Message::new(
                    "its clips may play slowly, as Assimp writes ticks for seconds",
                    "import the file that it was made from",
                ));
            }
        }
        let on_bone = target.parent().and_then(|node| node.attribute("type")) == Some("JOINT");
        if on_bone && target.tag() != "matrix" && self.document.is_from_blender() {
            self.warnings.guessed(Message::new(
                "its bones may move wrongly, as Blender writes their curves without the rest pose",
                "export with Samples and Matrix",
            ));
        }
        if curve.straightened {
            self.warnings.unsupported(Message::new(
                format!("the spline of {address:?} becomes straight lines"),
                "bake the animation",
            ));
        }
        Ok(Some(Track {
            channel,
            curve,
            target,
            first,
        }))
    }

    /// Resolves `node/sid`, `node/sid.X`, `node/sid(1)(2)` or `weights(3)`.
    fn target(&self, address: &str) -> Option<(Element<'a>, usize)> {
        // Ids hold dots and brackets too, so the whole address is tried first.
        if let Some(whole) = self.addressed(address) {
            return Some((whole, 0));
        }
        if let Some((path, last)) = split_index(address) {
            return match split_index(path) {
                Some((path, column)) => Some((self.addressed(path)?, last * 4 + column)),
                None => Some((self.addressed(path)?, last)),
            };
        }
        let (path, member) = address.rsplit_once('.')?;
        let first = ["X", "Y", "Z", "ANGLE"]
            .iter()
            .position(|m| m.eq_ignore_ascii_case(member));
        Some((self.addressed(path)?, first?))
    }

    fn addressed(&self, path: &str) -> Option<Element<'a>> {
        let document = self.document;
        let mut sids = path.split('/');
        let id = sids.next()?;
        let tags = [
            "node",
            "visual_scene",
            "controller",
            "source",
            "float_array",
        ];
        tags.into_iter().find_map(|tag| {
            let scope = document.get(tag, id)?;
            let found = sids.clone().try_fold(scope, Element::with_sid)?;
            let parent = found.parent()?;
            match found.tag() {
                "matrix" | "translate" | "rotate" | "scale" | "lookat" | "skew" => {
                    self.nodes.contains_key(&parent).then_some(found)
                }
                _ => [found, parent]
                    .into_iter()
                    .find(|e| self.morphed.contains_key(e)),
            }
        })
    }

    fn channels(
        &mut self,
        tracks: &[&Track<'a>],
        span: [f32; 2],
    ) -> Result<Vec<Channel>, ErrorKind> {
        let mut groups: IndexMap<_, Vec<&Track<'a>>> = IndexMap::new();
        for &track in tracks {
            let node = track.target.parent().filter(|it| it.tag() == "node");
            let owner = node.unwrap_or(track.target);
            groups.entry(owner).or_default().push(track);
        }
        let mut channels = Vec::new();
        for (owner, own) in groups {
            let (baked, nodes) = match self.morphed.get(&owner) {
                Some(nodes) => (self.morph_channel(nodes[0], &own, span), nodes),
                None => (self.node_channels(owner, &own, span)?, &self.nodes[&owner]),
            };
            for &node in nodes {
                channels.extend(baked.iter().map(|channel| Channel {
                    node,
                    ..channel.clone()
                }));
            }
        }
        Ok(channels)
    }

    fn morph_channel(&self, node: usize, tracks: &[&Track<'a>], span: [f32; 2]) -> Vec<Channel> {
        let scene = &self.scene;
        let mesh = scene.nodes[node].mesh.map(|mesh| &scene.meshes[mesh]);
        let Some(mesh) = mesh.filter(|mesh| !mesh.morph_weights.is_empty()) else {
            return Vec::new();
        };
        let curves: Vec<_> = tracks.iter().map(|track| &track.curve).collect();
        let weights_at = |time| {
            let mut weights = mesh.morph_weights.clone();
            for track in tracks {
                track.apply(time, &mut weights);
            }
            weights
        };
        let channel = bake::channel(Property::MorphWeights, &curves, span, false, weights_at);
        vec![channel]
    }

    fn node_channels(
        &mut self,
        node: Element<'a>,
        tracks: &[&Track<'a>],
        span: [f32; 2],
    ) -> Result<Vec<Channel>, ErrorKind> {
        let mut steps = transform::stack(node)?;
        let curves: Vec<_> = tracks.iter().map(|track| &track.curve).collect();
        // Matrices are samples already, with nothing more to find between them.
        let dense = tracks.iter().all(|track| track.target.tag() == "matrix");
        let mut sheared = false;
        let properties = [Property::Translation, Property::Rotation, Property::Scale];
        let channels = properties.map(|property| {
            bake::channel(property, &curves, span, dense, |time| {
                for step in &mut steps {
                    let own = tracks.iter().filter(|track| track.target == step.element);
                    own.for_each(|track| track.apply(time, &mut step.values));
                }
                let pose = Pose::of(&steps);
                sheared |= pose.sheared;
                match property {
                    Property::Translation => pose.transform().translation.into(),
                    Property::Rotation => pose.transform().rotation.into(),
                    _ => pose.transform().scale.into(),
                }
            })
        });
        if sheared {
            self.warn_of_shear(node.name());
        }
        Ok(channels.into())
    }
}

/// The times of the first key and the last.
fn span(tracks: &[&Track<'_>]) -> [f32; 2] {
    let times = || tracks.iter().flat_map(|track| &track.curve.times).copied();
    [times().reduce(f32::min), times().reduce(f32::max)].map(Option::unwrap_or_default)
}

fn split_index(address: &str) -> Option<(&str, usize)> {
    let (path, index) = address.strip_suffix(')')?.rsplit_once('(')?;
    Some((path, index.parse::<u16>().ok()?.into()))
}
