import numpy as np

from diceaudit.config import Settings
from diceaudit.report.document import Details, Document, Section, Table, walk
from diceaudit.report.layout import lay_out
from diceaudit.rolls.games import Game, to_table
from diceaudit.verdict.memory import results_of
from diceaudit.verdict.report.page import AuditPage
from diceaudit.verdict.report.summary import cohort_verdict


def test_the_contents_leave_out_what_a_fold_hides():
    fold = Details("Folded", [Section("Hidden", [])])
    document = Document("Title", [Section("Top", [fold, Section("Shown", [])])])
    [top] = lay_out(document, for_pdf=False)["contents"]
    assert [child["title"] for child in top["children"]] == ["Shown"]


def test_a_die_that_is_off_all_over_has_its_furthest_faces_named():
    counts = np.array([100] * 9 + [160] * 9 + [168, 92])
    totals = np.random.default_rng(0).permutation(np.repeat(np.arange(1, 21), counts))
    games = to_table([Game(game_id="die", format="test", totals=totals)])
    audit, frames = results_of(games, "independent:dice=d20", Settings())
    [cohort] = audit.cohorts
    # As when the faces raise the alarm together, and none does alone.
    diagnosis = cohort.diagnosis.model_copy(update={"effect": None})
    [facts] = cohort_verdict(cohort.model_copy(update={"diagnosis": diagnosis})).blocks
    furthest = dict(facts.items)["Furthest out"]
    assert "19 came 168 times against 130 expected" in furthest
    assert "20 came 92 times against 130 expected" in furthest

    tables = [
        block
        for block in walk(AuditPage(audit, frames).document().blocks)
        if isinstance(block, Table)
    ]
    [checked] = [table for table in tables if table.title == "What was checked"]
    assert checked.rows[0][0] == "Does each face come as often as it should?"
