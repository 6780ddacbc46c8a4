"""What a column of a user's table looks like, and so whether it should be a feature."""

import re

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

FEW_ROWS = 10  # with fewer, every column's values may all differ by chance
MAX_CATEGORIES = 50
MAX_CLASSES_GUESSED = 10  # more whole numbers than this are taken for amounts
AMOUNT = re.compile(r"\D?[-+−]?[\d.,]+([eE][-+]?\d+)?%?")
ID_NAME = re.compile(r"(?i:(.*[ _.])?id|index|rownames|unnamed: \d+)|.*[a-z]I[dD]")


def reason_to_leave_out(column: pd.Series) -> str:
    """Why the column starts unticked, or "" if there is no reason."""
    present = column.dropna()
    distinct = present.nunique()
    if distinct < 2:
        return "the same in every row" if distinct else "empty"
    if ID_NAME.fullmatch(str(column.name)):
        return "named like an id"
    if not is_numeric_dtype(column):
        if stray := stray_text(column):
            return f"numbers, but for {stray!r}, which you can add to gaps"
        if distinct > min(MAX_CATEGORIES, max(FEW_ROWS, len(present) / 2)):
            return f"{distinct:,} different texts, as ids or free text have"
        return ""
    is_dense = float(present.max()) - float(present.min()) < 2 * distinct
    if distinct == len(present) >= FEW_ROWS and is_dense and _is_whole(present):
        return "each row has its own whole number, as with ids"
    return ""


def stray_text(column: pd.Series) -> str:
    """The commonest of a few texts that keep a column of many amounts from being numbers."""
    if is_numeric_dtype(column):
        return ""
    counts = column.value_counts()
    texts = [text for text in counts.index if not re.search(r"\d", str(text))]
    amounts = [text for text in counts.index if AMOUNT.fullmatch(str(text))]
    only_those = len(texts) + len(amounts) == len(counts)
    return texts[0] if only_those and 0 < len(texts) <= 3 and len(amounts) > FEW_ROWS else ""


def copies(column: pd.Series, target: pd.Series) -> bool:
    """Whether the column is the target again, under other labels or in other units."""
    pairs = pd.DataFrame({"x": column, "t": target}).dropna()
    distinct = len(pairs.drop_duplicates())
    if len(pairs) < FEW_ROWS or not 1 < distinct == pairs.x.nunique() == pairs.t.nunique():
        return False
    if 2 * distinct <= len(pairs):  # values repeat, so they do not pair off by chance
        return True
    are_numbers = is_numeric_dtype(column) and is_numeric_dtype(target)
    return are_numbers and abs(pairs.x.astype(float).corr(pairs.t.astype(float))) > 1 - 1e-9


def treatment(column: pd.Series) -> str:
    """What lesson 16's pipeline does with the column."""
    gaps = column.isna().sum()
    if is_numeric_dtype(column):
        kind = "true or false, as 1 or 0" if is_bool_dtype(column) else "numbers"
        return f"{kind}: scaled" + (f"; the median fills {gaps:,} gap(s)" if gaps else "")
    coded = f"text: a feature for each of {column.nunique():,} categories"
    return f"{coded}, and one for {gaps:,} gap(s)" if gaps else coded


def holds_classes(column: pd.Series) -> bool:
    if not is_numeric_dtype(column):
        return True
    return column.nunique() <= MAX_CLASSES_GUESSED and _is_whole(column.dropna())


def as_features(frame: pd.DataFrame) -> pd.DataFrame:
    """Floats and Python's strings, which every version of scikit-learn takes, gaps and all."""
    return frame.astype(
        {name: float if is_numeric_dtype(frame[name]) else object for name in frame}
    )


def as_target(column: pd.Series, classify: bool) -> pd.Series:
    """Amounts as floats, and classes as whole numbers or text. The column has no gaps."""
    if not classify:
        return column.astype(float)
    if is_numeric_dtype(column) and not is_bool_dtype(column) and _is_whole(column):
        return column.astype("int64")
    return column.astype(str).astype(object)


def _is_whole(column: pd.Series) -> bool:
    values = column.astype(float)
    return bool(((values % 1 == 0) & (values.abs() < 2**53)).all())
