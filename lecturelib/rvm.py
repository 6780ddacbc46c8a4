"""The relevance vector machine (Bishop §7.2): sparse Bayesian learning with A = K, and a bias.

The functions are the whole method. They start with every column, at N³ operations a step. The
estimators climb the same evidence from no columns, adding one at a time (§7.2.2), which is far
quicker. A fitted model is y(x) = kernel_(x, relevance_vectors_) @ dual_coef_ + intercept_.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, softmax
from sklearn.base import ClassifierMixin, RegressorMixin

from lecturelib._common.checks import Array, as_classes
from lecturelib._numerics.rvm_model import RelevanceVectorModel
from lecturelib._numerics.rvm_model import _CentredLinear as _CentredLinear  # for old pickles
from lecturelib._numerics.rvm_search import Basis, search_classes, search_regression
from lecturelib.sbl import mean_and_covariance, solve_sbl


def with_bias(K: Array) -> Array:
    """Φ for the model (7.78): a column of ones, then a column for each point."""
    return np.column_stack([np.ones(len(K)), K])


def fit_rvm(K: Array, t: Array) -> tuple[Array, Array, Array, float]:
    """Regression. Returns the relevance vectors' rows, μ and Σ for (b, w), and σ²."""
    found = solve_sbl(K - K.mean(axis=0), t - t.mean(), tol=1e-4)  # a free bias absorbs the means
    kept = np.flatnonzero(found.prior_var)
    v = np.r_[np.inf, found.prior_var[kept]]  # the bias has a flat prior
    mu, Sigma = mean_and_covariance(with_bias(K[:, kept]), t, v, found.noise_var)
    return kept, mu, Sigma, found.noise_var


def rvm_prediction(Phi: Array, mu: Array, Sigma: Array, noise_var: float) -> tuple[Array, Array]:
    """The mean (7.90) and the variance (7.91) of the target, for each row φ(x) of Φ."""
    return Phi @ mu, noise_var + (Phi @ Sigma * Phi).sum(axis=1)


def laplace_step(Phi: Array, t: Array, v: Array, w: Array) -> tuple[Array, Array]:
    """For labels t = ±1: Newton's step from w toward the most probable weights, and Σ."""
    y = Phi @ w
    gradient = Phi.T @ (t * expit(-t * y)) - w / v  # (7.110)
    B = expit(y) * expit(-y)
    Sigma = np.linalg.inv(Phi.T * B @ Phi + np.diag(1 / v))  # (7.113)
    return w + Sigma @ gradient, Sigma


def fit_rvm_classifier(K: Array, t: Array, steps: int) -> Array:
    """The weights (b, w). Take turns at Laplace's step and at EM's update of the variances."""
    Phi = with_bias(K)
    w, v = np.zeros(len(K) + 1), np.r_[np.inf, np.ones(len(K))]
    for _ in range(steps):
        w, Sigma = laplace_step(Phi, t, v, w)
        v[1:] = w[1:] ** 2 + Sigma.diagonal()[1:]
    return w


class RVRegressor(RegressorMixin, RelevanceVectorModel):
    """Regression with error bars, and no C or ε to choose. `kernel=None` is `Linear()`.

    The bias has a flat prior, so the fit depends on neither the units nor the zero of the target.
    With the linear kernel the same goes for each feature: `kernel_` standardises them.

    After `fit`: `relevance_` (row numbers), `relevance_vectors_`, `dual_coef_` (the posterior mean
    of their weights), `prior_var_`, `intercept_` (b) and `noise_var_`. `verbose` prints progress.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        kernel, points, t, _ = self._inputs(X, y)
        fit = search_regression(Basis(kernel, points), t, self.verbose)  # fit_rvm's quicker road
        self.kernel_, self.relevance_, self.relevance_vectors_ = kernel, fit.rows, points[fit.rows]
        self.intercept_, self.dual_coef_ = float(fit.mean[0]), fit.mean[1:]
        self.prior_var_, self.noise_var_, self._root = fit.prior_var, fit.noise_var, fit.root
        return self

    def predict(self, X: ArrayLike, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The mean (7.90), and if asked the standard deviation (7.91), which includes the noise."""
        points = self._points(X)
        if not return_std:
            return self._y(points)
        return self._y(points), np.sqrt(self.noise_var_ + self._variance_of_y(points, self._root))


class RVClassifier(ClassifierMixin, RelevanceVectorModel):
    """Classification with probabilities, and no C to choose. `kernel=None` is `Linear()`.

    With two classes, t = +1 is `classes_[1]`. With more, one machine is fitted to each class
    against the rest, and their probabilities are scaled to add up to 1.

    After `fit`: `relevance_` (row numbers), `relevance_vectors_`, `dual_coef_` (their most probable
    weights), `prior_var_` and `intercept_` (b). With more than two classes the last three have a
    row for each class. `verbose` prints progress.
    """

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        kernel, points, labels, _ = self._inputs(X, y)
        classes = as_classes(labels)

        basis, fits = Basis(kernel, points), []
        for plus in classes[1:] if len(classes) == 2 else classes:
            t = np.where(labels == plus, 1.0, -1.0)
            fits.append(search_classes(basis, t, self.verbose))  # fit_rvm_classifier's quicker road
        rows = np.unique(np.concatenate([fit.rows for fit in fits]))
        coef, prior_var = np.zeros((2, len(fits), len(rows)))
        for n, fit in enumerate(fits):
            places = np.searchsorted(rows, fit.rows)
            coef[n, places], prior_var[n, places] = fit.mean[1:], fit.prior_var
        b = np.array([fit.mean[0] for fit in fits])

        self.kernel_, self.classes_ = kernel, classes
        self.relevance_, self.relevance_vectors_ = rows, points[rows]
        kept = 0 if len(classes) == 2 else slice(None)
        self.prior_var_, self.intercept_, self.dual_coef_ = prior_var[kept], b[kept], coef[kept]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """y(x): the log odds of `classes_[1]`, or with more classes, of each against the rest."""
        return self._y(self._points(X))

    def predict_proba(self, X: ArrayLike) -> Array:
        """A column for each class, at the most probable weights (7.108)."""
        y = self.decision_function(X)
        return expit(np.column_stack([-y, y])) if y.ndim == 1 else softmax(log_expit(y), axis=1)

    def predict(self, X: ArrayLike) -> Array:
        y = self.decision_function(X)
        return self.classes_[(y > 0).astype(int) if y.ndim == 1 else y.argmax(axis=1)]
