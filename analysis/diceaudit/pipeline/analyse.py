"""The jobs that read the store: one analysis on its own, then the findings of the whole audit."""

import json
from pathlib import Path

from diceaudit.analyses.common.analysis import Analysis
from diceaudit.analyses.registry import ANALYSES
from diceaudit.finding import to_json
from diceaudit.pipeline.freshness import store_fingerprint
from diceaudit.pipeline.remembering import with_withdrawn_alarms
from diceaudit.pipeline.run_folder import WARNINGS, Run
from diceaudit.report.spreadsheet import frame_to_csv
from diceaudit.store.connection import confine, open_store, sparing_memory
from diceaudit.store.durable import move_into_place
from diceaudit.store.ledger import read_ledger
from diceaudit.verdict.audit import run_analysis, run_audit
from diceaudit.verdict.messages import record_warnings


def analyse(run: Run, output: str, csv: str, *targets: str) -> None:
    """Writes the findings of the analysis that `output` is named after, and its table as `csv`.

    If it is among the `targets`, the table goes among the reports too.
    """
    name = Path(output).stem
    inputs, analysis = run.inputs(), _named(name)
    key = store_fingerprint(inputs)
    with open_store(inputs.workspace.store) as store:
        found, tables = run_analysis(store, inputs.settings, analysis)
        if name in targets:  # No report will say what the table leaves out.
            (run.folder / WARNINGS).write_text(
                "\n".join(record_warnings(read_ledger(store))), encoding="utf-8"
            )
    cohorts = {label: finding.model_dump(mode="json") for label, finding in found.items()}
    table = frame_to_csv(tables[name])
    files = {
        Path(csv): table,
        Path(output): json.dumps({"key": key, "cohorts": cohorts}),
    }
    if name in targets:
        files[inputs.workspace.reports / f"tables/{name}.csv"] = table
    for file, text in files.items():
        # Through the run's folder, so that a job which outlives its run can replace nothing.
        draft = run.folder / file.name
        draft.write_text(text, encoding="utf-8")
        move_into_place(draft, file)


def write_findings(run: Run, threads: int, *analysed: str) -> None:
    """Runs whatever analyses have no file among `analysed`, and weighs the evidence."""
    inputs, done = run.inputs(), {}
    for file in map(Path, analysed):
        kept, model = json.loads(file.read_bytes()), _named(file.stem).findings
        # Snakemake went by the file's time, which a restored copy or a changed clock can falsify.
        if model and kept["key"] == store_fingerprint(inputs):
            done[file.stem] = {
                label: model.model_validate(one) for label, one in kept["cohorts"].items()
            }
    with open_store(inputs.workspace.store) as store, sparing_memory(store):
        confine(store, run.folder / "spill", threads)
        audit, tables = run_audit(store, inputs.settings, done)
        audit = with_withdrawn_alarms(run, store, audit)
    (run.folder / "frames").mkdir(exist_ok=True)
    for name, frame in tables.items():
        frame.to_parquet(run.folder / f"frames/{name}.parquet")
    (run.folder / "findings.json").write_text(to_json(audit), encoding="utf-8")


def _named(name: str) -> Analysis:
    return next(analysis for analysis in ANALYSES if analysis.name == name)
