"""The answer to one player's complaint. In the order that a ticket passes through:

intake/      what is asked: a caller's arguments, a batch row, a pasted game
service.py   finds the game, and what the store and the latest audit add
game/        one game under its rule, beside sound games like it
claims/      one class for each thing that a player may claim; `registry.py` lists them
scan.py      all the claims at once: how unusual the game is as a whole
stored/      the player's other games and everybody else's; `twins.py` looks for copies
assemble.py  puts together the findings of `model.py`, with `verdict.py` and `notes.py`
reply/       the findings in words
page/        the findings as a page of evidence
result.py    what the API returns; `files.py` saves it for the command
"""
