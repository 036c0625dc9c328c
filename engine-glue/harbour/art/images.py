"""The textures, sprites and tile sheets."""

import math
import random
from collections.abc import Callable
from pathlib import Path

from PIL import Image, ImageDraw

Colour = tuple[float, float, float]
Field = Callable[[float, float], float]
TILE = 16


def paint(file: Path, width: int, height: int, colour: Callable[[int, int], Colour]) -> None:
    parts = (part for y in range(height) for x in range(width) for part in colour(x, y))
    pixels = bytes(round(255 * min(max(part, 0), 1)) for part in parts)
    Image.frombytes("RGB", (width, height), pixels).save(file, optimize=True)


def normals(height: Field) -> Callable[[int, int], Colour]:
    def colour(x: int, y: int) -> Colour:
        across = height(x - 0.5, y) - height(x + 0.5, y)
        up = height(x, y + 0.5) - height(x, y - 0.5)
        length = 2 * math.hypot(across, up, 1)
        return (0.5 + across / length, 0.5 + up / length, 0.5 + 1 / length)

    return colour


def planks(x: int, y: int) -> Colour:
    grain = 0.04 * math.sin(y / 3 + x // 16 * 2) + 0.05 * (x // 16 % 2)
    return (0.3, 0.2, 0.14) if x % 16 == 0 else (0.6 + grain, 0.44 + grain, 0.28 + grain)


def weathered(colour: Callable[[int, int], Colour]) -> Callable[[int, int], Colour]:
    """At twice the size and with a fine grain, as a photograph has."""
    noise = random.Random(1)

    def finer(x: int, y: int) -> Colour:
        red, green, blue = colour(x // 2, y // 2)
        grain = noise.uniform(-0.02, 0.02)
        return (red + grain + noise.uniform(-0.005, 0.005), green + grain, blue + grain / 2)

    return finer


def plank_height(x: float, _y: float) -> float:
    return 2.5 * math.sqrt(abs(math.sin(math.pi * x / 16)))


def ripple_height(x: float, y: float) -> float:
    turn = math.tau / 64
    return 1.2 * math.sin(turn * (2 * x + y)) + 0.7 * math.sin(turn * (x - 3 * y))


def foam(x: int, y: int) -> Colour:
    level = 0.55 + 0.25 * math.sin(x * 0.9) * math.sin(y * 0.7)
    return (level, level, level)


def sky(column: int, row: int) -> Colour:
    """A cube map's faces from top to bottom: +X, -X, +Y, -Y, +Z and -Z."""
    u, v = (column + 0.5) / 32 - 1, (row % 64 + 0.5) / 32 - 1
    ray = [(1, -v, -u), (-1, -v, u), (u, 1, v), (u, -1, -v), (u, -v, 1), (-u, -v, -1)][row // 64]
    x, y, z = (part / math.hypot(*ray) for part in ray)
    haze = (1 - abs(y)) ** 6
    cloud = max(0, math.sin(9 * x + 4 * z) * math.sin(24 * y) - 0.3)
    return (0.25 + 0.65 * haze + 0.7 * cloud, 0.5 + 0.25 * haze + 0.5 * cloud, 0.9 - 0.25 * haze + cloud / 4)


def ground(x: int, y: int) -> Colour:
    """Tiles of deep water, shallows, sand and grass."""
    red, green, blue = [(0.1, 0.3, 0.55), (0.2, 0.5, 0.65), (0.85, 0.75, 0.5), (0.3, 0.6, 0.3)][x // TILE]
    fleck = 0.08 * (y % 8 == 3 and (x + y) % TILE < 5)
    return (red + fleck, green + fleck, blue + fleck)


def write_boats(file: Path) -> None:
    sheet = Image.new("RGBA", (128, 32))
    draw = ImageDraw.Draw(sheet)
    for frame, lean in enumerate((-3, 0, 3, 0)):
        x = frame * 32
        draw.polygon([(x + 15 + lean, 3), (x + 24 + frame, 20), (x + 15, 20)], fill="ivory")
        draw.polygon([(x + 13 + lean, 7), (x + 13, 20), (x + 6, 20)], fill="gold")
        draw.polygon([(x + 3, 22), (x + 28, 22), (x + 23, 28), (x + 8, 28)], fill="firebrick")
    sheet.save(file, optimize=True)


def write_buildings(file: Path) -> None:
    """Tiles of a house and a tree."""
    sheet = Image.new("RGBA", (2 * TILE, TILE))
    draw = ImageDraw.Draw(sheet)
    draw.rectangle((3, 8, 12, 14), fill="ivory")
    draw.polygon([(1, 7), (7, 1), (8, 1), (14, 7)], fill="firebrick")
    draw.rectangle((23, 10, 24, 14), fill="saddlebrown")
    draw.ellipse((19, 1, 28, 11), fill="darkgreen")
    sheet.save(file, optimize=True)


def write(assets: Path) -> None:
    paint(assets / "textures/planks.png", 128, 128, weathered(planks))
    paint(assets / "textures/planks_normal.png", 128, 128, weathered(normals(plank_height)))
    paint(assets / "textures/ripples_normal.png", 64, 64, normals(ripple_height))
    paint(assets / "textures/foam.png", 32, 32, foam)
    paint(assets / "textures/sky.png", 64, 6 * 64, sky)
    paint(assets / "tiles/ground.png", 4 * TILE, TILE, ground)
    write_boats(assets / "sprites/boat.png")
    write_buildings(assets / "tiles/buildings.png")
