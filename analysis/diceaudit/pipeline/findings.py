"""Writes `findings.json` from the store."""

from pathlib import Path

from diceaudit.config import Settings
from diceaudit.finding import to_json
from diceaudit.findings.audit.build import build_audit
from diceaudit.store.connection import open_store


def write_findings(store_path: Path, settings: Settings, out_json: Path) -> None:
    with open_store(store_path) as connection:
        out_json.write_text(to_json(build_audit(connection, settings)), encoding="utf-8")
