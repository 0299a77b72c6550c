"""The one list of claims, and what follows from it: parsing and help."""

import inspect
import re
from importlib import import_module

from diceaudit import wording
from diceaudit.errors import InputError, did_you_mean
from diceaudit.tickets.claims.base import Claim
from diceaudit.tickets.claims.scanned import ScannedClaim

# Each is a module of this package and its class. The help and the scan keep this order.
_LISTED = (
    "drought.DroughtClaim",
    "streak.StreakClaim",
    "count.CountClaim",
    "sevens.SevensClaim",
    "shape.ShapeClaim",
    "repeat.RepeatClaim",
    "doubled.DoubledClaim",
    "numbers.NumbersClaim",
    "luck.LuckClaim",
    "doubles.DoublesClaim",
    "versus.VersusClaim",
    "opening.OpeningClaim",
    "trailing.TrailingClaim",
    "idle.IdleClaim",
)

CLAIMS: dict[str, type[Claim]] = {}


def register(claim: type[Claim]) -> None:
    """Refuses a half-written claim now, rather than on the first ticket that needs the rest."""
    title = f"The claim {claim.__name__} in {claim.__module__}"
    missing = [name for name in ("kind", "forms", "event") if not getattr(claim, name, None)]
    missing += sorted(claim.__abstractmethods__)
    may_lack = inspect.getattr_static(claim, "lacking") is not vars(Claim)["lacking"]
    if may_lack and not claim.unanswered_wording:
        missing.append("unanswered_wording")
    if missing:
        raise TypeError(f"{title} is half written: it needs {wording.listing(missing)}.")
    if claim.kind in CLAIMS or not re.fullmatch("[a-z]+", claim.kind):
        raise TypeError(f"{title} needs a kind of its own, in small letters, not {claim.kind!r}.")
    for group in re.compile(claim.pattern).groupindex.keys() - claim.__dataclass_fields__:
        raise TypeError(f"{title} has no dataclass field for the group {group!r} of its pattern.")
    for form in (*claim.forms, *claim.forms_with_figure, *claim.forms_with_seat):
        if claim.parse(form) is None:
            raise TypeError(f"{title} offers the form {form!r}, which its pattern does not accept.")
    CLAIMS[claim.kind] = claim


def scanned_claims() -> dict[str, type[ScannedClaim]]:
    return {kind: claim for kind, claim in CLAIMS.items() if issubclass(claim, ScannedClaim)}


def parse_claim(text: str) -> Claim:
    written = "".join(text.split()).lower()
    kind = re.split("[:=]", written)[0]
    if kind not in CLAIMS:
        raise InputError(f"There is no claim {text[:40]!r}.{did_you_mean(kind, CLAIMS)} {_usage()}")
    claim = CLAIMS[kind].parse(written)
    if claim is None:
        raise InputError(f"The claim {text[:40]!r} is not understood. {_usage()}")
    return claim


def claims_in(cell: str) -> list[str]:
    """Spaces, semicolons and commas part them, but for the commas of a set such as `count:1,20`."""
    cell = re.sub(r",\s+(?=[-+<>0-9])", ",", cell)
    parting = rf"(?:[\s;]|,(?=[\s,;]|$|(?:{'|'.join(CLAIMS)})\b))+"
    return [claim for claim in re.split(parting, cell, flags=re.IGNORECASE) if claim]


def claim_help() -> str:
    return (
        f"What the player says: {wording.listing(_examples('forms'), 'or')}. "
        f"Add their figure as in {_examples('forms_with_figure')[0]}."
    )


def _usage() -> str:
    forms = [re.sub(":[0-9]+$", ":T", form) for form in _examples("forms")]
    return (
        f"The claims are {wording.listing(forms)}, where T is a total, a set such as 6,8 or a "
        "range such as 1-3. Add the player's own "
        f"figure as in {wording.listing(_examples('forms_with_figure'), 'or')}, "
        f"or a seat as in {wording.listing(_examples('forms_with_seat'))}."
    )


def _examples(name: str) -> list[str]:
    return [form for claim in CLAIMS.values() for form in getattr(claim, name)]


for _entry in _LISTED:
    _module, _name = _entry.split(".")
    register(getattr(import_module(f"{__package__}.{_module}"), _name))
