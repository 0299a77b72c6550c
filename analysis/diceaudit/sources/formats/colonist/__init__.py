"""Colonist's two records: the replay, and the game log saved from the page."""

from diceaudit.sources.formats.colonist.html_log import READER as LOG_READER
from diceaudit.sources.formats.colonist.replay import READER as REPLAY_READER

__all__ = ["LOG_READER", "REPLAY_READER"]
