"""Checks that each of the files that people bring gives its right answer, is valid and loads in Bevy.

Usage: brought_cases.py FOLDER, in an empty folder, with `rpak`, `load-assets` and `node` on the path.
"""

import io
import json
import shutil
import struct
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Numbers = NDArray[np.float64]

ORANGE = (200, 100, 50)
FLOAT = 5126
VULKAN_RGBA_FLOATS = 109
VULKAN_BC7_SRGB = 146
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", FLOAT: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
VALIDATE = """
require('gltf-validator').validateBytes(new Uint8Array(fs.readFileSync(process.argv[1])))
  .then(report => report.issues.messages.filter(it => it.severity === 0).forEach(it => console.log(it)))
"""


class Wrong(Exception):
    """A result differs from the right answer."""


def require(holds: object, fault: str) -> None:
    if not holds:
        raise Wrong(fault)


def expect(what: str, got: ArrayLike, wanted: ArrayLike, within: float = 1e-6) -> None:
    is_close = np.size(got) > 0 and np.allclose(got, wanted, rtol=0, atol=within)
    require(is_close, f"{what}: {got!r}, not {wanted!r}")


def run(*command: str | Path) -> str:
    """What a command that must succeed prints."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    require(done.returncode == 0, f"{command[0]} failed: {done.stdout.strip()}")
    return done.stdout


def load_in_bevy(folder: Path) -> None:
    pack = folder.with_suffix(".rpak")
    run("rpak", "pack", folder, "-o", pack)
    said = run("load-assets", "--rpak", pack)
    require(all(line.startswith("ok ") for line in said.splitlines()), f"Bevy warns: {said}")


class Model:
    """The GLB that `rpak import` makes of a case, once the validator and Bevy have taken it."""

    def __init__(self, case: Path) -> None:
        [source] = (path for path in case.glob("in.*") if path.suffix != ".mtl")
        glb = Path(case.name, "out.glb")
        self.said = run("rpak", "import", source, "-o", glb)
        errors = run("node", "-e", VALIDATE, glb)
        require(not errors, f"the Khronos validator reports {errors}")
        load_in_bevy(glb.parent)
        data = glb.read_bytes()
        [length] = struct.unpack_from("<I", data, 12)
        self.json: Any = json.loads(data[20 : 20 + length])
        self.data = data[28 + length :]
        require("extensionsRequired" not in self.json, "an extension is still required")

    @property
    def primitive(self) -> Any:
        return self.json["meshes"][0]["primitives"][0]

    @property
    def material(self) -> Any:
        return self.json["materials"][self.primitive["material"]]

    def view(self, index: int) -> bytes:
        view = self.json["bufferViews"][index]
        return self.data[view.get("byteOffset", 0) :][: view["byteLength"]]

    def accessor(self, index: int) -> Numbers:
        accessor = self.json["accessors"][index]
        number, width = np.dtype(COMPONENTS[accessor["componentType"]]), WIDTHS[accessor["type"]]
        view = accessor["bufferView"]
        stride = self.json["bufferViews"][view].get("byteStride", width * number.itemsize)
        rows: NDArray[Any] = np.ndarray(
            (accessor["count"], width),
            number,
            self.view(view),
            accessor.get("byteOffset", 0),
            (stride, number.itemsize),
        )
        return rows.astype(np.float64) / (np.iinfo(number).max if accessor.get("normalized") else 1)

    def attribute(self, name: str) -> Numbers:
        return self.accessor(self.primitive["attributes"][name])

    def corners(self, primitive: Any, name: str) -> Numbers:
        """An attribute at the three corners of each triangle."""
        require(primitive.get("mode", 4) == 4, "a primitive is not a list of triangles")
        indices = self.accessor(primitive["indices"]).astype(int).reshape(-1, 3)
        return np.take(self.accessor(primitive["attributes"][name]), indices, axis=0)

    def triangles(self, index: int) -> list[Numbers]:
        """The triangles of a node and all below it, in its parent's space."""
        node = self.json["nodes"][index]
        require("matrix" not in node and "rotation" not in node, "a node is turned")
        found = [it for child in node.get("children", []) for it in self.triangles(child)]
        if "mesh" in node:
            for primitive in self.json["meshes"][node["mesh"]]["primitives"]:
                found.extend(self.corners(primitive, "POSITION"))
        return [it * node.get("scale", 1) + node.get("translation", 0) for it in found]

    def expect_shape(self, count: int, far_corner: ArrayLike, within: float = 1e-6) -> None:
        """The scene has `count` triangles, which reach from the origin to `far_corner`."""
        drawn = np.array([it for root in self.json["scenes"][0]["nodes"] for it in self.triangles(root)])
        expect("triangles", len(drawn), count)
        expect("near corner", drawn.min(axis=(0, 1)), 0, within)
        expect("far corner", drawn.max(axis=(0, 1)), far_corner, within)

    def image(self, slot: Any) -> bytes:
        return self.view(self.json["images"][self.json["textures"][slot["index"]]["source"]]["bufferView"])

    def expect_texels(self, slot: Any, wanted: ArrayLike, within: float = 0) -> None:
        image = Image.open(io.BytesIO(self.image(slot)))
        require(image.format in ("PNG", "JPEG") and image.mode != "CMYK", f"{image.format} in {image.mode}")
        expect("texels", np.array(image.convert("RGB")), wanted, within)

    def expect_orange(self, within: float = 0) -> None:
        surface = self.material["pbrMetallicRoughness"]
        expect("base colour factor", surface.get("baseColorFactor", 1), 1)
        self.expect_texels(surface["baseColorTexture"], ORANGE, within)


def build(case: Path) -> Path:
    """The folder of images that `rpak build` ships, once Bevy has loaded them."""
    project, shipped = Path(case.name), Path(case.name, "shipped")
    (project / "assets").mkdir(parents=True)
    for file in [case / "project.toml", *case.glob("assets/*")]:
        shutil.copyfile(file, project / file.relative_to(case))
    run("rpak", "build", project, "-o", project / "game.rpak")
    run("rpak", "extract", project / "game.rpak", "-o", shipped)
    # `load-assets` takes models, so one that uses each image joins them afterwards.
    names = [file.name for file in case.glob("assets/*")]
    user = {
        "asset": {"version": "2.0"},
        "images": [{"uri": name} for name in names],
        "textures": [{"source": index} for index in range(len(names))],
        "materials": [{"occlusionTexture": {"index": index}} for index in range(len(names))],
    }
    (shipped / "user.gltf").write_text(json.dumps(user))
    load_in_bevy(shipped)
    return shipped


def ktx2_texels(ktx2: Path) -> Numbers:
    """The first level of a file of floats or of BC7 blocks."""
    data = ktx2.read_bytes()
    require(data[1:7] == b"KTX 20", f"{ktx2.name} is not a KTX2 file")
    vulkan_format, width, height, start, length = struct.unpack_from("<I4xII52xQQ", data, 12)
    level = data[start : start + length]
    if vulkan_format == VULKAN_RGBA_FLOATS:
        return np.frombuffer(level, "<f4").astype(np.float64).reshape(height, width, 4)
    expect("texture format", vulkan_format, VULKAN_BC7_SRGB)
    return np.array(Image.frombytes("RGBA", (width, height), level, "bcn", 7), np.float64)


def compressed_quad(case: Path, within: float) -> None:
    model = Model(case)
    model.expect_shape(2, (1, 1, 0), within)
    for index in model.primitive["attributes"].values():
        expect("component type", model.json["accessors"][index]["componentType"], FLOAT)


def specular_glossiness(case: Path) -> None:
    model = Model(case)
    model.expect_orange()
    surface = model.material["pbrMetallicRoughness"]
    require("metallicRoughnessTexture" not in surface, "constants became a texture")
    expect("metallic", surface.get("metallicFactor", 1), 0)
    expect("roughness", surface.get("roughnessFactor", 1), 0.75)


def eight_weights(case: Path) -> None:
    model = Model(case)
    require(not {"JOINTS_1", "WEIGHTS_1"} & set(model.primitive["attributes"]), "a second set is left")
    expect("sums of weights", model.attribute("WEIGHTS_0").sum(axis=1), 1)


def transform_per_texture(case: Path) -> None:
    model = Model(case)
    colour = model.material["pbrMetallicRoughness"]["baseColorTexture"]
    for slot, tiles in [(colour, 5), (model.material["occlusionTexture"], 1)]:
        require("extensions" not in slot, "a transform is not baked")
        uvs = model.attribute(f"TEXCOORD_{slot.get('texCoord', 0)}")
        expect("UVs", uvs, (model.attribute("POSITION")[:, :2] * (1, -1) + (0, 1)) * tiles)


def deep_colour(case: Path) -> None:
    model = Model(case)
    model.expect_orange()
    png = model.image(model.material["pbrMetallicRoughness"]["baseColorTexture"])
    expect("bits a channel", png[24], 8)


def grey_tiffs(case: Path) -> None:
    shipped = build(case)
    expect("grey floats", ktx2_texels(shipped / "f32.tif"), (0.5, 0.5, 0.5, 1))
    expect("grey and alpha", ktx2_texels(shipped / "la.tif"), (128, 128, 128, 64))


def height_map(case: Path) -> None:
    source, shipped = (np.array(Image.open(it / "height.png")) for it in (case / "assets", build(case)))
    expect("different heights", len(np.unique(shipped)), 512)
    expect("heights", shipped, source)


def dangling_uvs(case: Path) -> None:
    model = Model(case)
    model.expect_shape(2, (1, 1, 0))
    require("TEXCOORD_0" not in model.primitive["attributes"], "it has UVs")
    require("warning" in model.said and "UV" in model.said, f"no warning about UVs in {model.said!r}")


def points_only(case: Path) -> None:
    model = Model(case)
    expect("mode", model.primitive.get("mode", 4), 0)
    points = sorted(model.attribute("POSITION").tolist())
    expect("points", points, [(0, 0, 0), (0, 1, 0), (1, 0, 0), (1, 1, 0)])


def options_after(case: Path) -> None:
    model = Model(case)
    model.expect_texels(model.material["normalTexture"], (128, 128, 255))
    expect("normal scale", model.material["normalTexture"].get("scale", 1), 0.5)


def face_colours(case: Path) -> None:
    model = Model(case)
    colours = model.corners(model.primitive, "COLOR_0")[..., :3]
    expect("colours", sorted(colours.tolist()), [[(0, 0, 1)] * 3, [(1, 0, 0)] * 3])


def directx_normal(case: Path) -> None:
    model = Model(case)
    model.expect_texels(model.material["normalTexture"], (128, 51, 230))


def long_clip(case: Path) -> None:
    model = Model(case)
    [clip] = model.json["animations"]
    [channel] = (it for it in clip["channels"] if it["target"]["path"] == "translation")
    sampler = clip["samplers"][channel["sampler"]]
    times, places = model.accessor(sampler["input"])[:, 0], model.accessor(sampler["output"])
    frames = np.arange(1000)
    expect("length", times[-1], frames[-1] / 24, 1e-4)
    # Keys on a straight line may be gone, so the clip is played.
    expect("places", np.interp(frames / 24, times, places[:, 0]), frames * 7 % 9, 1e-2)


CASES: dict[str, Callable[[Path], None]] = {
    "cook-16bit-height-map": height_map,
    "gltf-draco": lambda case: compressed_quad(case, 1e-6),
    "gltf-eight-weights": eight_weights,
    "gltf-instancing": lambda case: Model(case).expect_shape(6, (5, 1, 0)),
    "gltf-quantized": lambda case: compressed_quad(case, 1e-3),
    "gltf-specular-glossiness": specular_glossiness,
    "gltf-transform-per-texture": transform_per_texture,
    "gltf-webp": lambda case: Model(case).expect_orange(),
    "obj-bent-polygon": lambda case: Model(case).expect_shape(3, (2, 1, 2)),
    "obj-dangling-uv": dangling_uvs,
    "obj-options-after": options_after,
    "obj-points-only": points_only,
    "ply-face-colours-hidden": face_colours,
    "texture-16bit-colour": deep_colour,
    "texture-cmyk-jpeg": lambda case: Model(case).expect_orange(within=3),
    "tiff-grey-alpha": grey_tiffs,
    "usd-directx-normal": directx_normal,
    "usdc-long-clip": long_clip,
}


def main() -> int:
    folder = Path(sys.argv[1])
    names = sorted({case.name for case in folder.iterdir() if case.is_dir()} | set(CASES))
    failures = 0
    for name in names:
        try:
            require(name in CASES, "this script has no answer for it")
            CASES[name](folder / name)
        except Wrong as wrong:
            print(f"FAILED {name}: {wrong}")
            failures += 1
    print(f"{len(names) - failures} of {len(names)} brought files give their right answers")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
