"""Text from records, made safe to show and to name things after."""

import re
import unicodedata

# Controls, direction overrides, surrogates and non-characters. Joiners stay: scripts need them.
_HIDDEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def escape(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def visible(text: str) -> str:
    """Spells out characters that would hide, reorder or break the text around them."""
    return _HIDDEN.sub(lambda found: escape(found[0]), text)


def shortened(text: str, most: int) -> str:
    """One line of at most `most` characters. Both ends stay, as ids often differ only at one."""
    text = " ".join(visible(text).split())
    tail = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[-tail:]}"


def unique_slug(text: str, taken: set[str]) -> str:
    """A name fit for an anchor or a file, which is then added to `taken`."""
    letters = unicodedata.normalize("NFKD", text.lower())
    stem = "-".join(re.findall("[a-z0-9]+", letters))[:100] or "part"
    slug, copy = stem, 1
    while slug in taken:
        copy += 1
        slug = f"{stem}-{copy}"
    taken.add(slug)
    return slug
