"""What is proposed from a player's words. The phrasings are model-written."""

import pytest

from diceaudit.desk import jobs
from diceaudit.desk.fields import to_request
from diceaudit.desk.limits import MOST_BYTES
from diceaudit.desk.page.claim_help import claim_examples
from diceaudit.desk.proposal.reading import propose
from diceaudit.tickets.claims.registry import CLAIMS, parse_claim

# A complaint, then its claims, then its other fields.
READINGS = """
no six for 20 turns | drought:6=20
twenty turns without a six | drought:6=20
no 6 in my last 25 rolls | drought:6=25 | whose=mine
No 1 in 60 d10 rolls | drought:1=60 | die=d10
No one in sixty rolls of a ten-sided die | drought:1=60 | die=d10
I haven't rolled a single six in thirty-two throws!! | drought:6=32 | whose=mine
Nobody rolled an 8 for 30 turns | drought:8=30 | whose=table
No 6 or 8 for fifteen rolls | drought:6,8=15
The 9 didn't come up for 40 rolls | drought:9=40
It took me 18 turns to get a 6 | drought:6
the 11 never comes | drought:11
I never roll a nat 20 | drought:20 | die=d20, whose=mine
No sixes! No sixes for 20 turns. | drought:6=20
Four 8s in a row, come on | streak:8=4
I rolled three natural ones in a row | streak:1=3 | die=d20, whose=mine
a 7 came up five times in a row | streak:7=5
5 consecutive sevens | streak:7=5
The same number comes up over and over | streak
I roll too many 1s | count:1=many | whose=mine
way too many 7's | count:7=many
So many nat 1s tonight | count:1=many | die=d20
I keep rolling snake eyes | count:2=many | whose=mine
I hardly ever get crits | count:20=few | die=d20, whose=mine
Too many 7s and not enough 6s or 8s | count:6,8=few count:7=many
The others rolled too many 1s | count:1=many | whose=others
I roll more ones than the bot | count:1=many | whose=mine
its 1-to-3 hits land too often | count:1-3=many | whose=others
18 of 30 d20 rolls are a 1 or a 20 | count:1,20 | die=d20
104 ones in 2,000 d20 rolls | count:1 | die=d20
The 7 came up 9 times in the first 20 rolls | count:7
My opponents roll better and I roll too many 7s | count:7=many versus | whose=mine
We had eighteen sevens | count:7=18 | whose=table
The 12 came up 9 times | count:12=9
Sevens come up too often | count:7=many
My brother rolled all the sevens | sevens
The chart at the end looks nothing like a bell curve | shape
I got the exact same rolls as in the last game | repeat
every roll comes twice | doubled
My numbers never come up | luck
I got no resources all game | luck
the bot always gets doubles | doubles
The bot gets more doubles | doubles
I never get doubles | doubles=few
I get too many doubles | doubles=many
The computer always rolls exactly what it needs | versus:bot
My opponents roll better than me | versus
The AI cheats, and it wins the opening roll | opening versus:bot
it wins the opening roll | opening
Every game starts with a seven | opening:7
Whoever is behind gets the 7s | trailing:7
As soon as I'm winning the dice turn on me | trailing
1s after I idle | idle:1
If I go AFK for 2 minutes I get a 1 | idle:1=120
17 17 3 3 9 9 12 12 on a d20 | | rolls=17 17 3 3 9 9 12 12, die=d20
13 13 13 13 4 4 4 4 4 on a d20 | | rolls=13 13 13 13 4 4 4 4 4, die=d20
I rolled 7, 7 and 7. | | rolls=7 7 7
Rolls: 3+4, 6+6, 1+2, 5+5 with balanced dice | | rolls=3+4 6+6 1+2 5+5, rule=balanced
backgammon: 6-6 5-5 6-6 2-1 | | rolls=6+6 5+5 6+6 2+1, rule=backgammon
The end screen says 1 3 5 8 9 16 10 8 5 3 2 | | counts=1 3 5 8 9 16 10 8 5 3 2
2: 1, 3: 4, 5: 9, 6: 2, 7: 15, 8: 7 | | counts=1 4 0 9 2 15 7 0 0 0 0
6 8 7 5 9 4 10 3 11 8 6 | | rolls=6 8 7 5 9 4 10 3 11 8 6
40d6 stayed within 113 to 165 | | rule=40d6
only 5 hits from 5 dice at 4 in 6 and 14 at 3 in 6 |
there hasn't been a 6 in twenty-five turns | drought:6=25
three 7s back-to-back | streak:7=3
No six for 20 turns, the bot always gets doubles | drought:6=20 doubles
The 2 came up more than the 8 | count:2=many
7 7 7?? Seriously | | rolls=7 7 7
Call me on 020 7946 0958 123 |
Your dice are rigged |
No one answers my emails |
I was charged twice on 2026-03-04 at 10:30, order 555-123-4567 |
Since version 1.2.3.4 I have not had 1 game load. No 5 stars from me |
I have waited 3 days for a refund of 20 dollars |
There are too many 4 player games and no 2 player tables |
I'm on a losing streak |
No problem with the doubles, but no 5 for 12 turns | drought:5=12
There were not too many 7s |
The sevens are fine |
|
"""


def fields_of(proposal):
    fields = {}
    for each in proposal.guesses:
        fields[each.field] = f"{fields.get(each.field, '')} {each.value}".strip()
    return fields


@pytest.mark.parametrize("row", READINGS.strip().splitlines())
def test_a_complaint_is_read(row):
    complaint, claims, others, *_ = (cell.strip() for cell in f"{row}|".split("|"))
    fields = fields_of(propose(complaint, None))
    if {"claim", "rolls", "counts"} & set(fields):
        to_request(fields)
    assert sorted(fields.pop("claim", "").split()) == sorted(claims.split())
    assert fields == dict(pair.split("=") for pair in others.split(", ") if pair)


@pytest.mark.parametrize(
    ("complaint", "fields", "remark"),
    [
        ("In game #1042 I got no six", {"game": "1042", "claim": "drought:6", "whose": "mine"}, ""),
        ("See https://play.example/replay?gameId=1042&t=3.", {"game": "1042"}, ""),
        ("play.example/g/7f3a-c9%2Fd6", {"game": "7f3a-C9/d6"}, ""),
        ("https://play.example/7f3a-C9/d6", {"game": "7f3a-C9/d6"}, ""),
        ("game 20, against rival_77.\nThanks, Ann", {"game": "20", "player": "Ann"}, ""),
        ("no six", {"claim": "drought:6"}, "does not say which dice"),
        ("username: ann", {"player": "Ann"}, ""),
        ("The bot had 20 turns", {}, ""),
        ("game 1042 and game 20", {"game": "1042"}, "also names the game “20”"),
        ("game 1042: I saw 7 7 7 7", {"game": "1042"}, "also quotes rolls"),
        ("Ann here: 7 7 7 7", {"rolls": "7 7 7 7"}, "also names the player “Ann”"),
        ("Match id 9999: 7 7 7 7", {"rolls": "7 7 7 7"}, "“9999”, but the store does not hold"),
    ],
)
def test_ids_are_checked_against_the_store(workers, complaint, fields, remark):
    proposal = workers.do(jobs.proposal, complaint)
    assert fields_of(proposal) == fields
    assert remark in proposal.remarks[0] if remark else not proposal.remarks


def test_with_no_store_an_id_is_only_remarked_on():
    proposal = propose("game 1042", None)
    assert proposal.guesses == []
    assert "no stored games" in proposal.remarks[0]


@pytest.mark.parametrize("piece", ["a ", "1+", "1s, ", "\ud800"])
def test_a_long_paste_is_read_in_a_bounded_time(piece):
    """A pattern that backtracks would take minutes."""
    proposal = propose("no six for 20 turns. " + piece * (MOST_BYTES // 4 // len(piece)), None)
    assert fields_of(proposal)["claim"] == "drought:6=20"


def test_the_page_offers_every_kind_of_claim():
    assert {parse_claim(form).kind for form in claim_examples()} == set(CLAIMS)
