"""The table before a roll, from a Catanova state."""

from typing import Any

from diceaudit.sources.formats.production import Hex, Snapshot, cards_at_risk, no_yields

_TERRAINS = ("wood", "brick", "sheep", "wheat", "ore", "gold")
_DISCARD_LIMIT = 7
_AWARD_POINTS = 2


def hand_sizes(state: dict[str, Any]) -> list[int]:
    return [sum(player["hand"].values()) for player in state["players"]]


class CatanovaBoard:
    def __init__(self, board: dict[str, Any], seats: dict[Any, int]) -> None:
        self.hexes: list[Hex] = []
        self._touching: dict[str, list[int]] = {}
        for index, tile in enumerate(board["hexes"]):
            terrain = tile["terrain"]
            resource = _TERRAINS.index(terrain) if terrain in _TERRAINS else None
            self.hexes.append(Hex(tile.get("number") or 0, resource))
            for vertex in tile["vertices"]:
                self._touching.setdefault(str(vertex), []).append(index)
        self._seats = seats
        self._buildings: dict[str, Any] = {}
        self._yields = no_yields(len(seats), self.hexes)
        self._building_points = [0] * len(seats)

    def snapshot(self, state: dict[str, Any]) -> Snapshot:
        if state["buildings"] != self._buildings:
            self._rebuild(state["buildings"])
        awards = [state.get("longestRoad"), state.get("largestArmy")]
        robber = state.get("robber")
        return Snapshot(
            self._yields,
            -1 if robber is None else int(robber),
            [int(state["bank"][resource]) for resource in _TERRAINS[:-1]],
            [cards_at_risk(hand, _DISCARD_LIMIT) for hand in hand_sizes(state)],
            [
                points + _AWARD_POINTS * awards.count(player)
                for player, points in zip(self._seats, self._building_points, strict=True)
            ],
            [not player.get("resigned") for player in state["players"]],
        )

    def _rebuild(self, buildings: dict[str, Any]) -> None:
        self._buildings = buildings
        self._yields = no_yields(len(self._seats), self.hexes)
        self._building_points = [0] * len(self._seats)
        for vertex, building in buildings.items():
            seat, size = self._seats[building["player"]] - 1, 1 + (building["kind"] == "city")
            self._building_points[seat] += size
            for index in self._touching[vertex]:
                self._yields[seat, index] += size
