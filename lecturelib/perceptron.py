"""The kernel perceptron: the SVM's model, trained by correcting one mistake at a time."""

import warnings
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import ClassifierMixin
from sklearn.exceptions import ConvergenceWarning

from lecturelib._base import Array, KernelFunction, LazyGram, SupportVectorModel, checks


class PerceptronStep(NamedTuple):
    """Point n has just been corrected, in this epoch (the first is 1), giving `a` and `b`."""

    epoch: int
    n: int
    a: Array
    b: float


def perceptron_steps(
    K: Array | LazyGram, t: Array, max_epochs: int = 1000
) -> Iterator[PerceptronStep]:
    """Go through the points in order, again and again, and yield each correction."""
    t = checks.as_signs(t)
    _check_gram(K, t)
    a, b, y = np.zeros(len(t), dtype=int), 0.0, np.zeros(len(t))
    for epoch in range(1, checks.whole("max_epochs", max_epochs) + 1):
        for n in range(len(t)):
            if t[n] * y[n] <= 0:  # a mistake, or a point on the boundary
                a[n] += 1
                b += t[n]
                y += t[n] * (K[n] + 1.0)  # keeps y = K(a·t) + b up to date
                yield PerceptronStep(epoch, n, a.copy(), float(b))
        if np.all(t * y > 0):
            return
    message = (
        f"The perceptron still makes mistakes at its cap of {max_epochs} epochs. If the classes "
        "overlap it never stops: use SVClassifier. If not, scale the features or raise max_epochs."
    )
    warnings.warn(message, ConvergenceWarning, stacklevel=2)


def _check_gram(K: Array | LazyGram, t: Array) -> None:
    if not isinstance(K, LazyGram) and checks.as_real(K, "K").shape != t.shape * 2:
        raise ValueError("K must be kernel(X, X), with a row and a column for each label in t.")


class KernelPerceptron(ClassifierMixin, SupportVectorModel):
    """The kernel perceptron, which stops at the first boundary that makes no mistake.

    It visits the rows in the order given, and the result depends on that order. With two classes,
    t = +1 is `classes_[1]`. With more, one perceptron is fitted to each class against the rest,
    the largest y(x) wins, and a tie goes to the class that is first in `classes_`.

    Parameters
    ----------
    kernel : callable, optional
        A kernel such as `Gaussian(gamma=1.0)`, or any function k(X, Z) that returns the Gram
        matrix. X may hold whatever the kernel takes, such as strings. None means `Linear()`.
    max_epochs : int
        The most passes through the rows. If the classes overlap, `fit` stops there and warns.
    verbose : bool
        Print each epoch's progress.

    Attributes
    ----------
    a_ : ndarray
        How often each row was corrected.
    support_, support_vectors_ : ndarray
        The numbers of the rows that ever were, and the rows themselves.
    dual_coef_, intercept_ : ndarray, float
        Their aₙtₙ, and b. With over two classes, these and `a_` have a row for each class.

    Examples
    --------
    >>> from lecturelib import Gaussian, KernelPerceptron
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> KernelPerceptron(Gaussian(gamma=1.0)).fit(X, [0, 1, 1, 0]).predict(X).tolist()
    [0, 1, 1, 0]
    """

    def __init__(
        self, kernel: KernelFunction | None = None, max_epochs: int = 1000, *, verbose: bool = False
    ) -> None:
        self.kernel = kernel
        self.max_epochs = max_epochs
        self.verbose = verbose

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit points X to labels y."""
        kernel, points, labels, _ = self._inputs(X, y)
        classes = checks.as_classes(labels)

        K = LazyGram(kernel, points)
        pluses = classes[1:] if len(classes) == 2 else classes
        rows = [self._train(K, np.where(labels == plus, 1.0, -1.0)) for plus in pluses]
        coef = rows[0] if len(classes) == 2 else np.array(rows)

        self.classes_ = classes
        self.a_ = abs(coef).astype(int)
        self._store(kernel, points, coef, coef.sum(axis=-1))
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """y(x), which is not a probability. With three classes or more, a column for each."""
        return self._y(X)

    def predict(self, X: ArrayLike) -> Array:
        """The class of each point of X."""
        y = self._y(X)
        return self.classes_[(y > 0).astype(int) if y.ndim == 1 else y.argmax(axis=1)]

    def _train(self, K: Array | LazyGram, t: Array) -> Array:
        """The products aₙtₙ after the last step."""
        epoch = 0
        for count, step in enumerate(perceptron_steps(K, t, self.max_epochs)):
            if self.verbose and step.epoch > epoch:
                print(f"epoch {step.epoch}: {count} corrections so far", flush=True)
            epoch = step.epoch
        return step.a * t  # there is always a step, since y starts at 0
