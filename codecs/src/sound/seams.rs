//! The places where a sound starts, ends or loops. A jump between two of them would turn Vorbis's error
//! into a click, so the source's samples around each are stored too, and the error fades out towards it.

use std::ops::Range;

use crate::Error;
use crate::fields::{Fields, require};

/// Over how many samples the error fades, on each side of a seam.
const FADE: usize = 256;

pub(super) struct Seams {
    /// Before and after these samples there is only silence.
    pub audible: Range<usize>,
    /// In rising order. A seam lies just before the sample with its number.
    pub places: Vec<usize>,
}

impl Seams {
    pub fn read(fields: &mut Fields) -> Result<Self, Error> {
        let audible = fields.number()?..fields.number()?;
        let places = (0..fields.number()?).map(|_| fields.number());
        let places: Vec<usize> = places.collect::<Result<_, _>>()?;
        require(places.is_sorted(), "its seams are out of order")?;
        Ok(Self { audible, places })
    }

    /// How many samples lie between this one and the nearest seam, if it is in a fade.
    pub fn distance(&self, at: usize) -> Option<usize> {
        let (earlier, later) = self
            .places
            .split_at(self.places.partition_point(|it| *it <= at));
        let behind = earlier.last().map_or(FADE, |seam| at - seam);
        let ahead = later.first().map_or(FADE, |seam| seam - at - 1);
        Some(behind.min(ahead)).filter(|it| *it < FADE)
    }

    /// Mends the channels of a decoded `block` whose first sample is `start`. `source` has the stored
    /// samples that are still to come.
    pub fn mend(
        &self,
        block: &mut [Vec<f32>],
        start: usize,
        source: &mut Fields,
    ) -> Result<(), Error> {
        for at in 0..block[0].len() {
            if !self.audible.contains(&(start + at)) {
                block.iter_mut().for_each(|channel| channel[at] = 0.0);
            } else if let Some(distance) = self.distance(start + at) {
                let share = distance as f32 / FADE as f32;
                for channel in &mut *block {
                    let exact = f32::from_bits(source.number()? as u32);
                    channel[at] = exact + share * (channel[at] - exact);
                }
            }
        }
        Ok(())
    }
}
