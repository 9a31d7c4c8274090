"""Whether a file's first row names its columns."""

import re

from belieftrack.offline.draft.columns import NAME, PLACE_OR_FIRM, Column, shape

_NEVER_A_NAME = f"(?!street)({NAME}|{PLACE_OR_FIRM}|id|dob|customer|client|caller|contact)"


def lack_header(columns: list[Column]) -> bool:
    """Whether the titles are, or could well be, the first customer's cells."""
    wordless = sum(not column.titled(r".*[^\W\d].*") for column in columns)
    if wordless * 3 >= len(columns) or any(map(_has_cell_for_title, columns)):
        return True
    # A row of names is told from a header only by its words, or by how it is written.
    return not any(
        column.titled(_NEVER_A_NAME) or _style(column.title) not in map(_style, column.values)
        for column in columns
        if column.values
    )


def _style(text: str) -> tuple[bool, bool, bool]:
    return text.islower(), text.isupper(), bool(re.search(r"[\d_]", text))


def _has_cell_for_title(column: Column) -> bool:
    """Whether the title is an e-mail address, or a code, number or date like those below it."""
    if re.fullmatch(r"\S+@\S+\.\S+", column.title):
        return True
    # "Line 1" and "2024" are titles.
    numbered = re.search(r"\d.*\d", re.sub(r"^(19|20)\d\d$|[^\W\d]{3,} ?\d+$", "", column.title))
    return bool(numbered) and shape(column.title) in map(shape, column.values)
