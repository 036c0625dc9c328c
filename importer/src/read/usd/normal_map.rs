//! The scale and bias of a normal map's `UsdUVTexture`.

use super::stage::Prim;
use crate::scene::{Material, NormalDecoding};

/// Sets the map's strength, and what else must be done to its texels.
pub(super) fn read(texture: &Prim<'_>, material: &mut Material) {
    let mut scale = texture.input("scale").or([1.0; 3]);
    let mut bias = texture.input("bias").or([0.0; 3]);
    // With no bias, no normal could lean left. Such files count on the viewer to unpack the texels.
    if bias == [0.0; 3] {
        (scale, bias) = (scale.map(|n| n * 2.0), scale.map(|n| -n));
    }
    let is_centred = scale == bias.map(|n| n * -2.0);
    if is_centred && scale[0].abs() == scale[1].abs() && scale[2] > 0.0 {
        material.normal_scale = scale[0].abs() / scale[2];
        scale = scale.map(|n| if n < 0.0 { -2.0 } else { 2.0 });
        bias = scale.map(|n| n / -2.0);
    }
    let decoding = NormalDecoding { scale, bias };
    material.normal_decoding = (decoding != NormalDecoding::GLTF).then_some(decoding);
}
