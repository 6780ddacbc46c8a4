"""The relevance vector machine (Bishop §7.2): sparse Bayesian learning with A = K, and a bias.

The functions are the whole method. They start with every column, at N³ operations a step. The
estimators climb the same evidence from no columns, adding one at a time (§7.2.2), which is far
faster. A fitted model is y(x) = kernel_(x, relevance_vectors_) @ dual_coef_ + intercept_.

The posterior takes the relevance vectors as given, although they were chosen to fit the same data.
So it is too sure, often by far. The estimators measure by how much, with five-fold
cross-validation, and correct their error bars and probabilities.
"""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, softmax
from sklearn.base import ClassifierMixin, RegressorMixin

from lecturelib._base import Array, KernelFunction, checks
from lecturelib._numerics.rvm_model import RelevanceVectorModel, _CentredLinear  # noqa: F401
from lecturelib._numerics.rvm_search import Basis, GaussianNoise, TwoClasses, search
from lecturelib.sbl import mean_and_covariance, solve_sbl


def with_bias(K: Array) -> Array:
    """Φ for the model (7.78): a column of ones, then a column for each point."""
    return np.column_stack([np.ones(len(K)), checks.as_floats(K)])


def fit_rvm(K: Array, t: Array) -> tuple[Array, Array, Array, float]:
    """Regression. Returns the relevance vectors' rows, μ and Σ for (b, w), and σ²."""
    K, t = map(checks.as_floats, (K, t))
    found = solve_sbl(K - K.mean(axis=0), t - t.mean(), tol=1e-4)  # a free bias absorbs the means
    kept = np.flatnonzero(found.prior_var)
    v = np.r_[np.inf, found.prior_var[kept]]  # the bias has a flat prior
    mu, Sigma = mean_and_covariance(with_bias(K[:, kept]), t, v, found.noise_var)
    return kept, mu, Sigma, found.noise_var


def rvm_prediction(Phi: Array, mu: Array, Sigma: Array, noise_var: float) -> tuple[Array, Array]:
    """The mean (7.90) and the variance (7.91) of the target, for each row φ(x) of Φ."""
    Phi, mu, Sigma = map(checks.as_floats, (Phi, mu, Sigma))
    return Phi @ mu, noise_var + (Phi @ Sigma * Phi).sum(axis=1)


def laplace_step(Phi: Array, t: Array, v: Array, w: Array) -> tuple[Array, Array]:
    """For labels t = ±1: Newton's step from w toward the most probable weights, and Σ."""
    Phi, t, v, w = map(checks.as_floats, (Phi, t, v, w))
    y = Phi @ w
    gradient = Phi.T @ (t * expit(-t * y)) - w / v  # (7.110)
    B = expit(y) * expit(-y)
    Sigma = np.linalg.inv(Phi.T * B @ Phi + np.diag(1 / v))  # (7.113)
    return w + Sigma @ gradient, Sigma


def fit_rvm_classifier(K: Array, t: Array, steps: int) -> Array:
    """The weights (b, w). Alternate Laplace's step with EM's update of the variances."""
    Phi, t = with_bias(K), checks.as_signs(t)
    w, v = np.zeros(len(K) + 1), np.r_[np.inf, np.ones(len(K))]
    for _ in range(steps):
        w, Sigma = laplace_step(Phi, t, v, w)
        v[1:] = w[1:] ** 2 + Sigma.diagonal()[1:]
    return w


class RVRegressor(RegressorMixin, RelevanceVectorModel):
    """Regression with error bars, and no C or ε to choose.

    The bias has a flat prior, so the fit depends on neither the units nor the zero of the target.

    The first use of `return_std`, `noise_var_` or `prior_var_` fits five more models, each to four
    fifths of the data. If their errors on the rest are clearly larger than (7.91) predicts, every
    variance is multiplied by the ratio. That widens the error bars, and leaves the mean as it is.
    For this the model, and so a pickle of it, keeps a copy of the training data.

    Parameters
    ----------
    kernel : callable, optional
        A kernel such as `Gaussian(gamma=1.0)`, or any function k(X, Z) that returns a matrix. It
        need not be positive semidefinite, and may take strings or other objects. The default is
        `Linear()`.
    verbose : bool
        Print a line for each round of the search.

    Attributes
    ----------
    relevance_, relevance_vectors_ : array
        The row numbers of the relevance vectors, and those rows.
    dual_coef_, intercept_ : array, float
        The posterior mean of their weights, and of the bias b.
    noise_var_, prior_var_ : float, array
        The variances of the noise, and of each weight's prior.
    kernel_ : callable
        The kernel that the weights belong to. It standardises the features if `kernel` is
        `Linear`, or a `Polynomial` whose terms would otherwise be lost in rounding.

    Examples
    --------
    >>> from lecturelib import Gaussian, RVRegressor
    >>> from lecturelib.datasets import sinc
    >>> model = RVRegressor(Gaussian(gamma=0.1)).fit(*sinc(100, noise=0.1))
    >>> mean, std = model.predict([[0.0]], return_std=True)
    >>> print(len(model.relevance_), mean.round(1), std.round(1))
    4 [1.] [0.1]
    """

    def _fit(self, kernel: KernelFunction, X: Array, t: Array) -> None:
        if t.any() and not 1e-100 < abs(t).max() < 1e100:
            raise ValueError(f"y is of size {abs(t).max():.0e}, too extreme to square. Rescale it.")
        level, unit = (t.mean(), t.std()) if np.ptp(t) else (t[0], abs(t[0]) or 1.0)
        # The same model as fit_rvm, by Tipping and Faul's sequential algorithm.
        fit = search(Basis(kernel, X), partial(GaussianNoise, (t - level) / unit), self.verbose)
        self.kernel_, self.relevance_, self.relevance_vectors_ = kernel, fit.rows, X[fit.rows]
        self.intercept_, self.dual_coef_ = float(level + unit * fit.mean[0]), unit * fit.mean[1:]
        self._prior_var, self._noise_var = unit**2 * fit.prior_var, float(unit**2 * fit.noise_var)
        self._root = unit * fit.root

    @property
    def noise_var_(self) -> float:
        """The noise variance σ². It includes whatever part of the targets the model cannot fit."""
        return self._noise_var * self._scale()

    @property
    def prior_var_(self) -> Array:
        """The prior variance of each relevance vector's weight.

        The weights are independent under the prior, unless the kernel is so wide that its columns
        had to be orthogonalised. Then these are the diagonal of the prior's covariance.
        """
        return self._prior_var * self._scale()

    def predict(self, X: ArrayLike, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The mean (7.90), and if asked the standard deviation (7.91), which includes the noise.

        The error bars hold for points like the training points. They do not grow far from them.
        """
        points = self._points(X)
        if not return_std:
            return self._y(points)
        # The same as rvm_prediction, from a square root of Σ, which is more accurate.
        var = self._noise_var + self._variance_of_y(points, self._root)
        return self._y(points), np.sqrt(self._scale() * var)

    def _cross_validate(self) -> float:
        """The factor for the variances: the noise that held-out errors imply, over the fit's."""
        N, squares = len(self._t), 0.0
        if N <= 2:
            return 1.0
        for model, X, t in self._folds(np.arange(N)):
            # By (7.91), an error's variance is this many times the noise's.
            factor = 1 + model._variance_of_y(X, model._root) / model._noise_var
            squares += np.sum((t - model._y(X)) ** 2 / factor)
        if squares / N < self._noise_var * (1 + np.sqrt(2 / N)):  # within one standard error
            return 1.0
        return squares / (N - 2) / self._noise_var  # N − 2, as in the variance of Student's t

    def __setstate__(self, state: dict[str, Any]) -> None:
        renamed = {"noise_var_": "_noise_var", "prior_var_": "_prior_var"}  # since release 0.2.0
        super().__setstate__({renamed.get(name, name): value for name, value in state.items()})


class RVClassifier(ClassifierMixin, RelevanceVectorModel):
    """Classification with probabilities, and no C to choose.

    With two classes, t = +1 is `classes_[1]`. With more, one machine is fitted to each class
    against the rest, and their probabilities are scaled to add up to 1.

    The first call of `predict_proba` fits five more models, each to four fifths of the data. If
    they are clearly surer than they are right on the rest, y(x) is scaled down before it becomes
    a probability (temperature scaling). That changes no predicted class. For this the model, and so
    a pickle of it, keeps a copy of the training data.

    Parameters
    ----------
    kernel : callable, optional
        A kernel such as `Gaussian(gamma=1.0)`, or any function k(X, Z) that returns a matrix. It
        need not be positive semidefinite, and may take strings or other objects. The default is
        `Linear()`.
    verbose : bool
        Print a line for each round of the search.

    Attributes
    ----------
    relevance_, relevance_vectors_ : array
        The row numbers of the relevance vectors, and those rows.
    dual_coef_, intercept_, prior_var_ : array
        Their most probable weights, the bias b, and the weights' prior variances. With more than
        two classes, each has a row for each class.
    kernel_ : callable
        The kernel that the weights belong to, as for `RVRegressor`.

    Examples
    --------
    >>> from lecturelib import Gaussian, RVClassifier
    >>> from lecturelib.datasets import ripley
    >>> X, t, X_test, t_test = ripley()
    >>> model = RVClassifier(Gaussian(gamma=4)).fit(X, t)
    >>> sure = model.predict_proba(X_test).max(axis=1).mean()
    >>> print(f"{sure:.0%} sure, and {model.score(X_test, t_test):.0%} right")
    90% sure, and 90% right
    """

    def _fit(self, kernel: KernelFunction, X: Array, labels: Array) -> None:
        classes = checks.as_classes(labels)
        basis, fits = Basis(kernel, X), []
        for plus in classes[1:] if len(classes) == 2 else classes:
            t = np.where(labels == plus, 1.0, -1.0)
            # The same model as fit_rvm_classifier, by Tipping and Faul's sequential algorithm.
            fits.append(search(basis, partial(TwoClasses, t, laplace_step), self.verbose))
        rows = np.unique(np.concatenate([fit.rows for fit in fits]))
        coef, prior_var = np.zeros((2, len(fits), len(rows)))
        for n, fit in enumerate(fits):
            columns = np.searchsorted(rows, fit.rows)
            coef[n, columns], prior_var[n, columns] = fit.mean[1:], fit.prior_var
        b = np.array([fit.mean[0] for fit in fits])

        self.kernel_, self.classes_ = kernel, classes
        self.relevance_, self.relevance_vectors_ = rows, X[rows]
        kept = 0 if len(classes) == 2 else slice(None)
        self.prior_var_, self.intercept_, self.dual_coef_ = prior_var[kept], b[kept], coef[kept]

    def decision_function(self, X: ArrayLike) -> Array:
        """y(x), which favours `classes_[1]`. With more classes, a column for each."""
        return self._y(self._points(X))

    def predict(self, X: ArrayLike) -> Array:
        """The most probable class."""
        y = self.decision_function(X)
        return self.classes_[(y > 0).astype(int) if y.ndim == 1 else y.argmax(axis=1)]

    def predict_proba(self, X: ArrayLike) -> Array:
        """A column for each class: (7.108), with y(x) scaled down if it is too sure."""
        return _probabilities(self.decision_function(X) * self._scale())

    def _cross_validate(self) -> float:
        """The factor for y(x) that makes held-out predictions as sure as they are right."""
        _, index, counts = np.unique(self._t, return_inverse=True, return_counts=True)
        rows = np.flatnonzero(counts[index] > 1)  # each model must see every class
        folds = [(model._y(X), t) for model, X, t in self._folds(rows)]
        if not folds:
            return 1.0
        y, t = map(np.concatenate, zip(*folds))
        p = _probabilities(y)
        sure, right = p.max(axis=1), np.sum(self.classes_[p.argmax(axis=1)] == t)
        if sure.sum() - right <= np.sqrt(sure @ (1 - sure)):  # within one standard error
            return 1.0
        scales = np.geomspace(0.01, 1, 50)
        return min(scales, key=lambda s: abs(_probabilities(s * y).max(axis=1).sum() - right))


def _probabilities(y: Array) -> Array:
    return expit(np.column_stack([-y, y])) if y.ndim == 1 else softmax(log_expit(y), axis=1)
