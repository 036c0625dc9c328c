"""A TrueType font of capital letters, three squares wide and five high."""

from pathlib import Path
from string import ascii_uppercase
from typing import Any

from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

SQUARE = 128
# From A to Z. Each octal digit is a row of three squares, and the first is the top row.
LETTERS = """25755 65656 34443 65556 74647 74644 34553 55755 72227 11152 55655 44447 57755
65555 25552 65644 25573 65655 34216 72222 55557 55552 55775 55255 55222 71247""".split()


def glyph(rows: str) -> Any:
    pen = TTGlyphPen(None)
    for row, digit in enumerate(reversed(rows)):
        for column in range(3):
            if int(digit) & (4 >> column):
                pen.moveTo((column * SQUARE, row * SQUARE))
                for right, up in ((0, 1), (1, 1), (1, 0)):
                    pen.lineTo(((column + right) * SQUARE, (row + up) * SQUARE))
                pen.closePath()
    return pen.glyph()


def write(assets: Path) -> None:
    shapes = {".notdef": "77777", "space": ""} | dict(zip(ascii_uppercase, LETTERS, strict=True))
    font = FontBuilder(8 * SQUARE)
    font.setupGlyphOrder(list(shapes))
    font.setupCharacterMap({ord(" "): "space"} | {ord(letter): letter for letter in ascii_uppercase})
    font.setupGlyf({name: glyph(rows) for name, rows in shapes.items()})
    font.setupHorizontalMetrics({name: (4 * SQUARE, 0) for name in shapes})
    font.setupHorizontalHeader(ascent=6 * SQUARE, descent=-2 * SQUARE)
    font.setupNameTable({"familyName": "Harbour", "styleName": "Regular"})
    font.setupOS2()
    font.setupPost()
    font.save(assets / "fonts/harbour.ttf")
