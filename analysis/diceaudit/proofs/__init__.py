"""Commit and reveal: rolls that follow from two seeds. docs/reference/proofs.md has the schemes."""


def dealer_script() -> str:
    """The JavaScript dealer and checker. A page may hold it in a script tag as it is."""
    from importlib.resources import files

    return files(__name__).joinpath("dealer.js").read_text("utf-8")
