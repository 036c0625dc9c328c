//! Aseprite's blend modes. They are those of the W3C's compositing standard, in eight-bit arithmetic.

use aseprite_loader::binary::blend_mode::BlendMode;

type Rgba = [u8; 4];
type Rgb = [f64; 3];

/// `front` laid on `back`. Neither is premultiplied.
pub(super) fn blend(mode: BlendMode, back: Rgba, front: Rgba, opacity: u8) -> Rgba {
    let coverage = multiply(front[3], opacity);
    if coverage == 0 {
        return back;
    }
    let plain = over(back, [front[0], front[1], front[2]], coverage);
    if mode == BlendMode::Normal || back[3] == 0 {
        return plain;
    }
    // The mode takes effect only as far as there is something behind.
    let mixed = over(back, mix(mode, back, front), coverage);
    let partly = interpolate(plain, mixed, back[3]);
    interpolate(partly, mixed, multiply(back[3], coverage))
}

/// The product of two fractions of 255.
pub(super) fn multiply(a: u8, b: u8) -> u8 {
    scale(a.into(), b) as u8
}

fn scale(value: i32, fraction: u8) -> i32 {
    let product = value * i32::from(fraction) + 128;
    (product + (product >> 8)) >> 8
}

/// The quotient as a fraction of 255, and at most that.
fn divide(a: u8, b: u8) -> u8 {
    match a {
        0 => 0,
        _ if a >= b => 255,
        _ => ((u32::from(a) * 255 + u32::from(b) / 2) / u32::from(b)) as u8,
    }
}

fn over(back: Rgba, front: [u8; 3], coverage: u8) -> Rgba {
    let alpha = coverage + (back[3] - multiply(back[3], coverage));
    let [red, green, blue] = [0, 1, 2].map(|at| {
        let (back, front) = (i32::from(back[at]), i32::from(front[at]));
        (back + (front - back) * i32::from(coverage) / i32::from(alpha)) as u8
    });
    [red, green, blue, alpha]
}

fn interpolate(from: Rgba, to: Rgba, share: u8) -> Rgba {
    [0, 1, 2, 3].map(|at| {
        let (from, to) = (i32::from(from[at]), i32::from(to[at]));
        (from + scale(to - from, share)) as u8
    })
}

/// The colour that the mode gives where both are opaque.
fn mix(mode: BlendMode, back: Rgba, front: Rgba) -> [u8; 3] {
    let [below, above] = [back, front].map(|it| [0, 1, 2].map(|at| f64::from(it[at]) / 255.0));
    let (colour, light) = match mode {
        BlendMode::Hue => (with_saturation(above, saturation(below)), below),
        BlendMode::Saturation => (with_saturation(below, saturation(above)), below),
        BlendMode::Color => (above, below),
        BlendMode::Luminosity => (below, above),
        _ => return [0, 1, 2].map(|at| mix_channel(mode, back[at], front[at])),
    };
    with_luminosity(colour, luminosity(light)).map(|it| (it * 255.0) as u8)
}

fn mix_channel(mode: BlendMode, back: u8, front: u8) -> u8 {
    match mode {
        BlendMode::Multiply => multiply(back, front),
        BlendMode::Screen => screen(back, front),
        BlendMode::Overlay => hard_light(front, back),
        BlendMode::Darken => back.min(front),
        BlendMode::Lighten => back.max(front),
        BlendMode::ColorDodge => divide(back, 255 - front),
        BlendMode::ColorBurn => 255 - divide(255 - back, front),
        BlendMode::HardLight => hard_light(back, front),
        BlendMode::SoftLight => soft_light(back, front),
        BlendMode::Difference => back.abs_diff(front),
        BlendMode::Exclusion => screen(back, front) - multiply(back, front),
        BlendMode::Addition => back.saturating_add(front),
        BlendMode::Subtract => back.saturating_sub(front),
        BlendMode::Divide => divide(back, front),
        _ => front,
    }
}

fn screen(back: u8, front: u8) -> u8 {
    back + (front - multiply(back, front))
}

fn hard_light(back: u8, front: u8) -> u8 {
    if front < 128 {
        multiply(back, front * 2)
    } else {
        screen(back, front - (255 - front))
    }
}

fn soft_light(back: u8, front: u8) -> u8 {
    let (back, front) = (f64::from(back) / 255.0, f64::from(front) / 255.0);
    let reach = if front <= 0.5 {
        back * (1.0 - back)
    } else if back <= 0.25 {
        ((16.0 * back - 12.0) * back + 3.0) * back
    } else {
        back.sqrt() - back
    };
    ((back + (2.0 * front - 1.0) * reach) * 255.0).round() as u8
}

fn lowest([red, green, blue]: Rgb) -> f64 {
    red.min(green).min(blue)
}

fn highest([red, green, blue]: Rgb) -> f64 {
    red.max(green).max(blue)
}

fn saturation(colour: Rgb) -> f64 {
    highest(colour) - lowest(colour)
}

fn luminosity([red, green, blue]: Rgb) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn with_saturation(colour: Rgb, wanted: f64) -> Rgb {
    let (low, range) = (lowest(colour), saturation(colour));
    if range == 0.0 {
        return [0.0; 3];
    }
    colour.map(|it| (it - low) * wanted / range)
}

fn with_luminosity(colour: Rgb, wanted: f64) -> Rgb {
    let shift = wanted - luminosity(colour);
    let colour = colour.map(|it| it + shift);
    let (low, high) = (lowest(colour), highest(colour));
    // What leaves the range is drawn towards grey.
    if low < 0.0 {
        colour.map(|it| wanted + (it - wanted) * wanted / (wanted - low))
    } else if high > 1.0 {
        colour.map(|it| wanted + (it - wanted) * (1.0 - wanted) / (high - wanted))
    } else {
        colour
    }
}
