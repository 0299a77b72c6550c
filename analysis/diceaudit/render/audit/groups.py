"""The third promise, in part: whether it matters who rolls."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.findings.audit.model_evidence import Interval
from diceaudit.findings.audit.model_fairness import Groups, Roller
from diceaudit.render.audit import shared
from diceaudit.report import plots
from diceaudit.report.charts import draw
from diceaudit.report.document import (
    Block,
    Chart,
    Column,
    Definitions,
    Figure,
    Paragraph,
    Section,
    Table,
)
from diceaudit.rolls.facts import WORTH_TESTING

MOST_DRAWN, MOST_LISTED = 16, 40
_VALUES_DRAWN = 4
_WIDEST = 0.6
"""A rare group's interval runs off the side, so that the others stay readable."""
_OWN_FAMILIES = ("groups", "benefit", "record")


def group_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    groups = cohort.groups
    if groups is None:
        return []
    blocks: list[Block] = [_coverage(groups)]
    if groups.effects:
        name = shared.csv_name(cohort, "groups")
        table = _table(audit, "Each group’s rolls, against the rule", "Group", groups.effects, name)
        blocks += [_figure(audit, cohort, groups), shared.folded("Every group in figures", table)]
    if groups.adjusted:
        blocks.append(_adjusted(audit, cohort, groups))
    if groups.players:
        blocks += _players(audit, cohort, groups)
    return [Section("Who rolls", blocks, f"{cohort.label} who rolls")]


def forest_panel(
    title: str,
    labels: Sequence[str],
    intervals: Sequence[Interval],
    alarms: Sequence[bool],
    **options: Any,
) -> Chart:
    def paint(axes: Any) -> None:
        ends = ([getattr(each, key) for each in intervals] for key in ("estimate", "low", "high"))
        flagged = [row for row, alarm in enumerate(alarms) if alarm]
        plots.forest(axes, labels, *ends, flagged=flagged, labels_above=True, **options)

    return draw(paint, title=title, height=plots.forest_height(len(labels), labels_above=True))


def other_causes(cohort: Cohort) -> str:
    """A fault in everyone's dice also sets each group apart from the rule."""
    if not any(each.alarm for each in cohort.families if each.family not in _OWN_FAMILIES):
        return ""
    return " Other checks raise an alarm too, so this may be a fault that is the same for everyone."


def _coverage(groups: Groups) -> Definitions:
    tested = [
        fact.name + (f" ({WORTH_TESTING[fact.name]})" if fact.name in WORTH_TESTING else "")
        if fact.values_tested == fact.values
        else f"{fact.name} (the {fact.values_tested} largest of "
        f"{wording.number(fact.values)} values)"
        for fact in groups.tested
    ]
    items = [("Facts tested", _some(tested) + "." if tested else "None.")]
    if groups.lacking:
        items.append(("Not in the records", wording.capitalised("; ".join(groups.lacking)) + "."))
    if groups.refused:
        reason = "Such facts are settled after the roll: winners look lucky even with fair dice."
        items.append(("Never tested", f"{_some(groups.refused)}. {reason}"))
    return Definitions(items)


def _some(names: list[str]) -> str:
    rest = len(names) - MOST_LISTED
    return wording.listing([*names[:MOST_LISTED], *([f"{rest} more"] if rest > 0 else [])])


def _foremost(effects: list[Roller]) -> list[Roller]:
    """Alarms, then the largest values of each fact, taking facts about the player first."""
    ranked: list[tuple[bool, bool, bool, int]] = []
    places: Counter[str | None] = Counter()
    for row in sorted(range(len(effects)), key=lambda row: -effects[row].rolls):
        one = effects[row]
        places[one.fact] += 1
        ranked.append(
            (not one.alarm, places[one.fact] > _VALUES_DRAWN, one.fact not in WORTH_TESTING, row)
        )
    return [effects[row] for row in sorted(rank[-1] for rank in sorted(ranked)[:MOST_DRAWN])]


def _figure(audit: Audit, cohort: Cohort, groups: Groups) -> Figure:
    shown = _foremost(groups.effects)
    charts = []
    for title, event in (("Sevens", "sevens"), ("High totals, against low", "high")):
        rows = [(one, rate) for one in shown if (rate := getattr(one, event)) and rate.ratio]
        if not rows:
            continue
        ratios = [rate.ratio for _, rate in rows]
        reach = min(_WIDEST, max(max(ratio.high - 1, 1 - ratio.low) for ratio in ratios))
        reach = 1.08 * max(reach, *(abs(ratio.estimate - 1) for ratio in ratios))
        # A group's alarm is marked where its interval shows it, as it may rest on another total.
        alarms = [one.alarm and not rate.ratio.low <= 1 <= rate.ratio.high for one, rate in rows]
        labels, limits = [rate.label for _, rate in rows], (max(0, 1 - reach), 1 + reach)
        charts.append(forest_panel(title, labels, ratios, alarms, limits=limits))
    alarmed = sorted(
        (one for one in groups.effects if one.alarm),
        key=lambda one: one.log10_needed - one.log10_evidence,
    )
    among = wording.count(len(groups.effects), "group")
    reading = f"No alarm is raised for any of the {among}, on any total."
    if len(groups.effects) == 1:
        reading = "No alarm is raised for the one group, on any total."
    if alarmed:
        reading = (
            f"An alarm is raised for {len(alarmed)} of {among}, most strongly for "
            f"{alarmed[0].strongest}.{other_causes(cohort)}"
        )
    note = (
        f"Each line is a {shared.level(audit.alpha)} interval for that group alone, against the "
        "rule’s forecast: one that crosses the dashed line is no sign of a difference. An alarm "
        "also allows for the number of groups."
    )
    if len(shown) < len(groups.effects):
        note += f" The figure shows {len(shown)} of the groups, alarms first."
    alt = "A forest plot of each group’s rolls as a percentage above or below the forecast."
    return Figure("Rolls by group, against expected", charts, reading, alt, note)


def _table(audit: Audit, title: str, heading: str, rollers: list[Roller], name: str) -> Table:
    events = {"Sevens": "sevens"} if rollers[0].sevens else {}
    events["High against low"] = "high"
    columns: list[Column | str] = [heading, Column("Rolls", wording.number)]
    for event in events:
        columns += [
            Column(event, wording.change, f"{event}, ratio to expected"),
            Column(f"{shared.level(audit.alpha)} interval", wording.change, f"{event}, interval"),
        ]
    rows = []
    for one in rollers:
        row: list[Any] = [one.high.label, one.rolls]
        for ratio in (getattr(one, event).ratio for event in events.values()):
            row += [ratio.estimate if ratio else None, shared.span(ratio)]
        rows.append([*row, shared.result(one.alarm)])
    flagged = [row for row, one in enumerate(rollers) if one.alarm]
    return Table(title, [*columns, "Result"], rows, flagged=flagged, name=name, limit=MOST_LISTED)


def _adjusted(audit: Audit, cohort: Cohort, groups: Groups) -> Block:
    columns: list[Column | str] = [
        "Odds of",
        "Group",
        "Compared with",
        Column("Difference", wording.change, "Odds ratio"),
        Column(f"{shared.level(audit.alpha)} interval", wording.change, "One-look interval"),
    ]
    rows = [
        [
            wording.capitalised(each.event),
            f"{each.fact}: {each.value}",
            each.against or "other rolls",
            each.odds_ratio.estimate,
            shared.span(each.odds_ratio),
        ]
        for each in groups.adjusted
    ]
    note = (
        f"One-look estimates from {wording.count(groups.adjusted_games, 'game')}: a logistic model "
        "with the rule’s forecast as its offset. They do not hold over repeated runs, and decide "
        "no verdict. Facts that always go together cannot be told apart, "
        "so only the first is shown."
    )
    name = shared.csv_name(cohort, "adjusted effects")
    table = Table("Adjusted effects", columns, rows, note, name=name, limit=2 * MOST_LISTED)
    return shared.folded("Each fact with the others held fixed (one look)", table, in_pdf=True)


def _players(audit: Audit, cohort: Cohort, groups: Groups) -> list[Block]:
    first, alarms = groups.players[0], sum(one.alarm for one in groups.players)
    scanned = wording.count(groups.players_scanned, "player")
    outcome = (
        f"an alarm is raised for {wording.number(alarms)}. The clearest is"
        if alarms
        else "none raises an alarm. The nearest is"
    )
    text = (
        f"Of {scanned} scanned, {outcome} {first.strongest}, with evidence of "
        f"{wording.evidence(first.log10_evidence)} where {wording.evidence(first.log10_needed)} is "
        f"needed, allowing for their number.{other_causes(cohort) if alarms else ''}"
    )
    title = "Picked for standing out, so their intervals overstate the case"
    table = _table(audit, title, "Player", groups.players, shared.csv_name(cohort, "players"))
    return [
        Paragraph(text),
        shared.folded("The players who stand out most", table, in_pdf=alarms > 0),
    ]
