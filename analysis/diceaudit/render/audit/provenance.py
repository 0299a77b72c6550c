"""What it takes to make this report again: inputs, settings, seeds and versions."""

import json
from collections import defaultdict

from diceaudit import wording
from diceaudit.findings.audit.model import Audit
from diceaudit.render.audit.process import kept_note
from diceaudit.report.characters import shortened
from diceaudit.report.document import Block, Code, Column, Definitions, Details, Inline, Table, Text
from diceaudit.store.ledger import Listing, SourceEntry

_FEW_FILES = 8
_LONGEST_SETTING = 2000


def provenance_blocks(audit: Audit) -> list[Block]:
    sources = audit.records.ledger.sources
    blocks: list[Block] = []
    if sources.count:
        blocks += [_files(sources), *_understood(sources)]
    versions = ", ".join(" ".join(each) for each in audit.provenance.versions.items())
    facts: list[tuple[str, Text]] = [
        ("Settings", _settings(audit)),
        ("Seed", _seed(audit)),
        ("Versions", versions),
        ("The data", "findings.json has every finding, and tables/ has each table in full as CSV."),
    ]
    return [*blocks, Definitions(facts)]


def _files(sources: Listing[SourceEntry]) -> Block:
    table = Table(
        wording.count(sources.count, "input file"),
        [
            "File",
            "Format",
            Column("Games", wording.number),
            Column("Bytes", wording.number),
            "SHA-256",
        ],
        [[e.label, e.format, e.games, e.bytes, Code(e.sha256)] for e in sources.items],
        kept_note(sources),
        name="inputs",
        pdf_limit=_FEW_FILES,
    )
    return (
        table
        if sources.count <= _FEW_FILES
        else Details("The input files, with their hashes", [table])
    )


def _understood(sources: Listing[SourceEntry]) -> list[Table]:
    files = defaultdict(list)
    for source in sources.items:
        if source.notes:
            files[" ".join(source.notes)].append(source.label)
    rows = [
        [labels[0] + (f" and {len(labels) - 1} more" if len(labels) > 1 else ""), notes]
        for notes, labels in files.items()
    ]
    title = "How the files were understood"
    return [Table(title, ["File", "Reading"], rows, limit=50, pdf_limit=15)] if rows else []


def _settings(audit: Audit) -> list[Inline]:
    parts: list[Inline] = []
    for key, value in audit.provenance.settings.items():
        if value not in (None, [], {}):
            written = shortened(json.dumps(value, ensure_ascii=False), _LONGEST_SETTING)
            parts += ["; ", Code(f"{key}: {written}")]
    return parts[1:]


def _seed(audit: Audit) -> str:
    sizes = sorted({each.experience.reference.games for each in audit.cohorts if each.experience})
    if not sizes:
        return f"{audit.provenance.seed}. The checks do not use it."
    games = " to ".join(dict.fromkeys(wording.number(size) for size in (sizes[0], sizes[-1])))
    return (
        f"{audit.provenance.seed}, for the {games} simulated games behind the expected "
        "histogram errors, droughts and lopsided games; their standard errors are in "
        "findings.json. The checks do not use it."
    )
