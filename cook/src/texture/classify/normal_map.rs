//! Whether pixels are those of a normal map. A name alone cannot tell, as with `button_normal.png`.

/// Counts over the texels so far.
#[derive(Default)]
pub(super) struct Vectors {
    count: i64,
    outward: i64,
    units: i64,
    sum: [i64; 2],
}

impl Vectors {
    pub fn add(&mut self, rgba: &[u8]) {
        for texel in rgba.as_chunks::<4>().0 {
            let [x, y, z] = [0, 1, 2].map(|at| 2 * i64::from(texel[at]) - 255);
            self.count += 1;
            self.outward += i64::from(z > 0);
            self.units += i64::from((240 * 240..270 * 270).contains(&(x * x + y * y + z * z)));
            self.sum = [self.sum[0] + x, self.sum[1] + y];
        }
    }

    /// Whether nearly all point out of the surface, and their mean points straight out.
    pub fn may_be_normals(&self) -> bool {
        100 * self.outward >= 90 * self.count
            && self.sum.iter().all(|it| it.abs() <= 40 * self.count)
    }

    /// Whether nearly all are of unit length too, which no picture is by chance.
    pub fn are_normals(&self) -> bool {
        self.may_be_normals() && 100 * self.units >= 98 * self.count
    }
}
