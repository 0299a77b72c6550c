"""Choosing a rule: the frontier, what is dominated, and how game length changes the order."""

from diceaudit import wording
from diceaudit.report.document import (
    Block,
    Callout,
    Code,
    Column,
    Definitions,
    Details,
    Figure,
    Inline,
    Paragraph,
    Section,
    Table,
)
from diceaudit.study.measures.estimates import Series
from diceaudit.study.model import Study
from diceaudit.study.report.cells import ERROR, RATE, columns, measure_list, rule_list
from diceaudit.study.report.lines import rule_lines
from diceaudit.study.trade_off.findings import (
    LUCKY_AT_60,
    AlternativeRule,
    Choice,
    ChosenRule,
    Dominance,
)
from diceaudit.study.trade_off.frontier import frontier_chart

DRAWN_LENGTHS = (48, 60, 72)


def trade_off_section(study: Study) -> Section:
    shortest, longest = study.method.usual_lengths
    return Section(
        "Smoothness against predictability",
        [
            Paragraph(
                "Dice get smoother by remembering, and what they remember a player can count. "
                "Five settings are swept: how many cards are drawn from one deck before it is "
                "reshuffled, the same for a deck with two copies of each card, the weight of a "
                "repeat under Balanced, how far ahead dueness looks, and how many tokens are "
                "left in a bag when a fresh set is added. The guess rate is always over "
                f"{study.method.rolls} rolls."
            ),
            Figure(
                "The trade-off at exactly 60 rolls",
                [frontier_chart(study, at_60=True)],
                "Each dot is a rule. On the frontier, no other rule tried is both smoother and no "
                "easier to guess. Decks reshuffled at roll 60 stand out here, and lose much of "
                "that lead in the next figure.",
                "Histogram error at 60 rolls against guess rate, for every rule tried.",
            ),
            Figure(
                f"The trade-off over games of {shortest} to {longest} rolls",
                [frontier_chart(study, at_60=False)],
                "Choose from this figure unless your games have a fixed length. The frontier "
                "weighs two measures only: a rule on it may still have more droughts, or be "
                "harder to explain to players.",
                "Histogram error over usual game lengths against guess rate, for every rule tried.",
                note="Rules that are far lumpier or far easier to guess lie off both figures.",
            ),
            _choices(study),
            _dominated(study),
            _by_length(study),
            Details("Every rule tried", [_points(study)], in_pdf=False),
        ],
    )


def choice_callout(study: Study) -> list[Block]:
    choice, costs = study.trade_off.choice, study.trade_off.choice_costs
    if choice is None:
        return []
    title = choice_title(choice)
    if costs is None:
        return [Callout(title, [Paragraph(no_choice(study))], "warn")]
    rows = [(label, _pick_in_full(pick)) for label, pick in picks(study, choice)]
    if costs.better_on or costs.worse_on:
        rows.append(("Against balanced", [Code(costs.rule), f" is {_better_and_worse(costs)}."]))
    caveat: list[Inline] = [
        "Error is how lumpy a game’s chart is: lower is smoother. The guess rate is how often a "
        f"player who counts can name the next total, over {study.method.rolls} rolls. "
        "A game that stops just as a deck runs low is easier to guess: check your own length with ",
        Code("diceaudit odds guess"),
        ".",
    ]
    return [Callout(title, [Definitions(rows), Paragraph(caveat, small=True)])]


def choice_title(choice: Choice) -> str:
    return f"The smoothest rule tried with a guess rate of at most {_limit(choice)}"


def pick_figures(pick: ChosenRule) -> str:
    return f"error {ERROR(pick.error)}, guess rate {RATE(pick.guess_rate)}"


def _limit(choice: Choice) -> str:
    return f"{100 * choice.max_guess_rate:.6g}%"


def no_choice(study: Study) -> str:
    least = min(point.guess_rate.value for point in study.trade_off.points)
    return (
        f"There is none: a player who always names a seven is right {RATE.bare(least)} of the time."
    )


def picks(study: Study, choice: Choice) -> list[tuple[str, ChosenRule]]:
    shortest, longest = study.method.usual_lengths
    labelled = (
        (f"Games of {shortest} to {longest} rolls", choice.usually),
        ("The same, with one plain deck", choice.usual_deck),
        ("Games of exactly 60 rolls", choice.at_60),
    )
    return [(label, pick) for label, pick in labelled if pick]


def _pick_in_full(pick: ChosenRule) -> list[Inline]:
    text: list[Inline] = [Code(pick.rule)]
    text.append(f": {pick_figures(pick)}. {pick.description}")
    if pick.too_close_to_call:
        text += [" Too close to call: ", *rule_list(pick.too_close_to_call), "."]
    return text


def _better_and_worse(rival: AlternativeRule) -> str:
    sides = (("better", rival.better_on), ("worse", rival.worse_on))
    return "; ".join(f"{side} on {measure_list(fields)}" for side, fields in sides if fields)


def _choices(study: Study) -> Section:
    def cell(pick: ChosenRule | None) -> list[Inline] | None:
        return [Code(pick.rule), f" ({ERROR.bare(pick.error.value)})"] if pick else None

    choices = study.trade_off.choices
    return Section(
        "Choosing by guess rate",
        [
            Table(
                "The smoothest rule tried within each limit, with its error",
                ["Limit", *(label for label, _ in picks(study, choices[-1]))],
                [
                    [_limit(each), *map(cell, (each.usually, each.usual_deck, each.at_60))]
                    for each in choices
                ],
                note=[
                    "For another limit, run ",
                    Code("diceaudit study --max-guess-rate 21%"),
                    ". A simulated rule counts as within a limit only if it clears it by "
                    f"{study.method.margin} standard errors.",
                ],
            )
        ],
    )


def _dominated(study: Study) -> Section:
    def row(standing: Dominance) -> list[object]:
        counts = (len(standing.dominated_at_60_by), len(standing.dominated_usually_by))
        rival = standing.rival
        verdict: list[Inline] = ["On the frontier."]
        if rival:
            verdict = [Code(rival.rule), f" is {_better_and_worse(rival) or 'barely better'}."]
        always = set(standing.dominated_at_60_by) & set(standing.dominated_usually_by)
        always -= {rival.rule} if rival else set()
        if named := [rule.rule for rule in study.rules if rule.canonical in always]:
            verdict += [" Named rules that dominate too: ", *rule_list(named), "."]
        return [Code(standing.rule), *counts, verdict]

    rivals = {each.rival.rule: each.rival for each in study.trade_off.standings if each.rival}
    fields = ("usual_error", "guess_rate", "some_impossible", "drought", "streak")
    return Section(
        "Which rules are dominated",
        [
            Paragraph(
                "A rule is dominated when another is at least as smooth and at least as hard to "
                "guess, and clearly better on one of the two. That need not make the other the "
                "better choice: each row says what the swap would cost."
            ),
            Table(
                "How many of the rules tried dominate each named rule",
                [
                    "Rule",
                    Column("At 60 rolls", wording.number),
                    Column("At usual lengths", wording.number),
                    "The smoothest of them",
                ],
                [row(standing) for standing in study.trade_off.standings],
                note="Lower counts as better throughout, for repeats and streaks too.",
            ),
            Table(
                "Those rivals, measured",
                ["Rule", *columns(*fields)],
                [
                    [Code(name), *(getattr(rival.measures, field) for field in fields)]
                    for name, rival in rivals.items()
                ],
            ),
        ],
    )


def _by_length(study: Study) -> Section:
    rankings = {ranking.rolls: ranking for ranking in study.trade_off.rankings}
    by_draw = [
        (f"{rolls} rolls", Series(first=1, values=ranking.errors_by_draw, standard_errors=None))
        for rolls, ranking in rankings.items()
        if rolls in DRAWN_LENGTHS
    ]

    def against_balanced(rolls: int) -> str:
        lucky, balanced = (rankings[rolls].errors[name] for name in (LUCKY_AT_60, "balanced"))
        return f"{ERROR(lucky)} against Balanced’s {ERROR(balanced)}"

    def cell(name: str, rolls: int) -> str:
        errors = rankings[rolls].errors
        rank = [each.value for each in errors.values()].index(errors[name].value) + 1
        return f"{ERROR.bare(errors[name].value)} ({rank})"

    return Section(
        "The ranking depends on game length",
        [
            Figure(
                "A plain deck’s error, by where it is reshuffled",
                [rule_lines(by_draw, title="", across="Cards dealt before the reshuffle")],
                "A deck is smoothest just as it is used up, so a draw that divides the game’s "
                "length is flattered. Draw 30 shines at exactly 60 rolls, with "
                f"{against_balanced(60)}. At 48 rolls the lead is all but gone: "
                f"{against_balanced(48)}.",
                "Histogram error by draw, with a line for each of three game lengths.",
            ),
            Table(
                "Histogram error, and rank, by game length",
                ["Rule", *(Column(f"{rolls} rolls", str) for rolls in rankings)],
                [
                    [Code(name), *(cell(name, rolls) for rolls in rankings)]
                    for name in rankings[60].errors
                ],
                note="Rank 1 is the smoothest. Standard errors are in study.json.",
            ),
        ],
    )


def _points(study: Study) -> Table:
    fields = ("guess_rate", "error_at_60", "usual_error")
    points = {point.rule: point for point in study.trade_off.points}
    rows = []
    for point in sorted(points.values(), key=lambda point: point.guess_rate.value):
        on = zip(("at 60", "usual"), (point.frontier_at_60, point.usual_frontier), strict=True)
        frontiers = ", ".join(name for name, is_on in on if is_on)
        rows.append([Code(point.rule), *(getattr(point, field) for field in fields), frontiers])
    return Table(
        "Every rule tried, hardest to guess first", ["Rule", *columns(*fields), "Frontier"], rows
    )
