"""Headers as they are compared, and the names that `--column` takes."""

import re
import shlex
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

from diceaudit.errors import InputError, did_you_mean
from diceaudit.rolls.schema import GROUP_PREFIX, SEEDS
from diceaudit.sources.discover import printable

AT_BREAKS = "breaks"

_OPTION_NAMES = (
    *("game_id", "roll_index", "seat", "die1", "die2", "total", "rule", "player_id", "rolled_at"),
    *("completed", "players", "count", "counts", "rolls", "payoffs", "event", "order", "turn"),
    *("natural", "modifier", "advantage", "chosen", "event_die", *SEEDS, "nonce"),
)
_RARER_NAMES = (
    *("clock", "dice", "seat_name", "player_name", "ordered", "starts_midway", "takes_turns"),
    *("seatless", "hand_kept", "sorted_dice"),
)
"""Offered only where two columns share a header."""
_SCOPES = (
    *("server", "srv", "shard", "realm", "cluster", "instance", "host", "hostname", "node"),
    *("datacenter", "dc", "env", "environment", "tenant", "world", "site", "venue", "season"),
    *("tournament", "league", "club", "guild", "region", "zone", "pod"),
)


@lru_cache(maxsize=4096)
def words_of(header: str) -> str:
    """Lower-case words, without accents, punctuation or a closing remark in brackets."""
    text = unicodedata.normalize("NFKD", header[:200])
    text = re.sub(r"(?<=\w)\s*[(\[](?!\d[)\]])[^()\[\]%]*[)\]]\s*$", "", text)
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold().replace("#", " no ")
    return " ".join(re.findall(r"[^\W_]+|%", re.sub("[\u0300-\u036f]", "", text)))


def key_of(header: str) -> str:
    return words_of(header).replace(" ", "")


def scope_among(headers: Iterable[str]) -> str:
    """The header, if any, likeliest to name a server or the like that numbers its own games."""
    keys = {re.sub("^(group)?(game)?|(id|name|no|code)$", "", key_of(h)): h for h in headers}
    return next((keys[key] for key in _SCOPES if key in keys), "")


def column_option(name: str, header: str = "") -> str:
    """Ready for a shell."""
    return "--column " + shlex.quote(f"{name}={printable(header)}")


def checked_columns(columns: Mapping[str, str]) -> dict[str, str]:
    """The user's mapping of column to header, under the roll table's own names."""
    checked = {}
    for typed, header in columns.items():
        name = "rule" if typed.lower() == "dice_mode" else typed.lower()
        if re.fullmatch(rf"{GROUP_PREFIX}.+", typed):
            name = typed
        elif name not in _OPTION_NAMES + _RARER_NAMES and not re.fullmatch(
            r"die([1-9]|1[0-9]|20)", name
        ):
            raise InputError(
                f"There is no column {typed!r} to set.{did_you_mean(name, _OPTION_NAMES)} Write "
                f"NAME=HEADER, where NAME is one of {', '.join(_OPTION_NAMES)} or {GROUP_PREFIX}*."
            )
        checked[name] = header.strip()
    return checked
