"""The claims that the page offers, in a player's words."""

from diceaudit.tickets.claims.registry import CLAIMS

_EXAMPLES = {
    "drought": {"drought:6=20": "No 6 for 20 rolls"},
    "streak": {"streak:8=4": "Four 8s in a row", "streak": "One number keeps coming"},
    "count": {"count:7=many": "Too many 7s", "count:1-3=few": "Too few from 1 to 3"},
    "sevens": {"sevens": "One player rolls all the 7s"},
    "shape": {"shape": "The chart looks wrong"},
    "repeat": {"repeat": "The same sequence came again"},
    "doubled": {"doubled": "Each roll comes twice"},
    "luck": {"luck": "My numbers never pay"},
    "doubles": {"doubles": "The bot gets more doubles"},
    "versus": {"versus": "My opponents roll better", "versus:bot": "The bot rolls better"},
    "opening": {"opening": "It always wins the opening roll"},
    "trailing": {"trailing:7": "Whoever is behind gets the 7s"},
    "idle": {"idle:1": "I get 1s after a pause"},
}


def claim_examples() -> dict[str, str]:
    """A kind that has no words here is still offered, by its own forms."""
    return {
        form: words
        for kind, claim in CLAIMS.items()
        for form, words in _EXAMPLES.get(kind, dict.fromkeys(claim.forms, "")).items()
    }
