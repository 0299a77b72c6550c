"""A work folder that is kept open between tickets, and opened again when it has changed."""

from contextlib import ExitStack
from pathlib import Path

from diceaudit.tickets.service import TicketService, open_service
from diceaudit.workspace import Workspace


class OpenFolder:
    """There must be only one to a process.

    DuckDB finds an open database by its path, so while any connection to a replaced store is
    left, every new one gets the old games too.
    """

    def __init__(self, workdir: Path, config: Path | None) -> None:
        self._workdir, self._config = workdir, config
        self._stack = ExitStack()
        self._service: TicketService | None = None
        self._named: list[Path] = []
        """The template and the rules that the settings last named."""
        self._seen: object = None

    def service(self) -> TicketService:
        # Looked at before opening, so a change made meanwhile is found by the next call.
        while (now := self._state()) != self._seen or self._service is None:
            self.close()
            self._service = self._stack.enter_context(open_service(self._workdir, self._config))
            settings, self._seen = self._service.settings, now
            files = [settings.reply_template, *(rule.file for rule in settings.rules.values())]
            self._named = [self._workdir / file for file in files if file]
        return self._service

    def close(self) -> None:
        self._service = None
        self._stack.close()

    def _state(self) -> object:
        workspace = Workspace.holding_games(self._workdir)
        config = self._config or self._workdir / "config.yaml"
        return [
            _version(file) for file in (workspace.store, workspace.findings, config, *self._named)
        ]


def _version(file: Path) -> object:
    try:
        found = file.stat()
    except OSError:
        return file
    return file, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns
