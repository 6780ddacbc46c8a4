"""Right answers that are written in another way than the solutions."""

OTHER_METHODS = {
    "periodic": """
def periodic(X, Z, gamma, T):
    u = lambda X: np.hstack([np.cos(2 * np.pi * X / T), np.sin(2 * np.pi * X / T)])
    return Gaussian(gamma)(u(X), u(Z)).tolist()""",
    "subset_features": """
from itertools import product
def subset_features(X):
    return [[np.prod(x**p) for p in product([1, 0], repeat=len(x))] for x in X]""",
    "smallest_ball": """
from scipy.optimize import minimize
def smallest_ball(K):
    N, total = len(K), {"type": "eq", "fun": lambda a: a.sum() - 1}
    cost = lambda a: a @ K @ a - a @ K.diagonal()
    best = minimize(cost, np.ones(N) / N, bounds=[(0, 1)] * N, constraints=total, tol=1e-10)
    return [best.x, -best.fun]""",
    "bridge": """
from sklearn.svm import SVC
def bridge(X, t):
    svc = SVC(kernel="linear", C=1e6, tol=1e-6).fit(X, t)
    beta, points = svc.dual_coef_[0], svc.support_vectors_
    return tuple(np.average(points, 0, (sign * beta).clip(0)) for sign in (1, -1))""",
    "spectrum": """
def spectrum(A, B, p):
    words = lambda s: ["".join(letters) for letters in zip(*(s[n:] for n in range(p)))]
    return [[sum(map(words(z).count, words(s))) for z in B] for s in A]""",
    "weighted_ridge": """
def weighted_ridge(K, t, r, lam):
    return np.linalg.inv(np.diag(r) @ K + lam * np.eye(len(t))) @ (r * t)""",
    "loo_residuals": """
def loo_residuals(K, t, lam):
    H = K @ np.linalg.pinv(K + lam * np.eye(len(t)))
    return (t - H @ t) / (1 - np.diag(H))""",
    "bias": """
def bias(K, t, C, a):
    exact, floors, ceilings = [], [], []
    for n in range(len(t)):
        b = t[n] - sum(a * t * K[n])
        if np.isclose(a[n], 0):
            (floors if t[n] == 1 else ceilings).append(b)
        elif np.isclose(a[n], C[n]):
            (ceilings if t[n] == 1 else floors).append(b)
        else:
            exact.append(b)
    return np.mean(exact) if exact else (max(floors) + min(ceilings)) / 2""",
    "smo_step": """
def smo_step(K, t, C, a, i, j):
    errors = K @ (a * t) - t
    if t[i] == t[j]:
        low, high = max(0, a[i] + a[j] - C[i]), min(C[j], a[i] + a[j])
    else:
        low, high = max(0, a[j] - a[i]), min(C[j], C[i] + a[j] - a[i])
    best = a[j] + t[j] * (errors[i] - errors[j]) / (K[i, i] + K[j, j] - 2 * K[i, j])
    new = list(a)
    new[j] = np.clip(best, low, high)
    new[i] = a[i] + t[i] * t[j] * (a[j] - new[j])
    return new""",
    "tilted_loss": """
def tilted_loss(t, y, tau, epsilon):
    distance = np.clip(abs(t - y) - epsilon, 0, None)
    return np.where(t > y, tau, 1 - tau) * distance""",
    "QuantileSVR": """
class QuantileSVR(RegressorMixin, BaseEstimator):
    def __init__(self, kernel, C=1.0, tau=0.5, epsilon=0.0):
        self.kernel, self.C, self.tau, self.epsilon = kernel, C, tau, epsilon
    def fit(self, X, t):
        N, gap = len(t), self.epsilon
        caps = np.repeat([self.tau - 1, self.tau], N) * self.C
        targets = np.concatenate([t + gap, t - gap])
        problem = qp.DualProblem(self.kernel(X, X), targets, caps.clip(None, 0), caps.clip(0))
        self._points, self.solution_ = np.vstack([X, X]), qp.solve_dual(problem)
        return self
    def predict(self, X):
        return self.solution_.beta @ self.kernel(self._points, X) + self.solution_.b""",
    "posterior": """
def posterior(A, Y, prior_var, noise_var):
    A, Y = A / np.sqrt(noise_var)[:, None], Y / np.sqrt(noise_var)[:, None]
    gain = prior_var[:, None] * A.conj().T
    gain = gain @ np.linalg.inv(np.eye(len(A)) + A @ gain)
    return gain @ Y, (np.eye(len(prior_var)) - gain @ A) * prior_var""",
}
