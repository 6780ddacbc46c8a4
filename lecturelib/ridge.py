"""Ridge regression, in its primal and dual forms (Bishop §3.1.4 and §6.1)."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from lecturelib._base import Array, KernelFunction, KernelModel, LazyGram, checks, solve_symmetric
from lecturelib.kernels import Linear


def primal_ridge(Phi: Array, t: Array, lam: float) -> Array:
    """w = (ΦᵀΦ + λI)⁻¹ Φᵀt (3.28): M equations, one for each feature."""
    Phi, t = checks.as_floats(Phi, "Phi"), checks.as_floats(t, "t")
    M = Phi.shape[1]
    return solve_symmetric(Phi.T @ Phi + lam * np.eye(M), Phi.T @ t)


def dual_ridge(K: Array, t: Array, lam: float, *, overwrite: bool = False) -> Array:
    """a = (K + λI)⁻¹ t (6.8): N equations, one for each point. `overwrite` saves copying K."""
    K, t = checks.as_floats(K, "K"), checks.as_floats(t, "t")
    system = K if overwrite else K.copy()
    system[np.diag_indices(len(K))] += lam  # K + λI
    return solve_symmetric(system, t)


class DualRidge(RegressorMixin, KernelModel):
    """Kernel ridge regression, y(x) = Σₙ aₙ k(x, xₙ). It has no bias, so centre the targets.

    It holds the N × N Gram matrix, and refuses at once if that will not fit in memory. The linear
    kernel needs no such matrix when lam > 0, because the primal gives the same model.

    Parameters
    ----------
    kernel : callable, optional
        A kernel such as `Gaussian(gamma=1.0)`, or any function k(X, Z) that returns the Gram
        matrix. X may hold whatever the kernel takes, such as strings. None means `Linear()`.
    lam : float
        λ, the penalty on ‖w‖². A larger λ gives a smoother fit. If λ is so small that K + λI is
        singular, `fit` warns and gives the least-squares fit, which takes twice the memory.
    verbose : bool
        Print the progress of the Gram matrix. The factorisation that follows cannot be interrupted.

    Attributes
    ----------
    a_, dual_coef_ : ndarray
        Two names for the vector a.
    X_fit_ : ndarray
        Every xₙ.

    Examples
    --------
    >>> from lecturelib import DualRidge, Gaussian
    >>> model = DualRidge(Gaussian(gamma=1.0), lam=0.01).fit([[0], [1], [2]], [1, 3, 2])
    >>> model.predict([[1], [50]]).round(1).tolist()
    [3.0, 0.0]
    """

    _w: Array | None = None  # the primal solution, if `fit` found that

    def __init__(
        self, kernel: KernelFunction | None = None, lam: float = 1.0, *, verbose: bool = False
    ) -> None:
        self.kernel = kernel
        self.lam = lam
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit points X to targets y. A row's weight multiplies its squared error."""
        lam = checks.non_negative("lam", self.lam)
        kernel, points, t, weights = self._inputs(X, y, sample_weight)
        # To weight a squared error, multiply that row's features and target by the weight's root.
        root = np.sqrt(weights)
        if type(kernel) is Linear and lam > 0 and points.shape[1] < len(points):
            # The primal has fewer equations, and gives the same model with no Gram matrix.
            w = primal_ridge(root[:, None] * points, root * t, lam)
            a = weights * (t - points @ w) / lam  # (6.4)
        else:
            K = LazyGram(kernel, points).toarray(self.verbose)
            K *= root
            K *= root[:, None]
            w, a = None, root * dual_ridge(K, root * t, lam, overwrite=True)
        self.kernel_, self.X_fit_, self._w = kernel, points.copy(), w
        self.a_ = self.dual_coef_ = a
        return self

    def predict(self, X: ArrayLike) -> Array:
        """y(x) for each point of X."""
        points = self._points(X)
        if self._is_linear():
            return points @ self._weights()
        return self._kernel_sum(points, self.X_fit_)  # (6.9)

    def _weights(self) -> Array:
        return self.a_ @ self.X_fit_ if self._w is None else self._w  # (6.3)
