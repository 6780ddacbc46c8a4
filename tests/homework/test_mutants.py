"""A tick means what it says: every small wrong version of a solution fails a visible input."""

import re

import pytest

from tests.homework.mutants import mutants
from tests.homework.other_methods import OTHER_METHODS
from tests.homework.submissions import HOMEWORK, NAMES, read, tasks
from tests.homework.verdicts import examiner

HOME_OF = {task: name for name in NAMES for task in tasks(name)}
VECTORS = {"t", "y", "r", "C", "a", "groups", "prior_var", "noise_var"}
SINGLE_NUMBERS = {"solve_tilted": {"C"}, "mended": {"noise_var"}}
SAME_LENGTH = r"len\((K|G|X|groups|np\.full_like\(t, t\[0\]\))\)"
# Mutants that are still right: a pattern in the changed line, and why it does no harm.
EQUIVALENT = {
    "periodic": {r"\(Z\.T - X\)": "the chord is squared"},
    "subset_features": {r"None\], Phi\]": "columns may come in any order"},
    "spectrum": {r"^if (True|word in (s|word)):": "a word that B lacks adds zeros"},
    "loo_residuals": {SAME_LENGTH: "it is N too"},
    "group_residuals": {
        SAME_LENGTH: "it is N too",
        r"np\.ones\(": "every entry is overwritten",
        r"^for group in groups:": "a group is solved more than once",
        r"^rows = groups == group": "a mask picks the same rows",
    },
    "bridge": {r"t > -1|t < 1": "labels are ±1"},
    "smallest_ball": {r"(1 [+/]|2 -) even\)": "a ≥ 0 and Σa = 1 already keep a ≤ 1"},
    "primal": {r"a / t": "labels are ±1"},
    "bias": {r"a / t|t > -1": "labels are ±1"},
    "smo_step": {
        r"a / t|t\[i\] / t\[j\]": "labels are ±1",
        r"K\[j, i\]": "K is symmetric",
        r"^new\[i\] = new\[i\] \+": "new[i] is still a[i]",
    },
    "solve_tilted": {SAME_LENGTH: "it is N too"},
    "new_noise_var": {
        r"abs\(A @ mean - Y\)": "only the size counts",
        r"diagonal\(\)$": "the imaginary parts are 0",
    },
    "mended": {
        SAME_LENGTH: "it is N too",
        r"(\), |v, |full\(1, )noise_var\)+$": "one noise level is broadcast",
        r"mean\[:, -1\]": "there is one column",
        r"^return \(means,|, variances\)$": "a list serves for an array",
    },
}


def solution(task):
    return next(cell.source for cell in read("source", HOME_OF[task]).cells if cell.id == task)


def survivors(task, source):
    checks = (HOMEWORK / "release" / HOME_OF[task] / "checks.json").read_bytes()
    examine = examiner(HOME_OF[task], task, checks)
    assert examine(source) is None
    made = list(mutants(source, VECTORS - SINGLE_NUMBERS.get(task, set())))
    assert len(made) > 50
    return [line for line, code in made if examine(code) is None]


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
@pytest.mark.parametrize("task", HOME_OF)
def test_every_wrong_mutant_fails_a_visible_input(task):
    passed = survivors(task, solution(task))
    if task == "smo_step":  # most students write Platt's form, which has more branches
        passed += survivors(task, OTHER_METHODS[task])
    excuses = EQUIVALENT.get(task, {})
    assert [line for line in passed if not any(re.search(e, line) for e in excuses)] == []
    assert [e for e in excuses if not any(re.search(e, line) for line in passed)] == []
