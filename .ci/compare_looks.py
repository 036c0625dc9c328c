"""Draw each profile's pack in Bevy, and compare the pictures with those from loose files.

.ci/looks runs this as: compare_looks.py RPAK VIEWER [PROJECT...]
"""

import json
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import look_samples
import numpy as np
from look_samples import Floats
from PIL import Image

RESULTS = Path(__file__).resolve().parent.parent / "target/looks"
# Each profile, and the viewer's flags. `web` has no blocks that a GPU could lack.
RUNS = [
    ("desktop", ""),
    ("desktop", "--no-blocks"),
    ("mobile", ""),
    ("mobile", "--no-blocks"),
    ("web", "--no-blocks"),
]
BACKGROUND = (0, 0, 96)
# A pixel strays if it is this many levels beyond all that the loose picture has around it.
STRAY = 32
# The most that each measure of a picture may be.
LIMITS = {"stray pixels": 8, "shift of a patch": 6, "change of coverage in percent": 25}


@dataclass
class Look:
    """What one run of the viewer left."""

    pictures: Path
    facts: set[str]
    faults: list[str]
    warnings: set[str]


def prepare(rpak: str, project: Path, folder: Path) -> None:
    """Writes the loose files, each profile's pack, and the paths in each pack."""
    shutil.copytree(project / "assets", folder / "assets")
    for profile in dict(RUNS):
        pack = folder / f"{profile}.rpak"
        subprocess.run([rpak, "build", "-q", project, "--profile", profile, "-o", pack], check=True)
        listing = json.loads(subprocess.check_output([rpak, "list", "--json", pack]))
        pack.with_suffix(".txt").write_text("".join(entry["path"] + "\n" for entry in listing))


def look(viewer: Path, assets: Path, paths: list[str], pictures: Path, flag: str = "") -> Look:
    pictures.mkdir()
    environment = {name: value for name, value in os.environ.items() if name != "RUST_LOG"}
    run = subprocess.run(
        [viewer, assets, pictures, *flag.split()],
        input="\n".join(paths),
        env=environment | {"NO_COLOR": "1"},
        capture_output=True,
        text=True,
        timeout=1800,
    )
    (pictures / "log.txt").write_text(run.stderr)
    faults = sorted(set(re.findall(r"\bERROR .*", run.stderr)))
    if run.returncode != 0:
        faults.append(f"the viewer ended with status {run.returncode}; see {pictures}/log.txt")
    return Look(pictures, set(run.stdout.splitlines()), faults, set(re.findall(r"\bWARN .*", run.stderr)))


def pixels(file: Path) -> Floats:
    return np.asarray(Image.open(file).convert("RGB"), np.float64)


def coverage(picture: Floats) -> int:
    return int((np.abs(picture - BACKGROUND).max(2) > 2).sum())


def measure(cooked: Floats, loose: Floats, view: str) -> dict[str, float]:
    """Loose files have no mip maps, so no measure may count what these smooth out."""
    if view == "far":
        return {"change of coverage in percent": 100 * abs(coverage(cooked) / max(coverage(loose), 1) - 1)}
    around = np.stack([np.roll(loose, (y, x), (0, 1)) for y in range(-2, 3) for x in range(-2, 3)])
    beyond = np.maximum(around.min(0) - cooked, cooked - around.max(0))
    patches = (cooked - loose).reshape(32, 16, 32, 16, 3).mean((1, 3))
    return {"stray pixels": (beyond.max(2) > STRAY).sum(), "shift of a patch": np.abs(patches).max()}


def compare(cooked: Look, loose: Look) -> list[str]:
    """Prints the worst of each measure, and gives the faults."""
    faults = cooked.faults + sorted(cooked.warnings - loose.warnings)
    faults += [f"it differs from loose files in {fact!r}" for fact in sorted(loose.facts - cooked.facts)]
    worst: dict[str, float] = {}
    files = sorted(loose.pictures.rglob("*.png"))
    for file in files:
        name = file.relative_to(loose.pictures)
        if not (cooked.pictures / name).exists():
            faults.append(f"{name} is missing")
            continue
        view = file.stem.rpartition(".")[2]
        for kind, value in measure(pixels(cooked.pictures / name), pixels(file), view).items():
            worst[kind] = max(worst.get(kind, 0), value)
            if value > LIMITS[kind]:
                faults.append(f"{name}: {kind} {value:.1f}, which is over {LIMITS[kind]}")
    figures = "".join(f", {kind} {value:.1f}" for kind, value in sorted(worst.items()))
    print(f"{cooked.pictures.parent.name}, {cooked.pictures.name}: {len(files)} pictures{figures}")
    return faults


def check(viewer: Path, folder: Path) -> list[str]:
    """Gives the faults of a prepared folder."""
    paths = {profile: (folder / f"{profile}.txt").read_text().splitlines() for profile, _ in RUNS}
    sources = [path for path in paths["desktop"] if (folder / "assets" / path).is_file()]

    def look_at(run: tuple[str, str]) -> Look:
        profile, flag = run
        return look(viewer, folder / f"{profile}.rpak", paths[profile], folder / (profile + flag), flag)

    loose = look(viewer, folder / "assets", sources, folder / "loose")
    # A blank picture would equal any other blank one.
    blank = [file for file in loose.pictures.rglob("*.near.png") if not coverage(pixels(file))]
    faults = loose.faults + [f"{file} is blank" for file in blank]
    if not loose.facts:
        faults.append("it has no model, image or sound")
    if faults:
        return [f"{folder.name}, loose: {fault}" for fault in faults]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for cooked in pool.map(look_at, RUNS):
            faults += [f"{folder.name}, {cooked.pictures.name}: {it}" for it in compare(cooked, loose)]
    return faults


def main(rpak: str, viewer: str, *folders: str) -> None:
    shutil.rmtree(RESULTS, ignore_errors=True)
    projects = [Path(folder) for folder in folders]
    if not projects:
        projects = [RESULTS / "made/samples"]
        look_samples.make(projects[0])
    faults = []
    for project in projects:
        prepare(rpak, project, RESULTS / project.name)
        faults += check(Path(viewer).resolve(), RESULTS / project.name)
    if faults:
        sys.exit("\n".join(f"error: {fault}" for fault in faults))


if __name__ == "__main__":
    main(*sys.argv[1:])
