"""Two bells as WAV files, and a tune as Ogg Vorbis."""

import math
import struct
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

# Importing bpy makes Blender's audio module available.
import bpy  # noqa: F401

RATE = 22050


def write_notes(file: Path, pitches: list[int], seconds: float) -> None:
    with wave.open(str(file), "wb") as sound:
        sound.setparams((1, 2, RATE, 0, "NONE", ""))
        for pitch in pitches:
            for time in (sample / RATE for sample in range(int(RATE * seconds))):
                level = math.exp(-5 * time / seconds) * math.sin(math.tau * pitch * time)
                sound.writeframes(struct.pack("<h", int(20000 * level)))


def write(assets: Path) -> None:
    import aud

    write_notes(assets / "audio/bells/high.wav", [880], 0.3)
    write_notes(assets / "audio/bells/low.wav", [440], 0.4)
    with TemporaryDirectory() as folder:
        tune = Path(folder) / "theme.wav"
        write_notes(tune, [220, 262, 330, 294, 262, 196, 220, 165], 0.5)
        aud.Sound(str(tune)).write(
            str(assets / "audio/theme.ogg"),
            rate=RATE,
            channels=aud.CHANNELS_MONO,
            format=aud.FORMAT_FLOAT32,
            container=aud.CONTAINER_OGG,
            codec=aud.CODEC_VORBIS,
            bitrate=32000,
        )
