"""Readers for the records that particular games write."""

from diceaudit.sources.contract import Reader
from diceaudit.sources.formats import catanatron, catanlog, catanova, colonist, soclog

READERS: tuple[Reader, ...] = (
    catanova.READER,
    colonist.REPLAY_READER,
    catanatron.READER,
    soclog.READER,
    catanlog.READER,
    colonist.LOG_READER,
)
