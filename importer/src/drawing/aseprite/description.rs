//! Describes a sheet as Aseprite does with `--format json-array --list-tags --list-layers --list-slices`.

use aseprite_loader::binary::blend_mode::BlendMode;
use aseprite_loader::binary::chunks::slice::SliceKey;
use aseprite_loader::binary::chunks::tags::{AnimationDirection, Tag};
use rpak_archive::AssetPath;
use serde_json::{Value, json};

use super::Grid;
use super::render::style;
use super::sprite::{Layer, Sprite, UserData};

pub(super) fn json(
    document: &Sprite,
    grid: &Grid,
    source: &AssetPath,
    image: &AssetPath,
) -> String {
    let (w, h) = (grid.frame_width, grid.frame_height);
    let frames = document.frames.iter().enumerate().map(|(number, frame)| {
        let filename = match source.file_name().rsplit_once('.') {
            Some((stem, end)) if document.frames.len() > 1 => format!("{stem} {number}.{end}"),
            _ => source.file_name().to_owned(),
        };
        let (x, y) = grid.corner(number);
        json!({
            "filename": filename,
            "frame": { "x": x, "y": y, "w": w, "h": h },
            "rotated": false,
            "trimmed": false,
            "spriteSourceSize": { "x": 0, "y": 0, "w": w, "h": h },
            "sourceSize": { "w": w, "h": h },
            "duration": frame.milliseconds,
        })
    });
    let last_frame = document.header.frames - 1;
    let tags = document
        .tags
        .iter()
        .map(|(it, data)| with_user_data(tag(it, last_frame), data));
    let layers = document.layers.iter().filter(|it| it.is_shown);
    let layers = layers.map(|it| layer(document, it));
    let slices = document.slices.iter().map(|(slice, data)| {
        let keys = Vec::from_iter(slice.slice_keys.iter().map(slice_key));
        with_user_data(
            json!({ "name": slice.name, "color": "#0000ffff", "keys": keys }),
            data,
        )
    });
    let (width, height) = grid.size();
    let mut description = json!({
        "frames": Value::from_iter(frames),
        "meta": {
            // Loaders tell the format by these two.
            "app": "https://www.aseprite.org/",
            "version": "1.3",
            "image": image.file_name(),
            "format": "RGBA8888",
            "size": { "w": width, "h": height },
            "scale": "1",
            "frameTags": Value::from_iter(tags),
            "layers": Value::from_iter(layers),
            "slices": Value::from_iter(slices),
        },
    });
    // Otherwise the order would depend on the features that serde_json was built with.
    description.sort_all_objects();
    format!("{description:#}\n")
}

fn tag(tag: &Tag, last_frame: u16) -> Value {
    let direction = match tag.animation_direction {
        AnimationDirection::Reverse => "reverse",
        AnimationDirection::PingPong => "pingpong",
        AnimationDirection::PingPongReverse => "pingpong_reverse",
        _ => "forward",
    };
    #[allow(deprecated, reason = "files before Aseprite 1.3 have no other")]
    let [red, green, blue] = tag.color;
    let mut value = json!({
        "name": tag.name,
        "from": last_frame.min(*tag.frames.start()),
        "to": last_frame.min(*tag.frames.end()),
        "direction": direction,
        "color": hex([red, green, blue, 255]),
    });
    if tag.animation_repeat > 0 {
        value["repeat"] = tag.animation_repeat.to_string().into();
    }
    value
}

fn layer(document: &Sprite, layer: &Layer) -> Value {
    let mut value = json!({ "name": layer.chunk.name });
    if let Some(parent) = layer.parent {
        value["group"] = document.layers[parent].chunk.name.into();
    }
    if let Ok((mode, opacity)) = style(document, layer)
        && !layer.is_group()
    {
        value["opacity"] = opacity.into();
        value["blendMode"] = mode_name(mode).into();
    }
    value
}

fn mode_name(mode: BlendMode) -> &'static str {
    match mode {
        BlendMode::Normal | BlendMode::Unknown(_) => "normal",
        BlendMode::Multiply => "multiply",
        BlendMode::Screen => "screen",
        BlendMode::Overlay => "overlay",
        BlendMode::Darken => "darken",
        BlendMode::Lighten => "lighten",
        BlendMode::ColorDodge => "color_dodge",
        BlendMode::ColorBurn => "color_burn",
        BlendMode::HardLight => "hard_light",
        BlendMode::SoftLight => "soft_light",
        BlendMode::Difference => "difference",
        BlendMode::Exclusion => "exclusion",
        BlendMode::Hue => "hsl_hue",
        BlendMode::Saturation => "hsl_saturation",
        BlendMode::Color => "hsl_color",
        BlendMode::Luminosity => "hsl_luminosity",
        BlendMode::Addition => "addition",
        BlendMode::Subtract => "subtract",
        BlendMode::Divide => "divide",
    }
}

fn slice_key(key: &SliceKey) -> Value {
    let mut value = json!({
        "frame": key.frame_number,
        "bounds": { "x": key.x, "y": key.y, "w": key.width, "h": key.height },
    });
    if let Some(it) = &key.nine_patch {
        value["center"] = json!({ "x": it.x, "y": it.y, "w": it.width, "h": it.height });
    }
    if let Some(it) = &key.pivot {
        value["pivot"] = json!({ "x": it.x, "y": it.y });
    }
    value
}

fn with_user_data(mut value: Value, data: &UserData) -> Value {
    if let Some(colour) = data.colour {
        value["color"] = hex(colour).into();
    }
    if let Some(text) = &data.text {
        value["data"] = text.as_str().into();
    }
    value
}

fn hex(colour: [u8; 4]) -> String {
    format!("#{:08x}", u32::from_be_bytes(colour))
}
