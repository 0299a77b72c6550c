"""Finds the games that a longer series only repeats, end to end."""

from collections import defaultdict
from collections.abc import Iterable


class Tiles:
    """Games' totals, found by their first `opening` rolls. Shorter games are not looked for."""

    def __init__(self, games: Iterable[bytes], opening: int) -> None:
        self._opening = opening
        self._by_opening: defaultdict[bytes, list[bytes]] = defaultdict(list)
        for game in sorted(set(games), key=len, reverse=True):
            if len(game) >= opening:
                self._by_opening[game[:opening]].append(game)

    def of(self, series: bytes) -> list[bytes]:
        """The games that `series` begins with, in turn; none unless there are several.

        No opening counts twice, or stuck dice would seem to repeat their own games.
        """
        found: dict[bytes, bytes] = {}
        at = 0
        while (opening := series[at : at + self._opening]) not in found:
            games = self._by_opening.get(opening, ())
            game = next(
                (g for g in games if len(g) < len(series) and series.startswith(g, at)), b""
            )
            if not game:
                break
            found[opening] = game
            at += len(game)
        return list(found.values()) if len(found) > 1 else []
