"""The answer to one player's complaint. In the order that a ticket passes through:

intake/        what is asked: a caller's arguments, a batch row, a pasted game
service.py     opens the work folder, and adds what the latest audit says
from_store.py  a stored game or player, by way of `stored/`: history, peers, twins and alarms
subject.py     whose rolls are meant, and the claims' answers about them
game/          one game beside sound games like it, or a pool of many beside their forecasts
claims/        a class for each thing that a player may claim, which gives an `answer.py`
scan.py        all the scanned claims at once: how unusual the game is as a whole
assemble.py    the findings of `model.py`, with `verdict.py`, `follow_up.py` and `notes.py`
reply/         the findings in words
page/          the findings as a page of evidence
result.py      what the API returns; `files.py` saves it for the command
"""
