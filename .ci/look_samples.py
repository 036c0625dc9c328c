"""A small project with each kind of asset that a profile could harm."""

import base64
import json
import wave
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float64]
SIDE = 256
Y, X = np.mgrid[:SIDE, :SIDE].astype(np.float64)


def hills(seed: int, waves: float) -> Floats:
    """Smooth noise between about -1 and 1, with up to this many waves across."""
    random = np.random.default_rng(seed)
    total = np.zeros((SIDE, SIDE))
    for across, down, phase in random.uniform(-1, 1, (12, 3)):
        total += np.sin(2 * np.pi * (waves * (across * X + down * Y) / SIDE + phase))
    return total / 6


def photo(seed: int) -> Floats:
    colours = np.dstack([hills(seed + channel, 3) for channel in range(3)])
    return np.asarray(128 + 45 * colours + 25 * hills(seed + 3, 24)[..., None], np.float64)


def steep_normals() -> Floats:
    height = 30 * np.tanh(5 * hills(1, 6))
    down, across = np.gradient(height)
    normals = np.dstack([-across, down, np.ones_like(height)])
    unit: Floats = normals / np.linalg.norm(normals, axis=2, keepdims=True)
    return 127.5 + 127.5 * unit


def windows() -> Floats:
    is_lit = (X % 22 > 12) & (Y % 26 > 14) & (hills(2, 4) > -0.2)
    return np.where(is_lit[..., None], photo(3), 0)


def netting() -> Floats:
    is_wire = ((X + 2 * Y) % 29 < 5) | ((2 * X - Y) % 29 < 5)
    return np.dstack([photo(4), 255 * is_wire])


def glow() -> Floats:
    grey = 40 + 90 / (1 + ((X - 100) ** 2 + (Y - 140) ** 2) / 9000)
    dither = np.random.default_rng(5).uniform(-0.7, 0.7, (SIDE, SIDE, 3))
    return np.asarray(grey[..., None] + dither, np.float64)


def save_image(file: Path, samples: Floats) -> None:
    Image.fromarray(samples.round().clip(0, 255).astype(np.uint8)).save(file)


def save_model(file: Path, heights: Floats, scale: float, material: dict[str, Any], image: str = "") -> None:
    """A square grid with these heights, as a glTF whose material has `image` as its first texture."""
    count = len(heights)
    v, u = np.mgrid[:count, :count] / (count - 1)
    corner = (np.arange(count - 1)[:, None] * count + np.arange(count - 1)).ravel()
    triangles = [corner, corner + count, corner + 1, corner + count + 1, corner + 1, corner + count]
    positions = np.dstack([u, heights, v]).reshape(-1, 3).astype("<f4")
    arrays = [
        (positions, "VEC3", 5126),
        (np.dstack([u, v]).reshape(-1, 2).astype("<f4"), "VEC2", 5126),
        (np.stack(triangles, 1).ravel().astype("<u2"), "SCALAR", 5123),
    ]
    data = b""
    views: list[dict[str, Any]] = []
    accessors: list[dict[str, Any]] = []
    for array, kind, component in arrays:
        accessors.append(
            {"bufferView": len(views), "componentType": component, "count": len(array), "type": kind}
        )
        views.append({"buffer": 0, "byteOffset": len(data), "byteLength": array.nbytes})
        data += array.tobytes()
    accessors[0] |= {"min": positions.min(0).tolist(), "max": positions.max(0).tolist()}
    file.with_suffix(".bin").write_bytes(data)
    primitive = {"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0, "scale": [scale] * 3}],
        "meshes": [{"primitives": [primitive]}],
        "materials": [material],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(data), "uri": file.with_suffix(".bin").name}],
    }
    if "extensions" in material:
        model["extensionsUsed"] = list(material["extensions"])
    if image:
        model |= {"images": [{"uri": image}], "textures": [{"source": 0}]}
    file.write_text(json.dumps(model))


def save_hum(file: Path) -> None:
    samples = 9000 * np.sin(2 * np.pi * 110 * np.arange(44100) / 44100)
    with wave.open(str(file), "wb") as sound:
        sound.setparams((1, 2, 44100, 0, "NONE", ""))
        sound.writeframes(samples.astype("<i2").tobytes())


def make(project: Path) -> None:
    assets = project / "assets"
    assets.mkdir(parents=True)
    texture = {"index": 0}
    plain = {"pbrMetallicRoughness": {"metallicFactor": 0}}
    coloured = {"pbrMetallicRoughness": {"metallicFactor": 0, "baseColorTexture": texture}}
    shining = {
        "pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]},
        "emissiveTexture": texture,
        "emissiveFactor": [1, 1, 1],
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 150}},
    }
    squares: list[tuple[str, Floats, dict[str, Any]]] = [
        ("tower.png", windows(), shining),
        ("cliff.png", steep_normals(), {**plain, "normalTexture": texture}),
        ("net.png", netting(), {**coloured, "alphaMode": "MASK", "alphaCutoff": 0.85}),
        ("haze.png", glow(), coloured),
        ("stone.jpg", photo(6), coloured),
        ("nook.png", np.dstack([photo(7)[..., 0]] * 3), {**plain, "occlusionTexture": texture}),
    ]
    flat = np.zeros((2, 2))
    for name, samples, material in squares:
        save_image(assets / name, samples)
        save_model((assets / name).with_suffix(".gltf"), flat, 1, material, name)

    inside = project / "inside.png"
    save_image(inside, photo(8))
    uri = "data:image/png;base64," + base64.b64encode(inside.read_bytes()).decode()
    inside.unlink()
    save_model(assets / "crate.gltf", flat, 1, coloured, uri)
    save_model(assets / "land.gltf", 0.03 * hills(9, 3)[::8, ::8], 800, plain)
    # Only its name says what it is, so it is cooked, and the viewer then cuts it into layers.
    save_image(assets / "tiles_albedo.png", photo(10))
    save_hum(assets / "hum.wav")
