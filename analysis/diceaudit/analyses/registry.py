"""Loads the analyses of the catalogue. One that is incomplete, or clashes, fails here."""

from collections import Counter
from collections.abc import Iterable
from importlib import import_module

from diceaudit import wording
from diceaudit.analyses.catalogue import ANALYSIS_MODULES
from diceaudit.analyses.common.analysis import Analysis
from diceaudit.analyses.common.family import check_budget
from diceaudit.store.proofs import PROOF_TABLES


def load_analyses(modules: Iterable[str]) -> tuple[Analysis, ...]:
    analyses = []
    for module in modules:
        analysis = getattr(import_module(module), "ANALYSIS", None)
        if not isinstance(analysis, Analysis):
            raise TypeError(f"{module} is in the catalogue, so it must define ANALYSIS.")
        analyses.append(analysis)
    claimed = Counter(name for analysis in analyses for name in analysis.claimed_names)
    if twice := [name for name, times in claimed.items() if times > 1]:
        raise TypeError(f"Two analyses have {wording.listing(twice)}. Rename one.")
    check_budget([family for analysis in analyses for family in analysis.families])
    return tuple(analyses)


ANALYSES = load_analyses(f"diceaudit.analyses.{name}" for name in ANALYSIS_MODULES)
FAMILIES = tuple(family for analysis in ANALYSES for family in analysis.families)
SUMMARIES = tuple(dict.fromkeys(each for analysis in ANALYSES for each in analysis.summaries))
ROW_TABLES = {name: rows for analysis in ANALYSES for name, rows in analysis.row_tables.items()}
ROW_TABLES |= PROOF_TABLES
