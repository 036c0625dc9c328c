//! Finds the images that several GLBs embed, so that each is stored once.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use rayon::prelude::*;
use serde_json::Value;

use super::batch::BATCH_BYTES;
use super::input::{Input, Origin};
use crate::entry::Stored;
use crate::glb;
use crate::v3::page::MAX_SHARED_PARTS;
use crate::{ContentHash, Error};

/// A smaller image is not worth its record.
const SMALLEST: u64 = 4096;
const MAX_JSON_LEN: u64 = 1 << 24;

/// How one input is stored.
pub(super) struct Splice {
    pub hash: ContentHash,
    /// The hash of each shared part, with how many bytes of the rest come before it.
    pub shared: Vec<(u64, ContentHash)>,
    /// What is written in its place: the parts that no earlier input has, and then the rest.
    pub inputs: Vec<Input>,
}

type Image = (Range<u64>, ContentHash);

/// By the positions in `inputs`. It follows from their paths and contents alone.
pub(super) fn plan(inputs: &[Input]) -> Result<HashMap<usize, Splice>, Error> {
    let is_model = |at: &usize| inputs[*at].path.has_extension(&["glb"]);
    let models = Vec::from_iter((0..inputs.len()).filter(is_model));
    let ranges = models.par_iter().map(|at| image_ranges(&inputs[*at]));
    let ranges: Vec<_> = ranges.collect::<Result<_, _>>()?;

    // Only an image of the same length as another is read.
    let lengths = repeated(ranges.iter().flatten().map(len));
    let images = models.par_iter().zip(ranges).map(|(at, mut ranges)| {
        ranges.retain(|range| lengths.contains(&len(range)));
        if ranges.is_empty() {
            return Ok(None);
        }
        let input = &inputs[*at];
        let whole = (input.hash).map_or_else(|| hash_of(input, Some(0..input.size)), Ok)?;
        let hashed = |range: Range<u64>| Ok((range.clone(), hash_of(input, [range])?));
        let images = ranges.into_iter().map(hashed);
        Ok(Some((*at, whole, images.collect::<Result<_, Error>>()?)))
    });
    let mut models: Vec<(usize, ContentHash, Vec<Image>)> =
        (images.filter_map(Result::transpose)).collect::<Result<_, Error>>()?;

    // Files with the same content are stored once as they are.
    let mut uses = HashSet::new();
    for (_, whole, images) in &models {
        uses.extend(images.iter().map(|(_, image)| (*whole, *image)));
    }
    let shared = repeated(uses.into_iter().map(|(_, image)| image));
    for (_, _, images) in &mut models {
        images.retain(|(_, image)| shared.contains(image));
        images.truncate(MAX_SHARED_PARTS);
    }
    models.retain(|(_, _, images)| !images.is_empty());

    let splices = models.par_iter().map(|(at, whole, images)| {
        splice(&inputs[*at], *whole, images).map(|splice| (*at, splice))
    });
    let mut splices: Vec<_> = splices.collect::<Result<_, _>>()?;
    let mut written = HashSet::new();
    for (_, splice) in &mut splices {
        let rest = splice.inputs.pop();
        splice.inputs.retain(|part| written.insert(part.hash));
        splice.inputs.extend(rest);
    }
    Ok(splices.into_iter().collect())
}

fn len(range: &Range<u64>) -> u64 {
    range.end - range.start
}

fn repeated<T: Copy + Eq + std::hash::Hash>(values: impl Iterator<Item = T>) -> HashSet<T> {
    let mut seen = HashSet::new();
    values.filter(|value| !seen.insert(*value)).collect()
}

fn splice(input: &Input, whole: ContentHash, images: &[Image]) -> Result<Splice, Error> {
    let (mut rest, mut shared, mut inputs) = (Vec::new(), Vec::new(), Vec::new());
    let mut end = 0;
    for (range, hash) in images {
        rest.push(end..range.start);
        shared.push((rest.iter().map(len).sum(), *hash));
        inputs.push(part(input, vec![range.clone()], *hash));
        end = range.end;
    }
    rest.push(end..input.size);
    let hash = hash_of(input, rest.clone())?;
    inputs.push(part(input, rest, hash));
    // The writer checks each part against its hash, and this ties those to the whole.
    if hash_of(input, Some(0..input.size))? != whole {
        return Err(input.changed());
    }
    Ok(Splice {
        hash: whole,
        shared,
        inputs,
    })
}

/// A part that is to be copied from another pack keeps its stored frames, if it was a part there too.
fn part(input: &Input, ranges: Vec<Range<u64>>, hash: ContentHash) -> Input {
    let size = ranges.iter().map(len).sum();
    let mut origin = Origin::Ranges((input.clone(), ranges).into());
    if let (Origin::Entry(entry), Some(_)) = (&input.origin, input.hash)
        && let Stored::Spliced(spliced) = &entry.stored
        && let Some(content) = spliced.contents().find(|content| content.hash == hash)
    {
        origin = Origin::Entry(entry.part(content).into());
    }
    Input {
        path: input.path.clone(),
        size,
        hash: Some(hash),
        origin,
    }
}

fn hash_of(
    input: &Input,
    ranges: impl IntoIterator<Item = Range<u64>>,
) -> Result<ContentHash, Error> {
    let (mut hasher, mut buffer) = (blake3::Hasher::new(), Vec::new());
    for range in ranges {
        for start in range.clone().step_by(BATCH_BYTES as usize) {
            let piece = start..range.end.min(start + BATCH_BYTES);
            buffer.resize(len(&piece) as usize, 0);
            input.read(piece, &mut buffer)?;
            hasher.update(&buffer);
        }
    }
    Ok(ContentHash(hasher.finalize().into()))
}

/// Where a GLB's images are, in order and without overlap. Any other file has none.
fn image_ranges(input: &Input) -> Result<Vec<Range<u64>>, Error> {
    if input.size < SMALLEST {
        return Ok(Vec::new());
    }
    let mut head = [0; glb::Header::LEN];
    input.read(0..head.len() as u64, &mut head)?;
    let Some(header) = glb::Header::parse(&head) else {
        return Ok(Vec::new());
    };
    let data = header.binary_start();
    if u64::from(header.json_len) > MAX_JSON_LEN || data > input.size {
        return Ok(Vec::new());
    }
    let mut text = vec![0; header.json_len as usize];
    input.read(header.json(), &mut text)?;
    let json: Value = serde_json::from_slice(&text).unwrap_or_default();

    let range = |image: &Value| {
        let view = json["bufferViews"].get(usize::try_from(image["bufferView"].as_u64()?).ok()?)?;
        let start = data.checked_add(view["byteOffset"].as_u64().unwrap_or(0))?;
        let range = start..start.checked_add(view["byteLength"].as_u64()?)?;
        (view["buffer"] == 0 && len(&range) >= SMALLEST && range.end <= input.size).then_some(range)
    };
    let images = json["images"].as_array().into_iter().flatten();
    let mut ranges = Vec::from_iter(images.filter_map(range));
    ranges.sort_by_key(|range| (range.start, range.end));
    ranges.dedup_by(|later, earlier| later.start < earlier.end);
    Ok(ranges)
}
