"""Every roll by seat, as a plain table, with the disputed ones marked."""

from diceaudit.report.document import Marked, Table, Text
from diceaudit.tickets.answer import Roll
from diceaudit.tickets.claims.registry import CLAIMS
from diceaudit.tickets.model import Ticket
from diceaudit.tickets.page import Say

ROLLS_TO_A_ROW = 12


def disputed_rolls(ticket: Ticket, say: Say) -> tuple[set[int], str]:
    """The numbers of the rolls that the ticket is mainly about, and a sentence on what they are."""
    if ticket.forbidden and ticket.forbidden.roll:
        return {ticket.forbidden.roll.roll}, say("page_marked", "forbidden")
    for twin in ticket.twins or ():
        later = [roll.roll for roll in ticket.rolls if roll.roll >= twin.roll]
        return set(later[: twin.length]), say("page_marked", "twin")
    answers = ticket.claims if ticket.claimed else ticket.claims[:1]
    for answer in [*filter(None, [ticket.also]), *answers]:
        claim = CLAIMS[answer.kind]
        shown = answer.game_id == ticket.game.id and (
            claim.of_table or answer.whose == ticket.whose
        )
        if (
            claim.marked
            and shown
            and not answer.lacking
            and (marked := claim.highlight(answer, ticket.rolls))
        ):
            return marked, say("page_marked", answer.model_dump())
    return set(), ""


def roll_table(ticket: Ticket, say: Say) -> Table:
    """Each column belongs to a seat, and each row holds as many rounds as fit."""
    marked, meaning = disputed_rolls(ticket, say)
    seats, reshuffles = ticket.game.seats, set(ticket.game.reshuffles)
    columns: list[int | None] = [None] * ROLLS_TO_A_ROW
    if seats and all(roll.seat for roll in ticket.rolls):
        columns = [*seats] * max(1, ROLLS_TO_A_ROW // len(seats))
    rows: list[dict[int, Roll]] = []
    column, previous = 0, -1
    for roll in ticket.rolls:
        places = [place for place, seat in enumerate(columns) if seat in (None, roll.seat)]
        later = [place for place in places if place > column and roll.roll == previous + 1]
        if not later:
            rows.append({})
        column, previous = (later or places)[0], roll.roll
        rows[-1][column] = roll

    def cell(roll: Roll | None) -> Text:
        if roll is None:
            return ""
        total = Marked(str(roll.total)) if roll.roll in marked else str(roll.total)
        return ["» " if roll.roll in reshuffles else "", total]

    def span(row: dict[int, Roll]) -> str:
        return "–".join(dict.fromkeys(str(row[end(row)].roll) for end in (min, max)))

    names = ["" if seat is None else say("page_who", seat) for seat in columns]
    return Table(
        say("page_rolls", "title"),
        [say("page_rolls", "rolls"), *names],
        [[span(row), *(cell(row.get(place)) for place in range(len(columns)))] for row in rows],
        note=f"{meaning} {say('page_rolls', 'reshuffle') if reshuffles else ''}".strip(),
    )
