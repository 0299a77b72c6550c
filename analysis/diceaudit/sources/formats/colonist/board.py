"""Follows a Colonist replay's partial updates, to give the table before each roll."""

from typing import Any

from diceaudit.sources.formats.production import RESOURCES, Hex, Snapshot, cards_at_risk, no_yields

_TOUCHES = {0: ((0, 0), (0, -1), (1, -1)), 1: ((0, 0), (0, 1), (-1, 1))}
"""A corner's `z` to the hexes round it, as steps from its own `x` and `y`."""
_VISIBLE_POINTS = {"0": 1, "1": 2, "3": 2, "4": 2}
"""Settlements, cities, largest army and longest road. Kind 2, the point cards, is hidden."""


class ColonistBoard:
    def __init__(self, initial: dict[str, Any], seats: dict[Any, int], limit: int) -> None:
        tiles = initial["mapState"]["tileHexStates"]
        self.hexes = [
            Hex(tile["diceNumber"], tile["type"] - 1 if 1 <= tile["type"] <= RESOURCES else None)
            for tile in tiles.values()
        ]
        self._hex_named = {int(name): index for index, name in enumerate(tiles)}
        self._hex_at = {(tile["x"], tile["y"]): index for index, tile in enumerate(tiles.values())}
        self._seats = {str(colour): seat - 1 for colour, seat in seats.items()}
        self._limit = limit
        self._corners: dict[str, dict[str, Any]] = {}
        self._yields = no_yields(len(seats), self.hexes)
        self._robber = -1
        self._bank = {str(kind): 0 for kind in range(1, RESOURCES + 1)}
        self._at_risk, self._points = [0] * len(seats), [0] * len(seats)
        self._awards = [dict.fromkeys(_VISIBLE_POINTS, 0) for _ in seats]
        self._playing = [True] * len(seats)
        self.update(initial)

    def snapshot(self) -> Snapshot:
        bank = list(self._bank.values())[:RESOURCES]
        return Snapshot(
            self._yields, self._robber, bank, self._at_risk[:], self._points[:], self._playing
        )

    def update(self, change: dict[str, Any]) -> None:
        if "mapState" in change:
            for name, corner in change["mapState"].get("tileCornerStates", {}).items():
                known = self._corners.setdefault(name, {})
                self._count(known, -1)
                known.update(corner)
                self._count(known, +1)
        if "locationTileIndex" in change.get("mechanicRobberState", ()):
            place = change["mechanicRobberState"]["locationTileIndex"]
            self._robber = self._hex_named.get(place, -1)
        if "bankState" in change:
            self._bank.update(change["bankState"].get("resourceCards", ()))
        if "playerStates" in change:
            for colour, player in change["playerStates"].items():
                self._update_player(self._seats[colour], player)

    def _update_player(self, seat: int, player: dict[str, Any]) -> None:
        if "cards" in player.get("resourceCards", ()):
            self._at_risk[seat] = cards_at_risk(len(player["resourceCards"]["cards"]), self._limit)
        if "victoryPointsState" in player:
            awards = self._awards[seat]
            awards.update(player["victoryPointsState"])
            self._points[seat] = sum(
                int(awards[kind] or 0) * worth for kind, worth in _VISIBLE_POINTS.items()
            )

    def _count(self, corner: dict[str, Any], sign: int) -> None:
        if corner.get("buildingType") not in (1, 2):
            return
        self._yields = self._yields.copy()  # Earlier snapshots keep theirs.
        seat = self._seats[str(corner["owner"])]
        for right, down in _TOUCHES[corner["z"]]:
            index = self._hex_at.get((corner["x"] + right, corner["y"] + down))
            if index is not None:
                self._yields[seat, index] += sign * corner["buildingType"]
