// From 0 to 1 across the three arms of a turning spiral.
fn spiral(offset: vec2<f32>, time: f32) -> f32 {
    return 0.5 + 0.5 * sin(3.0 * atan2(offset.y, offset.x) + 14.0 * length(offset) - 3.0 * time);
}
