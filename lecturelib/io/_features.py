"""How a table's columns become a model's features, as plain data that a text file can hold."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler

from lecturelib.io._libsvm_data import ranges_of


@dataclass(frozen=True)
class Feature:
    """A column's number, or with `category`, 1 if the column holds that value and 0 if not."""

    column: str
    fill: float | str | None = None  # what a gap becomes
    category: float | str | None = None  # "" is the category of gaps
    scaled_from: tuple[float, float] = (-1.0, 1.0)  # the values that become −1 and +1


def features_after(step: Any, features: list[Feature]) -> list[Feature]:
    """What a fitted step of scikit-learn's makes of these features."""
    raw = all(f.category is None and f.scaled_from == (-1, 1) for f in features)
    if step == "drop" or not features:
        return []
    if step == "passthrough" or getattr(step, "func", step) is None:
        return features
    if type(step) is Pipeline:
        for _, part in step.steps:
            features = features_after(part, features)
        return features
    if type(step) is ColumnTransformer and not step.transformer_weights:
        parts = [(part, _chosen(step, keys, features)) for _, part, keys in step.transformers_]
        return [f for part, chosen in parts for f in features_after(part, chosen)]
    if type(step) in (StandardScaler, MinMaxScaler) and not getattr(step, "clip", False):
        low, high = np.transpose([f.scaled_from for f in features])  # of any earlier scaler
        ends = (high + low) / 2 + (high - low) / 2 * ranges_of(step).T
        return [replace(f, scaled_from=tuple(new)) for f, new in zip(features, ends.T)]
    if type(step) is SimpleImputer and raw and all(f.fill is None for f in features):
        if not step.add_indicator and plain(step.missing_values) == "":
            fills = zip(features, step.statistics_)  # NaN, for a column of gaps, which it drops
            return [replace(f, fill=plain(fill)) for f, fill in fills if fill == fill]
    elif type(step) is OneHotEncoder and raw:
        options = step.drop, step.min_frequency, step.max_categories
        if all(option is None for option in options):
            return [new for pair in zip(features, step.categories_) for new in _one_hot(*pair)]
    raise ValueError(
        f"A saved model cannot hold the step {step!r} at that place. Use SimpleImputer, then "
        "OneHotEncoder, then StandardScaler or MinMaxScaler, with their usual options."
    )


def _chosen(step: ColumnTransformer, keys: Any, features: list[Feature]) -> list[Feature]:
    """The features that a ColumnTransformer picks by names, positions, a slice or a mask."""
    import pandas as pd

    with warnings.catch_warnings(action="ignore"):  # scikit-learn 1.6 warns of the remainder's keys
        by_name = isinstance(keys.start or keys.stop if type(keys) is slice else [*keys, 0][0], str)
        series = pd.Series(features, getattr(step, "feature_names_in_", None))
        return list((series.loc if by_name else series.iloc)[keys])


def _one_hot(feature: Feature, values: Any) -> list[Feature]:
    """A file shows no difference between None, NaN and "", nor a space before a text."""
    categories = [plain(value) for value in values]
    in_a_file = {str(category).lstrip(" ") for category in categories}
    unfilled_gap = "" in in_a_file and feature.fill not in (None, "")
    if len(in_a_file) < len(categories) or unfilled_gap:
        raise ValueError(
            f"Some categories of {feature.column!r} would look alike in a file. Strip the spaces "
            "from its texts, make each None or empty text NaN, and fit again."
        )
    return [replace(feature, category=category) for category in categories]


def plain(value: Any) -> Any:
    """A label, category or fill as JSON holds it, with "" for a gap."""
    import pandas as pd

    if pd.isna(value):
        return ""
    if not isinstance(value, str | int | float | np.integer | np.bool_ | np.floating):
        raise ValueError(f"A saved model cannot hold {value!r}. Make it text, and fit again.")
    return value.item() if isinstance(value, np.generic) else value
