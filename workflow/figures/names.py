"""A result is named like "wang-table-2.1" or "mkrtchyan-figure-3.4"."""

AUTHORS = {"wang": "Wang (2021)", "mkrtchyan": "Mkrtchyan (2017)"}


def file_name(name: str) -> str:
    return f"{name}.csv" if "-table-" in name else f"{name}.pdf"


def caption(name: str) -> str:
    author, kind, number = name.split("-")
    return f"{AUTHORS[author]}, {kind} {number}"


def order(name: str) -> tuple[int, int, bool, int]:
    """By author and chapter, with a chapter's tables before its figures."""
    author, kind, number = name.split("-")
    chapter, item = number.split(".")
    return list(AUTHORS).index(author), int(chapter), kind == "figure", int(item)
