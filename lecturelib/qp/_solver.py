"""Which method runs when.

SMO's steps are cheap, but at large C it needs millions of them. Newton's steps do not mind C, but
each costs a factorisation. So SMO runs until it has cost about as much as Newton would. A kernel
of low rank makes Newton's steps cheap, and skips SMO. The duality gap says when to stop.

| Problem            | When SMO is not enough | To finish exactly                   |
|--------------------|------------------------|-------------------------------------|
| small, or low rank | `_interior.py`         | the active set of `_working_set.py` |
| any other          | `_newton.py`           | the same                            |
"""

import warnings
from dataclasses import replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from lecturelib._common.checks import Array, symmetric
from lecturelib._numerics.gram import LazyGram, block, sparse_product
from lecturelib._numerics.linalg import EPS, cholesky, numpys_threads
from lecturelib.errors import IndefiniteKernelWarning, NotSeparableError
from lecturelib.qp._interior import ByFeatures, ByPoints, factorise, interior_point
from lecturelib.qp._newton import LARGEST, proximal_rounds
from lecturelib.qp._working_set import active_set, make_feasible, run_smo
from lecturelib.qp.problem import DualProblem, DualSolution

SMALL = 400  # points for which a full factorisation takes milliseconds
MAX_ROUNDS = 200  # of each method
PROMISED_GAP = 1e-6
USELESS_GAP = 0.1
KKT_TOLERANCE = 1e-5  # as a share of the violation at β = 0


def solve_dual(problem: DualProblem, verbose: bool = False) -> DualSolution:
    """The optimum to a relative gap of 1e-6 or better, or a warning that says why not.

    A gap above 0.1 is a `ValueError`. With infinite bounds, as for the hard margin, there may be no
    optimum: that is a `NotSeparableError`.
    """
    if not np.isfinite(problem.targets).all():
        raise ValueError("The targets must be finite. Remove those rows, or fill them in.")
    is_boxed = np.isfinite(problem.upper - problem.lower).all()
    with numpys_threads().limit(limits=1):
        solution = (_solve if is_boxed else _solve_unbounded)(problem, verbose)
    if not solution.gap <= PROMISED_GAP:
        message = (
            f"The solver stopped at a relative duality gap of {solution.gap:.1e}, at the limit of "
            f"floating point or its cap of {MAX_ROUNDS} rounds. Scale the features, or lower C."
        )
        if not solution.gap <= USELESS_GAP:
            raise ValueError(message)
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return solution


def _solve_unbounded(problem: DualProblem, verbose: bool) -> DualSolution:
    """Raise a ceiling until no multiplier touches it: the answer is then that for no ceiling."""

    def capped(ceiling: float) -> DualProblem:
        lower, upper = np.maximum(problem.lower, -ceiling), np.minimum(problem.upper, ceiling)
        return DualProblem(problem.K, problem.targets, lower, upper)

    # Squared distances in feature space set the units: multipliers go as targets / distance².
    distances = problem.diagonal + problem.diagonal[0] - 2 * problem.K[0][problem.point]
    spread, size = max(abs(distances).max(), 1e-100), np.ptp(problem.targets) / 2 or 1.0
    for ceiling in np.array([1e5, 1e9, 1e13]) * size / spread:
        found = _solve(capped(ceiling), verbose)
        beta, r = found.beta, problem.residual(found.beta)
        if abs(beta).max() < ceiling:
            solution = capped(abs(beta).max() * (1 + 1e-9)).solution(beta, r)
            return replace(solution, convex=found.convex)
        # 2w / Σa joins a point in one class's convex hull to a point in the other's.
        if 4 * beta @ (problem.targets - r) <= 1e-14 * spread * abs(beta).sum() ** 2:
            break
    raise NotSeparableError(
        "The classes are not separable with this kernel (or only by a margin too thin to "
        "compute), so there is no hard margin. Use a finite C, or another kernel."
    )


def _solve(problem: DualProblem, verbose: bool) -> DualSolution:
    N = len(problem.K)
    sample = block(problem.K, np.linspace(0, N - 1, min(N, SMALL)).astype(int))
    convex = _is_convex(problem.K, sample)
    search = Search(replace(problem, K=sample) if N <= SMALL else problem, verbose)
    if search.scale <= 0:
        return replace(search.best, convex=convex)
    # Factors of K may err by this much, which the exact methods then correct.
    tol = 1e-4 * search.scale / (problem.upper - problem.lower).max()

    if not convex:  # the interior point and Newton's method need a single maximum
        search.smo()
    elif N > SMALL:
        rank = int(np.clip(N / 30, SMALL / 4, SMALL / 2))
        low_rank = factorise(sample, tol, rank) is not None
        G = factorise(problem.K, tol, min(2 * rank, 20_000_000 // N)) if low_rank else None
        if G is None:
            search.smo()
        else:
            search.interior_point(ByFeatures(G))
        suits_active_set = search.count_violators() <= 30 and search.free().sum() <= SMALL / 2
        if not (suits_active_set or search.is_done()):
            search.newton()
    elif N <= 250 or not search.try_smo():  # with fewer, the interior point is always as quick
        G = factorise(sample, tol, N // 2)
        search.interior_point(ByPoints(sample) if G is None else ByFeatures(G))
    if N <= SMALL or not search.is_done():
        search.active_set()
    if N <= SMALL and search.best.gap > 0.1 * PROMISED_GAP:
        # Where β is not unique, the interior point holds large values that cancel and cost digits.
        # Climbing from 0 finds a sparse β instead.
        again = Search(search.problem, verbose)
        again.active_set()
        search = min(search, again, key=lambda attempt: attempt.best.gap)
    return replace(search.best, convex=convex)


def _is_convex(K: Array | LazyGram, sample: Array) -> bool:
    if isinstance(K, LazyGram) and K.is_inner_product():
        return True
    symmetric(sample)
    rounding = 1e-13 * len(sample) * abs(sample).max() + 1e-300
    if cholesky(sample + rounding * np.eye(len(sample))) is not None:
        return True
    name = getattr(K.kernel, "__name__", K.kernel) if isinstance(K, LazyGram) else "K"
    message = f"{name} is not positive semidefinite: the fit may be only a local optimum."
    warnings.warn(message, IndefiniteKernelWarning, stacklevel=4)
    return False


class Search:
    """A feasible β on its way to the optimum, and a way to move it by each method."""

    def __init__(self, problem: DualProblem, verbose: bool) -> None:
        self.problem, self.verbose = problem, verbose
        self.beta, self.r = np.zeros(len(problem.targets)), problem.targets.copy()
        self.best = problem.solution(self.beta, self.r)
        self.scale = self.violation = problem.violation(self.beta, self.r)
        self.stalls = 0  # rounds that rounding errors kept from gaining anything

    def free(self) -> Array:
        return (self.problem.lower < self.beta) & (self.beta < self.problem.upper)

    def kkt_errors(self) -> Array:
        """How far each variable breaks its KKT condition. It is 0 or less if it does not."""
        slope = self.r - self.problem.bias(self.beta, self.r)
        up = np.where(self.beta < self.problem.upper, slope, -np.inf)
        return np.maximum(up, np.where(self.beta > self.problem.lower, -slope, -np.inf))

    def count_violators(self) -> int:
        """How many variables are at a bound, and should leave it."""
        return int(np.count_nonzero(~self.free() & (self.kkt_errors() > self.noise())))

    def noise(self) -> float:
        """About how wrong floating point makes the residual."""
        lengths = np.sqrt(abs(self.problem.diagonal))
        products = lengths.max() * np.linalg.norm(lengths * self.beta)
        return EPS * float(4 * abs(self.problem.targets).max() + products)

    def is_done(self) -> bool:
        if self.violation <= 8 * self.noise():  # more work would only change the rounding errors
            return self.best.gap <= PROMISED_GAP
        return self.violation <= KKT_TOLERANCE * self.scale and self.best.gap <= PROMISED_GAP / 2

    def try_smo(self) -> bool:
        """For a small problem: a few steps, and more if they go well. True if it is nearly done."""
        N = len(self.problem.K)
        goes_well = self._smo_round(N, 0.3 * self.scale, N // 3) < N // 3
        return goes_well and self._smo_round(N, 2e-3 * self.scale, 2 * N) < 2 * N

    def smo(self) -> None:
        """Rounds on working sets, until Newton's method looks cheaper."""
        N, spent = len(self.problem.K), 0.0
        for count in range(MAX_ROUNDS):
            K = self.problem.K
            # Keep all of K if that is cheap, or if many of its rows would be made again and again.
            is_worth_keeping = N <= 2000 or np.count_nonzero(self.beta) > N / 16
            if isinstance(K, LazyGram) and N <= LARGEST and is_worth_keeping:
                self.problem = replace(self.problem, K=K.toarray())
            is_lazy = isinstance(self.problem.K, LazyGram)
            size = max(600, N // 20) + int(1.2 * self.free().sum())  # the free variables, and more
            size = N if size > 0.3 * N and not is_lazy else min(size, N, LARGEST)
            most = 6 * size if size < N else N
            steps = self._smo_round(size, 0.05 * self.violation, most)

            # Measured costs in nanoseconds: of steps and kernel values, or factors and products.
            spent += steps * (3000 + 1.6 * size)
            if size < N:
                spent += 5 * size * (size + N if is_lazy else size)
            F = self.free().sum()
            newton = 0.02 * float(F + self.count_violators()) ** 3 + (48 if is_lazy else 12) * F * N
            is_coarse = steps < most and self.violation > 0.3 * self.scale  # the set was too small
            if self.is_done() or (count and spent > newton and not is_coarse):
                return

    def _smo_round(self, size: int, goal: float, most: int) -> int:
        problem, N = self.problem, len(self.problem.K)
        # One variable for each point: the one in use, or else the one that breaks KKT more.
        choice = np.where(self.beta != 0, np.inf, self.kkt_errors()).reshape(-1, N).argmax(axis=0)
        V = self._working_set(choice * N + np.arange(N), size)
        beta, part = self.beta.copy(), self.beta[V]
        bounds = problem.lower[V], problem.upper[V]
        steps = run_smo(block(problem.K, problem.point[V]), self.r[V], part, *bounds, goal, most)
        beta[V] = part
        self._move("SMO", beta, known=(self.beta, self.r))
        return steps

    def interior_point(self, equations: ByFeatures | ByPoints) -> None:
        problem = self.problem
        middle = np.mean(problem.bias_limits(0 * self.beta, problem.targets))
        beta = interior_point(equations, problem.targets - middle, problem.lower, problem.upper)
        self._move("interior point", beta)

    def newton(self) -> None:
        self.stalls = 0
        for beta, r in proximal_rounds(self.problem, self.beta, self.r, MAX_ROUNDS):
            self._move("Newton", beta, known=(beta, r))
            if self.is_done() or self.stalls == 3:
                return

    def active_set(self) -> None:
        problem, self.stalls = self.problem, 0
        if self.beta is not self.best.beta and self.best.beta.any():
            self._move("back to the best", self.best.beta)
        size = len(self.beta) if len(problem.K) <= SMALL else SMALL  # a step costs size³
        for _ in range(MAX_ROUNDS):
            V = self._working_set(np.arange(len(self.beta)), size)
            K, beta, part = block(problem.K, problem.point[V]), self.beta.copy(), self.beta[V]
            bounds = problem.lower[V], problem.upper[V]
            active_set(K, self.r[V], part, *bounds, self.noise(), 10 * len(V))
            beta[V] = part
            self._move("active set", beta)
            if self.is_done() or self.stalls == 3:
                return

    def _working_set(self, V: Array, size: int) -> Array:
        """Of the variables V: the free ones, and those that most want to rise or to fall."""
        if len(V) <= size:
            return V
        can_rise = (self.beta < self.problem.upper)[V]
        can_fall = (self.beta > self.problem.lower)[V]
        # Rank each variable in its queue, so that the set draws evenly on both.
        rank = np.full(len(V), np.inf)
        for able, slope in ((can_rise, self.r[V]), (can_fall, -self.r[V])):
            queue = np.flatnonzero(able)[np.argsort(-slope[able], kind="stable")]
            rank[queue] = np.minimum(rank[queue], np.arange(len(queue)))
        if np.count_nonzero(can_rise & can_fall) <= 0.9 * size:
            rank[can_rise & can_fall] = -1
        return V[np.sort(np.argsort(rank, kind="stable")[:size])]

    def _move(self, method: str, beta: Array, known: tuple[Array, Array] | None = None) -> None:
        """Go to β, made exactly feasible. `known` is a nearby β and its residual, to save work."""
        problem = self.problem
        if len(beta) == 2 * len(problem.K):  # SVR's two multipliers for a point must not cancel
            (a, minus_a), (low, high) = beta.reshape(2, -1), problem.targets.reshape(2, -1)
            shared = np.minimum(a, -minus_a).clip(min=0) * (low <= high)
            beta = np.concatenate([a - shared, minus_a + shared])
        self.beta = make_feasible(beta, problem.lower, problem.upper)
        # Updates from a known residual would hide large rounding errors from the gap.
        start, r = known if known and self.noise() < 1e-8 * self.scale else (0.0, problem.targets)
        self.r = r - sparse_product(problem.K, problem.by_point(self.beta - start))[problem.point]
        latest = problem.solution(self.beta, self.r)
        self.violation = problem.violation(self.beta, self.r)
        at_limit = self.violation <= 8 * self.noise()
        self.stalls += at_limit or (latest.dual <= self.best.dual and latest.gap >= self.best.gap)
        if latest.gap < self.best.gap or (latest.dual > self.best.dual and not at_limit):
            self.best = latest
        if self.verbose:
            print(f"{method}: relative duality gap {latest.gap:.1e}", flush=True)
