//! Keeps a cutout as dense at a distance as it is up close. Averaging alone thins leaves and fences out to nothing.

/// How far each alpha stays above or below the cutoff, so that a block format's error does not take it across.
/// Filtering thins a texel that passes alone, so those get more room.
const ABOVE: u8 = 40;
const BELOW: u8 = 24;

/// How much of an image passes an alpha test.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    cutoff: u8,
    passing: usize,
    texels: usize,
}

impl Coverage {
    /// That of these RGBA bytes, where an alpha of at least `cutoff` passes.
    pub fn of(rgba: &[u8], cutoff: u8) -> Self {
        let mut coverage = Self {
            cutoff,
            passing: 0,
            texels: 0,
        };
        coverage.add(rgba);
        coverage
    }

    /// Counts more of the same image.
    pub fn add(&mut self, rgba: &[u8]) {
        let texels = rgba.as_chunks::<4>().0;
        self.passing += texels.iter().filter(|it| it[3] >= self.cutoff).count();
        self.texels += texels.len();
    }

    /// Changes the alpha of a smaller level so that the same share of it passes.
    pub fn restore(self, rgba: &mut [u8]) {
        if self.passing == 0 || self.passing == self.texels {
            return;
        }
        let level = rgba.as_chunks_mut::<4>().0;
        let passing =
            (self.passing as f64 / self.texels as f64 * level.len() as f64).round() as usize;
        // A fine pattern averages to one alpha everywhere, so ties are broken by a number that scatters evenly.
        let rank = |at: usize, alpha: u8| {
            u32::from(alpha) << 24 | (at as u32).wrapping_mul(0x9e37_79b9) >> 8
        };
        let mut ranks = Vec::from_iter(level.iter().enumerate().map(|(at, it)| rank(at, it[3])));
        let least = (passing > 0).then(|| *ranks.select_nth_unstable(level.len() - passing).1);
        let faintest = least.map_or(self.cutoff.into(), |it| it >> 24).max(1);
        for (at, texel) in level.iter_mut().enumerate() {
            let scaled = (u32::from(texel[3]) * u32::from(self.cutoff) / faintest).min(255) as u8;
            texel[3] = if least.is_some_and(|least| rank(at, texel[3]) >= least) {
                scaled.max(self.cutoff.saturating_add(ABOVE))
            } else {
                scaled.min(self.cutoff.saturating_sub(BELOW))
            };
        }
    }
}
