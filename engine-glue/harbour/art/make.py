"""Write the game's images, level, font, sounds and maps. The other assets are written by hand.

pip install bpy fonttools pillow
python engine-glue/harbour/art/make.py
"""

from pathlib import Path

import font
import images
import level
import maps
import sounds

ASSETS = Path(__file__).resolve().parent.parent / "assets"

for folder in ("audio/bells", "fonts", "maps", "models", "sprites", "textures", "tiles"):
    (ASSETS / folder).mkdir(parents=True, exist_ok=True)
images.write(ASSETS)
level.write(ASSETS)
font.write(ASSETS)
sounds.write(ASSETS)
maps.write(ASSETS)
