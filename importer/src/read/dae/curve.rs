//! A `<sampler>`: keys, and the values between them.

use super::document::{Collada, Element};
use super::source::{Source, names, required};
use super::transform::Pose;
use crate::ErrorKind;

/// The way from a key to the next.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Segment {
    Step,
    Linear,
    Bezier,
    Hermite,
}

pub(super) struct Curve {
    /// Never empty, and never falling.
    pub(super) times: Vec<f32>,
    /// One for each time.
    pub(super) segments: Vec<Segment>,
    /// The values of one key.
    width: usize,
    /// Whether the file asks for a kind of spline that is followed in straight lines.
    pub(super) straightened: bool,
    values: Vec<f32>,
    /// The incoming and outgoing tangents. Each is a time and a value, or just a value.
    tangents: [Vec<f32>; 2],
}

impl Curve {
    /// Nothing, if the sampler has no keys.
    pub(super) fn read<'a>(
        document: &Collada<'a>,
        sampler: Element<'a>,
    ) -> Result<Option<Self>, ErrorKind> {
        let numbers = |input| Source::of(document, input, 1).map(|source| source.values);
        let optional = |semantic| sampler.input(semantic).map_or(Ok(Vec::new()), numbers);
        let times = numbers(required(sampler, "INPUT")?)?;
        let values = numbers(required(sampler, "OUTPUT")?)?;
        if times.is_empty() {
            return Ok(None);
        }
        if values.is_empty() || !values.len().is_multiple_of(times.len()) {
            return Err(sampler.fault("has keys and values that differ in number"));
        }
        if !times.iter().chain(&values).all(|x| x.is_finite()) {
            return Err(sampler.fault("has a key that is NaN or infinite"));
        }
        if !times.is_sorted() {
            return Err(sampler.fault("has keys that go back in time"));
        }
        let tangents = [optional("IN_TANGENT")?, optional("OUT_TANGENT")?];
        let curved = tangents.iter().all(|side| {
            [1, 2].map(|n| n * values.len()).contains(&side.len())
                && side.iter().all(|x| x.is_finite())
        });
        let kinds = sampler.input("INTERPOLATION");
        let kinds = kinds.map_or(Ok(Vec::new()), |input| names(document, input))?;
        let segment = |key| match kinds.get(key).or(kinds.last()).map(String::as_str) {
            Some("STEP") => Segment::Step,
            Some("BEZIER") if curved => Segment::Bezier,
            Some("HERMITE") if curved => Segment::Hermite,
            _ => Segment::Linear,
        };
        Ok(Some(Self {
            segments: (0..times.len()).map(segment).collect(),
            width: values.len() / times.len(),
            straightened: kinds
                .iter()
                .any(|kind| kind == "BSPLINE" || kind == "CARDINAL"),
            times,
            values,
            tangents,
        }))
    }

    /// Writes the values at `time` to the start of `out`.
    pub(super) fn sample(&self, time: f32, is_matrix: bool, out: &mut [f32]) {
        let passed = self.times.partition_point(|&own| own <= time);
        let key = passed.saturating_sub(1);
        let row = |key: usize| &self.values[key * self.width..][..self.width];
        let mut write = |values: &[f32]| out.iter_mut().zip(values).for_each(|(o, v)| *o = *v);
        let (start, segment) = (self.times[key], self.segments[key]);
        let next = self.times.get(key + 1);
        let Some(&end) = next.filter(|_| time > start && segment != Segment::Step) else {
            return write(row(key));
        };
        let share = (time - start) / (end - start);
        if is_matrix && self.width == 16 {
            return write(&Pose::blend_matrices(row(key), row(key + 1), share.into()));
        }
        for (column, out) in out.iter_mut().take(self.width).enumerate() {
            let (from, to) = (row(key)[column], row(key + 1)[column]);
            let handle = |side: usize, key: usize, third: f32| {
                let (tangents, at) = (&self.tangents[side], key * self.width + column);
                if tangents.len() == self.values.len() {
                    return (third, tangents[at]);
                }
                let share = (tangents[2 * at] - start) / (end - start);
                (share.clamp(0.0, 1.0), tangents[2 * at + 1])
            };
            let handles = || (handle(1, key, 1.0 / 3.0), handle(0, key + 1, 2.0 / 3.0));
            *out = match segment {
                Segment::Bezier => {
                    let (a, b) = handles();
                    cubic([from, a.1, b.1, to], solve([0.0, a.0, b.0, 1.0], share))
                }
                Segment::Hermite => {
                    let (a, b) = handles();
                    cubic([from, from + a.1 / 3.0, to - b.1 / 3.0, to], share)
                }
                Segment::Linear | Segment::Step => from + (to - from) * share,
            };
        }
    }
}

fn cubic([a, b, c, d]: [f32; 4], s: f32) -> f32 {
    let r = 1.0 - s;
    r * r * (r * a + 3.0 * s * b) + s * s * (3.0 * r * c + s * d)
}

/// Where a rising cubic reaches `value`.
fn solve(points: [f32; 4], value: f32) -> f32 {
    let (mut low, mut step) = (0.0, 0.5);
    for _ in 0..24 {
        if cubic(points, low + step) <= value {
            low += step;
        }
        step /= 2.0;
    }
    low
}
