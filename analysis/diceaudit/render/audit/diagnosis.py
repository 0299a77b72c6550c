"""What an alarm is about: the size of the fault, the rules that fit, and the games to look at."""

from matplotlib.axes import Axes

from diceaudit import wording
from diceaudit.findings.audit.model import Audit, Cohort
from diceaudit.findings.audit.model_evidence import Check, Diagnosis, FaultyRoll, Rate, Rival
from diceaudit.render.audit import shared
from diceaudit.report import plots
from diceaudit.report.charts import draw
from diceaudit.report.document import Block, Code, Column, Figure, Table

_MOST_EFFECTS = 6
_MOST_ROWS = 10


def diagnosis_blocks(audit: Audit, cohort: Cohort) -> list[Block]:
    record, blocks = cohort.record, list[Block]()
    if record.impossible:
        blocks.append(
            _rolls_table(cohort, "impossible roll", cohort.impossible_rolls, record.impossible)
        )
    if record.out_of_turn:
        blocks.append(
            _rolls_table(cohort, "out-of-turn roll", record.turn_faults, record.out_of_turn)
        )
    if cohort.twins.listed:
        blocks.append(_twins_table(cohort))
    blocks += _effects_figure(audit, cohort)
    diagnosis = cohort.diagnosis
    if diagnosis and diagnosis.best:
        blocks.append(_rivals_table(cohort, diagnosis))
    elif diagnosis and diagnosis.rivals and not shared.is_single_die(cohort):
        blocks.append(
            shared.folded("Rules that do not explain it", _rivals_table(cohort, diagnosis))
        )
    return blocks


def _rolls_table(cohort: Cohort, noun: str, count: int, rolls: list[FaultyRoll]) -> Table:
    dated = any(each.day for each in rolls)
    rows = [[Code(each.game_id), each.roll, each.reason, *[each.day] * dated] for each in rolls]
    return Table(
        wording.count(count, noun),
        ["Game", Column("Roll", wording.number), "Why", *["Day"] * dated],
        rows,
        f"The findings keep the earliest {len(rolls)}." if count > len(rolls) else "",
        name=shared.csv_name(cohort, f"{noun}s"),
        limit=_MOST_ROWS,
    )


def _twins_table(cohort: Cohort) -> Table:
    twins = cohort.twins
    columns: list[Column | str] = [
        "Game",
        Column("From roll", wording.number),
        "Repeats game",
        Column("From its roll", wording.number),
        Column("Rolls alike", wording.number),
        Column("Chance", lambda log10: f"1 in {wording.evidence(-log10)}", "Chance (log10)"),
    ]
    rows = [
        [Code(t.game_id), t.roll, Code(t.earlier_game_id), t.earlier_roll, t.length, t.log10_chance]
        for t in twins.listed
    ]
    games = ("At least " if twins.capped else "") + wording.count(twins.games, "game")
    note = "A game that repeats itself points to a generator that restarted."
    name = shared.csv_name(cohort, "twins")
    return Table(
        f"{games} with rolls seen before", columns, rows, note, name=name, limit=_MOST_ROWS
    )


def _effects_figure(audit: Audit, cohort: Cohort) -> list[Figure]:
    diagnosis = cohort.diagnosis
    if diagnosis is None:
        return []
    ranked = sorted(cohort.checks, key=lambda e: (e.id != diagnosis.lead_check, -e.log10_evidence))
    alarms: list[Check | Rate] = [each for each in ranked if each.alarm and each.kind == "rate"]
    since = f"since {wording.day(cohort.onset)}" if cohort.onset else ""
    if diagnosis.effect and (since or not alarms):
        alarms = [diagnosis.effect]
    else:
        since = ""
    effects = [(each, each.ratio) for each in alarms if each.ratio][:_MOST_EFFECTS]
    # An alarm on all the totals at once may have no single event that stands out.
    if not effects or effects[0][1].low <= 1 <= effects[0][1].high:
        return []
    lead = effects[0][0]
    rows = [(wording.capitalised(each.label), ratio) for each, ratio in effects]
    if since:
        overall = [e.ratio for e in ranked if e.id == diagnosis.lead_check and e.ratio]
        rows = [(wording.capitalised(since), effects[0][1]), *(("All games", r) for r in overall)]

    def paint(axes: Axes) -> None:
        plots.forest(
            axes,
            [label for label, _ in rows],
            *([getattr(ratio, end) for _, ratio in rows] for end in ("estimate", "low", "high")),
            labels_above=True,
            names=(f"Observed, with its {shared.level(audit.alpha)} interval", "Expected", ""),
        )

    reading = (
        f"{wording.capitalised(lead.label)} came {wording.count(round(lead.observed), 'time')}"
        f"{since and ' ' + since}, where the rule expects {wording.amount(lead.expected)}."
    )
    note = "With sound dice each interval would cross the line. "
    if since:
        note += "Over all games, the sound ones before that date dilute the fault."
    elif len(rows) > 1:
        note += "One fault can trip many checks."
    chart = draw(paint, height=plots.forest_height(len(rows), labels_above=True))
    alt = "How far the alarming events are from what the rule expects, with intervals."
    return [Figure("What is off, and by how much", [chart], reading, alt, note)]


def _rivals_table(cohort: Cohort, diagnosis: Diagnosis) -> Table:
    rivals = diagnosis.rivals
    forbids = any(each.impossible_rolls for each in rivals)
    columns: list[Column | str] = [
        "Explanation",
        Column("Times likelier than the rule", wording.evidence, "Likelihood ratio (log10)"),
        *[Column("Rolls that it forbids", wording.number)] * forbids,
        "Name",
    ]
    rows = [
        [_explained(each), each.log10_ratio, *[each.impossible_rolls] * forbids, Code(each.name)]
        for each in rivals
    ]
    best = [
        i for i, each in enumerate(rivals) if diagnosis.best and each.name == diagnosis.best.name
    ]
    since = " from the likely start onwards" if diagnosis.onset else ""
    note = f"Scored on {wording.count(diagnosis.games_read, *cohort.unit)}{since}. "
    note += "The marked one fits best." if best else "None of them accounts for the alarm."
    name = shared.csv_name(cohort, "rivals")
    return Table("Other rules, tried on the same rolls", columns, rows, note, best, name, limit=6)


def _explained(rival: Rival) -> str:
    text = wording.capitalised(rival.label)
    if rival.setting is None:
        return text
    ends = rival.setting.interval
    named = "" if rival.setting.name in rival.label else f"{rival.setting.name} "
    return f"{text} ({named}{ends.low:.3g} to {ends.high:.3g})" if ends.low < ends.high else text
