"""Writes the audit's reports from its findings and result tables."""

import pandas as pd

from diceaudit.pipeline.freshness import no_new_games, saved_by
from diceaudit.pipeline.run_folder import Run
from diceaudit.report.html import to_html
from diceaudit.report.pdf import to_pdf
from diceaudit.verdict.files import csv_files
from diceaudit.verdict.model import Audit
from diceaudit.verdict.report.page import AuditPage


def render(run: Run) -> None:
    folder, saved = run.folder, saved_by(run)
    audit = Audit.model_validate_json((folder / "findings.json").read_bytes())
    frames = {file.stem: pd.read_parquet(file) for file in folder.glob("frames/*.parquet")}
    page = AuditPage(audit, frames)
    document = page.document([no_new_games(saved)] if saved.stale else [])
    (folder / "audit.html").write_text(to_html(document), encoding="utf-8")
    (folder / "audit.pdf").write_bytes(to_pdf(document))
    (folder / "tables").mkdir(exist_ok=True)
    for name, text in csv_files(frames, page):
        (folder / "tables" / name).write_text(text, encoding="utf-8")
