"""Words that people write beside a roll. Pastes use them too, so this loads no library."""

CHOSEN = r"alch[eiy]m(?:iste?|y|ie)|alquimista|alch|chosen|scripted"
"""The words that mark a result which was not random."""

_MISSING = frozenset({"", "-", "–", "—", "?", "n/a", "na", "#n/a", "nan", "null", "none", "\\n"})


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING
