"""The usual mistakes, as a student would type them: (right code, wrong code, part of the hint)."""

MISTAKES = {
    "periodic": [
        ("-gamma * chord**2", "-chord**2 / (2 * gamma**2)", "You use γ as a width"),
        ("-gamma * chord**2", "-chord**2 / gamma", "You divide by γ"),
        ("chord**2", "chord**2 / 2", "The ½ belongs"),
        ("chord**2", "abs(chord)", "the distance itself"),
    ],
    "subset_features": [
        ("return Phi", "return Phi[:, 1:]", "One feature is missing"),
        (
            "return Phi",
            "return Phi[:, [n.bit_count() <= 2 for n in range(Phi.shape[1])]]",
            "Multiply out three factors",
        ),
    ],
    "spectrum": [
        ("len(s) - p + 1", "len(s) - p", "You miss one word"),
        ("in words(s).items()", "in [(w, 1) for w in words(s)]", "whether a word occurs"),
        ("in words(s).items()", "in [(w, s.count(w)) for w in words(s)]", "may overlap"),
        ("return K", "return K.T", "Are rows and columns exchanged"),
        ("len(s) - p + 1", "max(1, len(s) - p + 1)", "words of 3 letters are in AT"),
    ],
    "weighted_ridge": [
        ("lam / r", "lam * r", "smallest weights"),
        ("lam / r", "lam / (2 * r)", "as if halved"),
        ("lam / r", "2 * lam / r", "as if doubled"),
        ("np.diag(lam / r)", "lam / r", "adds it to every row"),
    ],
    "loo_residuals": [
        ("G @ t / G.diagonal()", "t - K @ G @ t", "training residuals"),
        ("/ G.diagonal()", "* (K.diagonal() + lam)", "diagonal of an inverse"),
        ("return G", "return t - G", "These are the predictions"),
        ("return G", "return -G", "wrong sign"),
    ],
    "group_residuals": [
        ("return e", "return a / G.diagonal()", "one point at a time"),
        ("return e", "return e[:, None]", "An axis of length 1"),
        (
            "return e",
            "return np.concatenate([e[groups == g] for g in np.unique(groups)])",
            "order of the groups",
        ),
    ],
    "lowest_point": [
        ("direction, lam", "direction, -lam", "sign of the multiplier"),
        ("solve(Q, u)", "solve(2 * Q, u)", "Did the ½ in f"),
        ("max(0.0, ", "float(", "Must the constraint be active"),
    ],
    "bridge": [
        ("a.sum() / 2", "a.sum()", "weights of one class add up to"),
        ("a.sum() / 2", "a.sum() / 2; a = a * t", "sign of the multipliers"),
        (
            "return a[t > 0]",
            "return X[a * t > 0].mean(0), X[a * t < 0].mean(0) #",
            "count equally",
        ),
        ("    total =", "    t = -t; total =", "Which end should come first"),
        (
            "return a[t > 0]",
            "return min(((x, z) for x in X[t > 0] for z in X[t < 0]), "
            "key=lambda ends: np.linalg.norm(ends[0] - ends[1])) #",
            "two nearest points",
        ),
    ],
    "smallest_ball": [
        ("K.diagonal() / 2", "K.diagonal()", "quadratic term has a ½"),
        ("return a,", "return a - even,", "add up to 0"),
        ("a @ K.diagonal() - a @ K @ a", "np.sqrt(a @ K.diagonal() - a @ K @ a)", "R, or R²"),
        (" - K @ even", "", "What new term appears"),
    ],
    "primal": [
        ("beta / 2", "beta", "Is a ½ missing"),
        ("np.maximum(0, ", "(", "refund"),
        ("beta = a * t", "beta = a", "Where are the labels"),
        ("np.maximum(0, 1 - t * (K @ beta + b))", "abs(t - K @ beta - b)", "on the safe side"),
    ],
    "bias": [
        ("~at_zero & ~at_cap", "~at_zero", "bounded vectors"),
        ("a > C - 1e-8", "a > C.max() - 1e-8", "same upper bound"),
        ("return (r[from_below]", "return r[~at_zero].mean() #", "When none is"),
        (
            "    from_below =",
            "    r, t, at_zero, at_cap = (v[at_cap] for v in (r, t, at_zero, at_cap))\n"
            "    from_below =",
            "a point with aₙ = 0",
        ),
        ("r[free].mean()", "r[free][0]", "one free vector"),
        ("a < 1e-8, a > C - 1e-8", "a == 0, a == C", "How near to a bound"),
    ],
    "smo_step": [
        ("step = m", "unused = m", "inside the box"),
        (
            "    step = min(",
            "    return (a + step * t * (np.eye(len(t))[i] - np.eye(len(t))[j])).clip(0, C) #",
            "clip each multiplier",
        ),
        ("step = slope /", "step = slope / 2 /", "the step is short"),
        ("a.copy()", "a", "changed one of its arguments"),
        ("    slope =", "    lower[i], upper[i] = -np.inf, np.inf\n    slope =", "What keeps aᵢ"),
        ("    slope =", "    lower[j], upper[j] = -np.inf, np.inf\n    slope =", "What keeps aⱼ"),
        ("t * C", "t * C[i]", "cap of point i"),
        ("t * C", "t * C[j]", "cap of point j"),
        ("K[i, i] + K[j, j]", "2", "for every kernel"),
    ],
    "tilted_loss": [
        ("tau * above + (1 - tau) * below", "tau * below + (1 - tau) * above", "Which side"),
        ("- epsilon)", "- epsilon / 2)", "whole width"),
        (
            "    return tau",
            "    above, below = (t - y) * (above > 0), (y - t) * (below > 0)\n    return tau",
            "jumps at the tube's edge",
        ),
    ],
    "solve_tilted": [
        ("(1 - tau)], N), np.repeat([C * tau", "tau], N), np.repeat([C * (1 - tau)", "for 1 − τ"),
        ("return solution.beta[:N] +", "return -solution.beta[:N] -", "sign of the multipliers"),
        ("t - epsilon, t + epsilon", "t, t", "no tube"),
    ],
    "QuantileSVR": [
        (" + self.b_", "", "out by the same amount"),
        ("self.tau, self.epsilon)", "self.tau, 0)", "ignores its epsilon"),
        ("self.X_", "self.X", "fit sets self.X, whose name"),
        ("self.X_ = X", "self.X_, self.C = X, self.C * 1.0", "fit sets self.C, whose name"),
    ],
    "posterior": [
        ("A.conj().T", "A.T", "ᵀ where ᴴ belongs"),
        ("1 / prior_var", "prior_var", "Yours shrinks it"),
        ("/ noise_var", "/ noise_var**2", "standard deviation"),
        ("/ noise_var", "/ noise_var.mean()", "the mean noise level"),
    ],
    "new_noise_var": [
        ("return misfit +", "return misfit #", "as if it were certain"),
        ("return misfit +", "return Y.shape[1] * misfit + Y.shape[1] *", "More snapshots"),
        ("A.conj().T).diagonal().real", "A.T).diagonal()", "Your variances are complex"),
        ("A.conj().T", "A.T", "Dropping the imaginary part"),
        (".diagonal().real", ".diagonal().real / Y.shape[1]", "In how many snapshots"),
    ],
    "mended": [
        ("np.mean(t**2)", "1e-30", "Where is the extra bump"),
        ("append(noise_var + ", "append(", "variance of the curve"),
        ("np.array(variances)", "np.sqrt(variances)", "Are those variances"),
        ("np.mean(t**2)", "np.var(t)", "subtract their mean"),
        (
            "    means, variances = [], []",
            "    noise_var, v[-1] = noise_var + v[-1], 1e-30\n    means, variances = [], []",
            "keeps its prior",
        ),
    ],
}
