"""The recipes of docs/scikit-learn.md, and the errors that scikit-learn's users meet."""

import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.decomposition import KernelPCA
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import log_loss

from lecturelib import DualRidge, Gaussian, SVClassifier, SVRegressor

PAGE = Path(__file__).parents[1] / "docs/scikit-learn.md"


@pytest.fixture(scope="module")
def made():
    names = {}
    for code in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(code, names)
    return SimpleNamespace(**names)


def test_probabilities(made):
    assert log_loss(made.y, made.probabilities) < 0.25
    assert len(np.unique(made.probabilities.round(6), axis=0)) > 140


def test_points_that_are_not_vectors(made):
    X, y = made.X, made.y
    direct = SVClassifier(Gaussian(0.5)).fit(X[::2], y[::2]).pairwise_decisions(X)
    assert made.by_name.pairwise_decisions(made.names) == pytest.approx(direct, abs=1e-5)
    assert list(made.tenses) == ["now", "past"]
    dense = SVClassifier().fit(X, y).pairwise_decisions(X)
    assert made.by_row.pairwise_decisions(made.rows) == pytest.approx(dense, abs=1e-5)


def test_nystroem_is_near_the_full_fit(made):
    full = DualRidge(Gaussian(0.5), lam=0.1).fit(made.X, made.y).predict(made.X)
    assert np.std(made.nystroem.predict(made.X) - full) < 0.05


def test_our_kernels_one_pair_at_a_time(made):
    k, X = Gaussian(0.5), made.X[::10]
    ours = KernelPCA(2, kernel=lambda x, z: k([x], [z]).item()).fit_transform(X)
    assert ours == pytest.approx(KernelPCA(2, kernel="rbf", gamma=0.5).fit_transform(X))


def test_several_targets(made):
    assert made.each.score(made.sepals, made.petals) > 0.8
    peer = KernelRidge(alpha=0.1, kernel="rbf", gamma=0.5).fit(made.sepals, made.petals)
    assert made.a == pytest.approx(peer.dual_coef_)


@pytest.mark.parametrize(
    ("attempt", "cure"),
    [
        (lambda X, t: SVClassifier("precomputed").fit(X, t), "looks it up in a table"),
        (lambda X, t: SVClassifier(Gaussian("scale")).fit(X, t), "Gaussian.from_data"),
        (lambda X, t: SVClassifier().fit(X, t).predict_proba(X), "CalibratedClassifierCV"),
        (lambda X, t: SVClassifier().fit(csr_array(X), t), "toarray"),
        (lambda X, t: SVClassifier(2 * Gaussian()).fit(csr_array(X), t), "toarray"),
        (lambda X, t: SVClassifier().fit(["one", "two"], t), "a kernel k.* that takes its items"),
        (lambda X, t: SVClassifier().fit([{1}, {2}], t), "a kernel k.* that takes its items"),
        (lambda X, t: SVRegressor().fit(X, X), "y should be a 1d array"),
        (lambda X, t: KernelPCA(kernel=Gaussian()).fit(X), r"lambda x, z: k\(\[x\], \[z\]\)"),
        (lambda X, t: Nystroem(Gaussian(), n_components=2).fit(X), "lambda x, z"),
        (lambda X, t: DualRidge().set_params(kernel__gamma=1), r"DualRidge\(Gaussian\(\)\)"),
    ],
)
def test_each_error_on_the_way_gives_its_cure(attempt, cure):
    with pytest.raises((ValueError, TypeError, AttributeError), match=cure):
        attempt(np.eye(2), [0, 1])
