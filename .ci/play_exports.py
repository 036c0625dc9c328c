"""Ship the example game for one platform, play each archive, and compare it with the game on loose files.

.ci/play runs this as: play_exports.py RPAK PLATFORM RUNTIME [FLAGS FOR EVERY EXPORT]
"""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageChops, ImageStat

ROOT = Path(__file__).resolve().parent.parent
GAME = ROOT / "engine-glue/harbour"
SCREENS = ("pier", "chart")
# The least PSNR, in decibels, of a picture with cooked textures.
CLOSE = 33.0
# A blank screen has one colour, and would equal any other blank screen.
FEWEST_COLOURS = 200
COOKING = """
[[rpak.rule]]
match = ["models/**", "textures/**", "sprites/**"]
compress = "bc"

[[rpak.rule]]
match = ["sprites/**", "textures/foam.png"]
mipmaps = false

[[rpak.rule]]
match = "textures/ripples_normal.png"
usage = "normal"
"""
COOKED_IMAGES = {
    "sprites/boat.png": "Bc7RgbaUnormSrgb, 1 levels",
    "textures/foam.png": "Bc7RgbaUnorm, 1 levels",
    "textures/planks.png": "Bc7RgbaUnormSrgb, 8 levels",
    "textures/planks_normal.png": "Bc5RgUnorm, 8 levels",
    "textures/ripples_normal.png": "Bc5RgUnorm, 7 levels",
    "textures/sky.png": "Bc7RgbaUnormSrgb, 1 levels",
}
# `rpak import` puts these inside the GLB, and a build leaves them as files.
MODEL_IMAGES = {
    "models/pier.glb#Texture0": "textures/planks.png",
    "models/pier.glb#Texture1": "textures/planks_normal.png",
}
LENIENT = '[[rpak.allow]]\ncode = ["missing-file", "possibly-missing-file"]\n'
LOOSE_PAGE = '<!doctype html><script type="module">import init from "./harbour.js"; init();</script>'


class Failure(Exception):
    """The game did not play as it should."""


def add_settings(project: Path, text: str) -> None:
    with (project / "project.toml").open("a") as settings:
        settings.write(text)


@dataclass
class Play:
    """What one run of the game left: a folder with its pictures, and its log."""

    folder: Path
    log: str

    def facts(self, kind: str) -> dict[str, str]:
        """The tour's `loaded` or `stored` lines, by asset path."""
        # On Windows, Bevy joins a path that one asset names to another's folder with a backslash.
        lines = re.findall(rf" {kind} (\S+): (.*)", self.log.replace("\\", "/"))
        return {MODEL_IMAGES.get(path, path): fact.strip() for path, fact in lines}

    def picture(self, screen: str) -> Image.Image:
        return Image.open(self.folder / f"{screen}.png").convert("RGB")


@dataclass
class Platform:
    rpak: Path
    name: str
    runtime: Path
    export_flags: list[str]
    scratch: Path

    def project(self, case: str) -> Path:
        """A copy of the game's project, to change freely."""
        copy = self.scratch / case / "harbour"
        unwanted = shutil.ignore_patterns("target", ".rpak", "*.rpak")
        shutil.copytree(GAME, copy, ignore=unwanted)
        return copy

    def play_loose(self) -> Play:
        folder = self.scratch / "loose/game"
        assets = folder / "assets"
        shutil.copytree(self.project("loose") / "assets", assets)
        models = assets / "models"
        for name, flags in (("pier", []), ("keeper/keeper", ["--clips", str(models / "keeper/moves")])):
            line = [str(self.rpak), "import", "-q", f"{models / name}.fbx", "-o", f"{models / name}.glb"]
            subprocess.run([*line, *flags], check=True)
        if self.name == "web":
            shutil.copytree(self.runtime, folder, dirs_exist_ok=True)
            (folder / "index.html").write_text(LOOSE_PAGE)
        else:
            shutil.copy(self.runtime, folder)
        return self.play("loose", folder)

    def play_archive(self, case: str, project: Path, *flags: str) -> Play:
        """Unpacks what `ship` writes with the system's own tools, and plays its tour."""
        folder = self.scratch / case / "game"
        folder.mkdir(parents=True)
        archive = folder.with_suffix(".tar.gz" if self.name == "linux" else ".zip")
        line = [str(self.rpak), "ship", self.name, str(project), "-q", "-o", str(archive)]
        subprocess.run([*line, *flags, *self.export_flags], check=True)
        unpack = ["tar", "-xf"] if self.name == "linux" else ["unzip", "-q"]
        subprocess.run([*unpack, str(archive)], cwd=folder, check=True)
        archive.unlink()
        if project != GAME:
            shutil.rmtree(project)
        return self.play(case, folder)

    def play_export(self, case: str, project: Path, *flags: str) -> Play:
        """With the game as it is built already, and no profile that cooks."""
        runtime = str(self.runtime)
        return self.play_archive(case, project, "--runtime", runtime, "--profile", "client", *flags)

    def play(self, case: str, game: Path) -> Play:
        results = ROOT / "target/play" / self.name / case
        results.mkdir(parents=True)
        commands: dict[str, list[str | Path]] = {
            "linux": [game / "harbour", "--tour"],
            "windows": ["wine", game / "harbour.exe", "--tour"],
            "web": ["node", ROOT / ".ci/play_page.cjs", self.rpak.resolve(), game],
        }
        # These would lead the game to other assets, or to another screen.
        unwanted = ("BEVY_ASSET_ROOT", "CARGO_MANIFEST_DIR", "RUST_LOG", "WAYLAND_DISPLAY")
        environment = {name: value for name, value in os.environ.items() if name not in unwanted}
        lavapipe = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))
        environment |= {"NO_COLOR": "1", "WGPU_BACKEND": "vulkan", "VK_ICD_FILENAMES": lavapipe}
        log_file, start = results / "log.txt", time.monotonic()
        with log_file.open("w") as output:
            status = subprocess.run(
                commands[self.name], cwd=results, env=environment, stdout=output, stderr=output, timeout=600
            ).returncode
        shutil.rmtree(game)
        print(f"{self.name}, {case}: status {status} after {time.monotonic() - start:.0f} s")
        log = log_file.read_text()
        errors = sorted(set(re.findall(r"\bERROR .*", log)))
        if status != 0 or errors or "tour finished" not in log:
            raise Failure("\n".join([f"the game ended with status {status}; see {log_file}", *errors]))
        return Play(results, log)


def psnr(one: Image.Image, other: Image.Image) -> float:
    error = sum(band**2 for band in ImageStat.Stat(ImageChops.difference(one, other)).rms) / 3
    return 10 * math.log10(255**2 / error) if error else math.inf


def is_same_sound(one: str, other: str) -> bool:
    """Vorbis keeps the number of frames, and may move the level by a step of its last digit."""
    (length, _, level), (other_length, _, other_level) = (it.partition(", level ") for it in (one, other))
    return length == other_length and bool(level) and abs(float(level) - float(other_level)) < 0.015


def compare(play: Play, loose: Play, least_psnr: float) -> None:
    for screen in SCREENS:
        likeness = psnr(play.picture(screen), loose.picture(screen))
        print(f"  {screen}: {'equal' if likeness == math.inf else f'{likeness:.1f} dB'}")
        if likeness < least_psnr:
            raise Failure(f"{play.folder / screen}.png differs from {loose.folder / screen}.png")
    found, expected = play.facts("loaded"), loose.facts("loaded")
    for path in found.keys() & expected.keys():
        if least_psnr < math.inf and is_same_sound(found[path], expected[path]):
            found[path] = expected[path]
    if differences := found.items() ^ expected.items():
        raise Failure(f"{play.folder} and {loose.folder} loaded different things: {sorted(differences)}")


def check_loose(loose: Play) -> None:
    for path, fact in sorted(loose.facts("loaded").items()):
        print(f"  {path}: {fact}")
    if unreported := COOKED_IMAGES.keys() - loose.facts("loaded").keys():
        raise Failure(f"the tour did not report {sorted(unreported)}")
    for screen in SCREENS:
        if loose.picture(screen).getcolors(FEWEST_COLOURS):
            raise Failure(f"{loose.folder / screen}.png is nearly blank")


def check_cooked(platform: Platform, loose: Play) -> None:
    project = platform.project("cooked")
    add_settings(project, COOKING)
    cooked = platform.play_export("cooked", project)
    compare(cooked, loose, CLOSE)
    for path, expected in COOKED_IMAGES.items():
        if (found := cooked.facts("stored").get(path)) != expected:
            raise Failure(f"{path} reached the game as {found}, not as {expected}")


def check_profile(platform: Platform, loose: Play, profile: str) -> None:
    """With one command and no settings, the model's textures get mip maps, and no other image changes."""
    play = platform.play_archive(
        profile, GAME, "--cargo-profile=dev", "--locked", "--deny-warnings", "--test"
    )
    compare(play, loose, CLOSE)
    blocks = "Bc" if profile == "desktop" else "Rgba8"
    for path, stored in play.facts("stored").items():
        if path in MODEL_IMAGES.values():
            is_right = stored.startswith(blocks) and stored.endswith(" 8 levels")
        else:
            is_right = stored == loose.facts("stored")[path]
        if not is_right:
            raise Failure(f"under {profile}, {path} reached the game as {stored}")


def check_test_fails(platform: Platform, name: str, picture: Image.Image | None, code: str) -> None:
    """Has `ship --test` refuse the game once the file `name` is that picture, or is removed."""
    project = platform.project(f"{code}-{Path(name).stem}")
    if picture:
        picture.save(project / "assets" / name)
    else:
        (project / "assets" / name).unlink()
    add_settings(project, LENIENT)
    line: list[str | Path] = [platform.rpak, "ship", platform.name, project, "--runtime", platform.runtime]
    line += ["--profile=client", "-o", project.parent / "out", "--test", "--seconds=1", "--json"]
    said = json.loads(subprocess.run(line, capture_output=True, check=False).stdout)["diagnostics"]
    if not any(it["code"] == code and name in it["message"] for it in said):
        raise Failure(f"the test did not fail with {code} for {name}: {said}")
    print(f"{platform.name}, {name}: failed as it should, with {code}")


def check_comparison_fails(platform: Platform, loose: Play) -> None:
    """The lenient comparison is used, so the strict one fails too."""
    project = platform.project("repainted")
    Image.new("RGB", (128, 128), "blue").save(project / "assets/textures/planks.png")
    try:
        compare(platform.play_export("repainted", project), loose, CLOSE)
    except Failure as failure:
        if "pier.png differs" not in str(failure):
            raise
        print("  failed as it should")
    else:
        raise Failure("the comparison passed with other planks")


def check(platform: Platform) -> None:
    shutil.rmtree(ROOT / "target/play" / platform.name, ignore_errors=True)
    loose = platform.play_loose()
    check_loose(loose)
    plain = platform.play_export("plain", platform.project("plain"))
    compare(plain, loose, math.inf)
    if platform.name == "web":
        whole = platform.play_export("whole", platform.project("whole"), "--whole-pack")
        compare(whole, loose, math.inf)
        if "streamed: true" not in plain.log or "streamed: false" not in whole.log:
            raise Failure("the export is not streamed by default, or is with --whole-pack")
    else:
        compare(platform.play_export("embedded", platform.project("embedded"), "--embed"), loose, math.inf)
    check_cooked(platform, loose)
    check_profile(platform, loose, "web" if platform.name == "web" else "desktop")
    check_test_fails(platform, "sprites/boat.png", None, "asset-failed")
    # The game never asks for this one.
    check_test_fails(platform, "textures/wide.png", Image.new("RGB", (40_000, 1)), "gpu-error")
    if platform.name == "linux":
        check_comparison_fails(platform, loose)


if __name__ == "__main__":
    rpak, name, runtime, *flags = sys.argv[1:]
    with TemporaryDirectory() as scratch:
        try:
            check(Platform(Path(rpak), name, Path(runtime), flags, Path(scratch)))
        except Failure as failure:
            sys.exit(f"error: {failure}")
