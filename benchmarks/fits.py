"""Our estimators against LIBSVM (scikit-learn's SVC and SVR), fastrvm and KernelRidge."""

import warnings
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from sklearn.datasets import load_digits
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVC, SVR

from benchmarks.common import Data, classes, curve, header, race, row, seconds, table
from lecturelib import (
    DualRidge,
    Gaussian,
    Linear,
    NarrowKernelWarning,
    Polynomial,
    RVRegressor,
    SVClassifier,
    SVRegressor,
)

KERNELS = ("linear", "cubic", "Gaussian")
PEER_CAP = 5_000_000
warnings.filterwarnings("ignore", "Solver terminated early")


def pair(kernel: str, features: int, C: float, regress: bool = False) -> tuple[Any, Any]:
    g = 1.0 if features <= 2 else 1 / features
    ours, theirs = {
        "linear": (Linear(), "linear"),
        "cubic": (Polynomial(3, c=1, scale=g), "poly"),
        "Gaussian": (Gaussian(g), "rbf"),
    }[kernel]
    peer = (SVR if regress else SVC)(kernel=theirs, gamma=g, coef0=1, C=C, max_iter=PEER_CAP)
    return (SVRegressor if regress else SVClassifier)(ours, C), peer


def race_fits(ours: Any, peer: Any, data: Data, budget: float) -> tuple[float, float]:
    return race(partial(ours.fit, *data), partial(peer.fit, *data), budget)


def grid() -> None:
    """What users do: try C in {1, 30, 1000} and γ in {1, 10, 100}/D on a standardised table."""
    _grid(SVClassifier, SVC, ["digits", "clusters", "clumps"])


def regression_grid() -> None:
    _grid(SVRegressor, SVR, ["Friedman", "clumpy surface"])


def _grid(estimator: Any, libsvm: Any, names: list[str]) -> None:
    warnings.simplefilter("ignore", NarrowKernelWarning)
    header("Nine fits", "N × D", "ours, s", "LIBSVM, s", "ratio", "worst over 0.2 s", "worst gap")
    everything = []
    for name in names:
        (X, t), results = table(name), []
        for C, gamma in product([1, 30, 1000], np.array([1, 10, 100]) / X.shape[1]):
            ours, peer = estimator(Gaussian(gamma), C), libsvm(C=C, gamma=gamma, max_iter=PEER_CAP)
            results.append((*race_fits(ours, peer, (X, t), 2), ours.duality_gap_))
        _grid_row(name, "{:,} × {}".format(*X.shape), results)
        everything += results
    _grid_row(f"All {len(everything)}", "", everything)


def _grid_row(title: str, shape: str, results: list[tuple[float, float, float]]) -> None:
    a, b, gap = np.transpose(results)
    worst = (a / b)[b > 0.2].max() if b.max() > 0.2 else ""
    row(title, shape, a.sum(), b.sum(), a.sum() / b.sum(), worst, gap.max())


def digits() -> None:
    header("Ten classes, C = 10, γ = 0.001", "ours, s", "SVC, s", "ratio")
    models = SVClassifier(Gaussian(0.001), 10), SVC(C=10, gamma=0.001)
    a, b = race_fits(models[0], models[1], load_digits(return_X_y=True), 5)
    row("digits, 1,797 × 64", a, b, a / b)


def small() -> None:
    header("N = 200", "our slowest, ms", "its slowest, ms", "ratio", "median ratio", "worst gap")
    for regress, names in [(False, ["moons", "ring", "d = 6"]), (True, ["sinc", "wave"])]:
        for name in names:
            data, results = (curve if regress else classes)(name, 200), []
            for kernel, C in product(KERNELS, 10.0 ** np.arange(-2, 7)):
                ours, peer = pair(kernel, data[0].shape[1], C, regress)
                results.append((*race_fits(ours, peer, data, 0.2), ours.duality_gap_))
            a, b, gap = np.transpose(results)
            title = f"{'SVR' if regress else 'SVM'}, {name}"
            row(title, 1e3 * a.max(), 1e3 * b.max(), a.max() / b.max(), np.median(a / b), gap.max())


def medium() -> None:
    """Overlapping classes at a large C, where SMO crawls."""
    _medium([*product(["moons", "d = 6"], KERNELS), ("d = 20", "linear")])


def separable() -> None:
    """In twenty dimensions these kernels separate the classes, so SMO is quick at any C."""
    _medium([("d = 20", "cubic"), ("d = 20", "Gaussian")])


def _medium(cases: list[tuple[str, str]]) -> None:
    header("N = 2,000, C = 1e4", "ours, s", "SVC, s", "ratio", "our gap")
    for name, kernel in cases:
        data = classes(name, 2000)
        ours, peer = pair(kernel, data[0].shape[1], 1e4)
        a, b = race_fits(ours, peer, data, 2)
        capped = " (SVC hit its cap)" if peer.fit_status_ else ""
        row(f"{name}, {kernel}{capped}", a, b, a / b, ours.duality_gap_)


def repeated() -> None:
    """500 points, each some four times, with random labels. It has no peer: SVC hits its cap."""
    header("N = 2,000, linear, C = 5e5", "our slowest of 20, s", "worst gap")
    results = []
    for seed in range(20):
        random = np.random.RandomState(seed)
        distinct, t = random.normal(size=(2000, 8)), random.randint(2, size=2000)
        X, ours = 10 * distinct[random.randint(500, size=2000)], SVClassifier(C=5e5)
        results.append((seconds(partial(ours.fit, X, t)), ours.duality_gap_))
    row("repeated rows with no signal", *np.max(results, axis=0))


def large() -> None:
    header("N = 20,000, d = 20, Gaussian, C = 1", "ours, s", "SVC, s", "ratio", "our gap")
    noise = np.random.RandomState(0).normal(size=(20_000, 21))
    shell = noise[:, 1:], (noise[:, 1:] ** 2).sum(axis=1) + 2 * noise[:, 0] > 19.3
    for name, data in [("clusters", classes("d = 20", 20_000)), ("shell", shell)]:
        ours, peer = pair("Gaussian", 20, 1.0)
        a, b = race_fits(ours, peer, data, 15)
        row(f"{name}, fit", a, b, a / b, ours.duality_gap_)
        a, b = race(partial(ours.predict, data[0]), partial(peer.predict, data[0]), 5)
        row(f"{name}, predict", a, b, a / b, "")


def relevance_vectors() -> None:
    from fastrvm import RVR

    header("N = 1,000", "ours, ms", "fastrvm, ms", "ratio", "our test RMS", "its test RMS")
    for name, gamma in [("sinc", 4.0), ("wave", 1.0), ("Friedman", 0.05)]:
        X, t = curve(name, 5000)
        models = RVRegressor(Gaussian(gamma)), RVR(kernel="rbf", gamma=gamma, fit_intercept=True)
        results = []
        for fifth in range(5):  # the path of a greedy search, and so its time, varies with the draw
            train = np.arange(5000) % 5 == fifth
            times = race_fits(models[0], models[1], (X[train], t[train]), 1)
            errors = (np.sqrt(np.mean((m.predict(X[~train]) - t[~train]) ** 2)) for m in models)
            results.append([*times, *errors])
        a, b, ours, theirs = np.mean(results, axis=0)
        row(name, 1e3 * a, 1e3 * b, a / b, f"{ours:.4f}", f"{theirs:.4f}")


def ridge() -> None:
    header("N = 5,000", "ours, s", "KernelRidge, s", "ratio")
    for name, gamma in [("wave", 1.0), ("Friedman", 0.1)]:
        models = DualRidge(Gaussian(gamma)), KernelRidge(kernel="rbf", gamma=gamma)
        a, b = race_fits(models[0], models[1], curve(name, 5000), 6)
        row(name, a, b, a / b)
