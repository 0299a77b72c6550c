"""What the agent should know, and the player need not read."""

from diceaudit import wording
from diceaudit.tickets.model import Ticket


def agent_notes(ticket: Ticket) -> list[str]:
    return [*_escalation(ticket), *_assumptions(ticket), *_figures(ticket), *_more_to_get(ticket)]


def _escalation(ticket: Ticket) -> list[str]:
    notes = []
    if forbidden := ticket.forbidden:
        which = f"roll {forbidden.roll.roll} is" if forbidden.roll else "these rolls are"
        note = f"Escalate: {which} impossible under {ticket.rule}."
        if ticket.game.id is None:
            note += " The player supplied them, so first check for a typo and the game's dice mode."
            if forbidden.possible_as_excerpt:
                note += " They are possible from the middle of a game: try --excerpt."
        else:
            note += " Either the dice, the record or the declared rule is wrong."
        notes.append(note)
    for twin in ticket.twins or ():
        source = "an earlier part of itself" if twin.itself else f"the game {twin.game_id!r}"
        notes.append(
            f"Escalate: from roll {twin.roll}, this game shares {twin.length} rolls with {source}. "
            "Look for a reused seed, or one game exported under two ids."
        )
    if ticket.audit and "audit" in ticket.reasons:
        notes.append(f"Escalate: the latest audit has an alarm. {ticket.audit.headline}")
    if "chance" in ticket.reasons:
        notes.append(
            f"Escalate: by an exact bound, this is rarer than {_odds(ticket.threshold)}."
            + (" Check the paste against the server's record." if ticket.game.id is None else "")
        )
    if ticket.game.doubled_rolls:
        rolls = wording.listing([str(roll) for roll in ticket.game.doubled_rolls[:5]])
        notes.append(f"The same seat rolled twice running, at roll {rolls}. Check the game's log.")
    return notes


def _assumptions(ticket: Ticket) -> list[str]:
    notes = []
    if ticket.rule_assumed:
        notes.append(
            f"Nobody named the dice rule, so {ticket.rule} was assumed. If the game used another, "
            "ask again with --rule."
        )
    if ticket.game.assumed_players:
        notes.append(
            f"{ticket.rule} depends on who rolls. The odds assume {ticket.game.assumed_players} "
            "players taking turns" + ("; give --players." if ticket.game.id is None else ".")
        )
    return notes


def _figures(ticket: Ticket) -> list[str]:
    overall, simulation = ticket.overall, ticket.simulation
    method = "an upper limit"
    if overall.standard_error is not None:
        method = (
            f"{simulation.games:,} simulated games, seed {simulation.seed}, "
            f"standard error {overall.standard_error:.2g}"
        )
    notes = [f"Share of sound games with something as striking: {overall.value:.3g} ({method})."]
    if ticket.shortage == "detail" and not ticket.reasons:
        notes.append(
            "That is beyond what simulation can measure, and this record allows no exact bound "
            "under this rule. Get the game's id, or every roll in order from the first."
        )
    elif overall.method == "bound" and not ticket.reasons and ticket.source != "player":
        notes.append(
            "That is too rare to simulate, and the exact bound errs towards calm. If another "
            "ticket shows the same thing, raise both."
        )
    if ticket.history and (worst := ticket.history.worst):
        notes.append(
            f"The player's most striking game of {worst.among:,} is {worst.id!r} "
            f"({wording.one_in(worst.chance, 'game')})."
        )
    return notes


def _more_to_get(ticket: Ticket) -> list[str]:
    notes = []
    if ticket.source == "game" and ticket.seat is None and ticket.game.seats:
        notes.append("Add --player ID or --seat N to speak to the player of their own seat.")
    if ticket.game.id is None and any(claim.lacking == "seats" for claim in ticket.claims):
        notes.append("To compare seats, give the rolls in order, with --players N.")
    if ticket.audit is None:
        notes.append(f"No audit of {ticket.rule} was found here, so the reply cites none.")
    return notes


def _odds(chance: float) -> str:
    return f"1 game in {wording.roughly(1 / chance)}"
