"""Finds fonts for a text, since Typst draws a box, with no warning, where it has no glyph."""

from pathlib import Path

import matplotlib
from matplotlib.font_manager import findSystemFonts
from matplotlib.ft2font import FT2Font

_BUNDLED = [
    Path(matplotlib.get_data_path(), "fonts", "ttf", name)
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf")
]


def fonts_for(text: str) -> tuple[list[Path], set[str]]:
    """The font files to typeset with, and the characters that none of them has.

    The machine's fonts are used only where needed, so most PDFs are the same on any machine.
    """
    fonts = list(_BUNDLED)
    missing = {character for character in set(text) if not character.isascii()}
    missing -= _covered(fonts[0], missing)
    for font in _system_fonts() if missing else ():
        if found := _covered(font, missing):
            fonts.append(font)
            missing -= found
        if not missing:
            break
    return fonts, missing


def _system_fonts() -> list[Path]:
    """Regular weights first. A "last resort" font claims every character, and draws boxes."""
    paths = [Path(path) for path in findSystemFonts() if "lastresort" not in path.lower()]
    return sorted(paths, key=lambda path: ("regular" not in path.name.lower(), path))


def _covered(font: Path, characters: set[str]) -> set[str]:
    try:
        face = FT2Font(str(font))
    except (OSError, RuntimeError):
        return set()
    return {character for character in characters if face.get_char_index(ord(character))}
