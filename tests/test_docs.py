"""The manual against the product: its links, its rule graph and its result tables."""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from diceaudit.analyses.registry import ANALYSES
from diceaudit.verdict.tables import COHORT_TABLES, RECORD_TABLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
ANALYSIS_TABLES = [table for analysis in ANALYSES for table in analysis.tables]
TABLES = {table.name: table for table in (*COHORT_TABLES, *ANALYSIS_TABLES, *RECORD_TABLES)}
MAIN_TABLES = [
    "goodness_of_fit",
    "histogram_error",
    "sevens_per_seat",
    "droughts_across_reshuffles",
]
RULES_OUTSIDE_THE_AUDIT = {"study", "table"}


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def section(heading):
    page = prose(ROOT / "docs/reference/report.md")
    return page.partition(f"# {heading}\n")[2].partition("\n#")[0]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_relative_link_resolves(page):
    links = re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))
    assert [link for link in links if not resolves(link, page)] == []


def test_the_rule_graph_has_exactly_the_rules_of_the_audit():
    files = [ROOT / "Snakefile", *(ROOT / "workflow/rules").glob("*.smk")]
    workflow = "\n".join(file.read_text("utf-8") for file in files)
    rules = re.findall(r"(?m)^(?:rule|checkpoint|use rule \w+ as) (\w+)", workflow)
    graph = (ROOT / "README.md").read_text("utf-8").partition("```mermaid")[2].partition("```")[0]
    edges = {edge for line in graph.splitlines() for edge in pairwise(line.strip().split(" --> "))}
    assert {node for edge in edges for node in edge} == set(rules) - RULES_OUTSIDE_THE_AUDIT


def test_every_result_table_is_documented():
    assert sorted(re.findall(r"(?m)^\| `(\w+)`", section("Result tables"))) == sorted(TABLES)


@pytest.mark.parametrize("name", MAIN_TABLES)
def test_every_column_of_a_main_table_is_documented(name):
    shared, _, rows = section("The four main tables").partition("|")
    row = rows.partition(f"| `{name}` |")[2].partition("\n")[0]
    assert [column for column in TABLES[name].columns if f"`{column}`" not in shared + row] == []
