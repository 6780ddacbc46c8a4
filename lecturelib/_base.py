"""What the estimators share: their input checks, and the form y(x) = Σₙ coefₙ k(x, xₙ) + b.

A method's file imports everything private from here.
"""

import warnings
from copy import deepcopy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_regressor
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from lecturelib._common import checks as checks
from lecturelib._common.checks import Array, KernelFunction
from lecturelib._numerics.gram import LazyGram as LazyGram
from lecturelib._numerics.gram import kernel_sum
from lecturelib._numerics.linalg import solve_symmetric as solve_symmetric
from lecturelib.errors import NarrowKernelWarning
from lecturelib.kernels import VECTOR_KERNELS, Gaussian, Linear, evaluate


class KernelModel(BaseEstimator):
    kernel: KernelFunction | None
    kernel_: KernelFunction
    dual_coef_: Array
    _takes_objects = False  # whether it was fitted to strings, sets or the like

    def set_params(self, **params: Any) -> Self:
        if params.get("kernel", self.kernel) is None and any("kernel__" in key for key in params):
            raise ValueError(
                "kernel=None is the linear kernel, which has no parameters to set. "
                f"Give the model a kernel first: {type(self).__name__}(Gaussian())."
            )
        return super().set_params(**params)

    def _inputs(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> tuple[KernelFunction, Array, Array, Array]:
        """The kernel, the points, their targets and their weights, all checked."""
        # A copy, so that later edits of the kernel do not change the fitted model.
        kernel = Linear() if self.kernel is None else deepcopy(self.kernel)
        if isinstance(kernel, type) or not callable(kernel):
            raise ValueError(
                f"kernel must be a kernel such as Gaussian(gamma=1.0), not {kernel!r}. It may also "
                "be a function k(X, Z) that computes the Gram matrix, or looks it up in a table."
            )
        checks.unmasked("y", y)
        t = validate_data(self, y=y)
        if is_regressor(self):
            t = checks.as_points("y", t[:, None])[:, 0]
        self.__dict__.pop("n_features_in_", None)  # objects have no such number to replace it
        self._takes_objects = not isinstance(kernel, VECTOR_KERNELS) and checks.holds_objects(X)
        points = self._validate(X, reset=True)
        check_consistent_length(points, t)
        _warn_if_narrow(kernel, points)
        return kernel, points, t, checks.as_weights(sample_weight, len(points))

    def _points(self, X: ArrayLike) -> Array:
        """New points, checked against those of the fit."""
        check_is_fitted(self, "dual_coef_")
        return self._validate(X, reset=False)

    def _validate(self, X: Any, reset: bool) -> Array:
        if self._takes_objects:
            points = checks.as_objects(X)
            table = X if points.ndim == 2 else points  # only a table has columns to check
            validate_data(self, table, reset=reset, skip_check_array=True)
            return points
        try:
            checks.undated("X", X)
            return validate_data(self, X, dtype=float, reset=reset)
        except (TypeError, ValueError) as error:
            if "string" in str(error) or "sequence" in str(error):
                cure = "Encode X as rows of numbers, or give a kernel k(X, Z) that takes its items."
                raise type(error)(f"{error}\n{cure}") from None
            raise

    def _kernel_sum(self, points: Array, vectors: Array) -> Array:
        """Σₙ dual_coef_[n] k(x, vectors[n]) for each point x."""
        return kernel_sum(self.kernel_, points, vectors, self.dual_coef_.T)

    @property
    def coef_(self) -> Array:
        """The weights w. Only the linear kernel has them in the space of the inputs."""
        check_is_fitted(self, "dual_coef_")
        if not self._is_linear():
            raise AttributeError("coef_ exists only for the linear kernel. Use dual_coef_.")
        return self._weights()

    def _is_linear(self) -> bool:
        return type(self.kernel_) is Linear

    def _weights(self) -> Any:
        raise NotImplementedError


class SupportVectorModel(KernelModel):
    """Stores the support vectors and evaluates y(x). With several machines, each has a row."""

    @staticmethod
    def _centre(kernel: KernelFunction, X: Array) -> tuple[Array, Array | float]:
        """The points to solve with, and the origin that they are measured from.

        With the linear kernel a shift changes only b, and removing a large one saves many digits.
        """
        if type(kernel) is not Linear:
            return X, 0.0
        origin = np.median(X, axis=0)
        return X - origin, origin

    def _store(
        self, kernel: KernelFunction, X: Array, coef: Array, b: Any, origin: Any = 0.0
    ) -> None:
        self.kernel_, self._origin = kernel, origin
        self.support_ = np.flatnonzero(np.atleast_2d(coef).any(axis=0))
        self.support_vectors_ = X[self.support_]
        self.dual_coef_ = coef[..., self.support_]
        self.intercept_ = b - self._weights() @ origin if np.any(origin) else b

    def _weights(self) -> Array:
        return self.dual_coef_ @ (self.support_vectors_ - self._origin)  # (7.8)

    def _y(self, X: ArrayLike) -> Array:
        points = self._points(X)
        if self._is_linear():
            return points @ self._weights().T + self.intercept_
        return self._kernel_sum(points, self.support_vectors_) + self.intercept_  # (7.13), (7.64)

    @property
    def predict_proba(self) -> Any:
        """There are no probabilities: y(x) is a distance."""
        raise AttributeError(
            f"{type(self).__name__} has no probabilities. To classify with them, use RVClassifier, "
            "or scikit-learn's CalibratedClassifierCV(model, ensemble=False)."
        )


def _warn_if_narrow(kernel: KernelFunction, X: Array) -> None:
    """Warn if a typical point resembles no other. Some thirty points, evenly spaced, decide."""
    if type(kernel) is not Gaussian or len(X) < 20:
        return
    rows = np.arange(0, len(X), -(-len(X) // 30))
    K = evaluate(kernel, X[rows], X)
    K[np.arange(len(rows)), rows] = 0
    if np.median(K.max(axis=1)) < 1e-3:
        gamma: Any = Gaussian.from_data(X).gamma
        warnings.warn(
            "The kernel is so narrow that most points resemble no other, and the model can only "
            "memorise them. Scale the features, and try "
            f"Gaussian.from_data(X), which here has gamma={gamma:.2g}.",
            NarrowKernelWarning,
            stacklevel=4,
        )
