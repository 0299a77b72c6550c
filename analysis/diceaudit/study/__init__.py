"""The design study: how smooth each rule is, how easy to guess, and what else it changes.

`request` reads what the designer asked, `run` works out the `model.Study`, and `files` writes it.
Each subject is a folder whose `findings` gives its numbers and whose `section` shows them:
`published`, `named_rules`, `trade_off`, `sevens`, `completed` and `single_dice`. They draw on
`measures`, and `report` makes one document of their sections.
"""
