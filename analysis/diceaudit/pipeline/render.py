"""Writes the audit's reports from its findings."""

from collections.abc import Sequence
from pathlib import Path

from diceaudit.findings.audit.model import Audit
from diceaudit.render.audit.report import audit_document
from diceaudit.report.html import to_html
from diceaudit.report.pdf import to_pdf
from diceaudit.report.spreadsheet import to_csv_files


def write_reports(
    findings_json: Path, html: Path, pdf: Path, tables: Path, notices: Sequence[str] = ()
) -> None:
    """One step for all three, since drawing the figures takes most of the time."""
    document = audit_document(Audit.model_validate_json(findings_json.read_bytes()), notices)
    html.write_text(to_html(document), encoding="utf-8")
    pdf.write_bytes(to_pdf(document))
    tables.mkdir(parents=True, exist_ok=True)
    for name, text in to_csv_files(document).items():
        (tables / name).write_text(text, encoding="utf-8")
