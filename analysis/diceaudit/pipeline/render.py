"""Writes the audit's reports from its findings and result tables."""

from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial

import pandas as pd

from diceaudit.pipeline.freshness import no_new_games, saved_by
from diceaudit.pipeline.run_folder import Run
from diceaudit.report.charts import on_two_cores
from diceaudit.report.html import to_html
from diceaudit.report.pdf import to_pdf
from diceaudit.verdict.files import csv_files
from diceaudit.verdict.model import Audit
from diceaudit.verdict.report.page import AuditPage


def render(run: Run, threads: int = 1) -> None:
    folder, saved = run.folder, saved_by(run)
    audit = Audit.model_validate_json((folder / "findings.json").read_bytes())
    frames = {file.stem: pd.read_parquet(file) for file in folder.glob("frames/*.parquet")}
    page = AuditPage(audit, frames)
    build = partial(page.document, [no_new_games(saved)] if saved.stale else [])
    document = on_two_cores(build) if threads > 1 else build()
    with ThreadPoolExecutor(1) as typesetter:
        pdf = typesetter.submit(copy_context().run, to_pdf, document)
        (folder / "audit.html").write_text(to_html(document), encoding="utf-8")
        (folder / "tables").mkdir(exist_ok=True)
        for name, text in csv_files(frames, page):
            (folder / "tables" / name).write_text(text, encoding="utf-8")
    (folder / "audit.pdf").write_bytes(pdf.result())
