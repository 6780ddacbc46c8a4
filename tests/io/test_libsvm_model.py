import os

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from lecturelib import (
    DualRidge,
    Gaussian,
    Linear,
    Polynomial,
    Sigmoid,
    SVClassifier,
    SVRegressor,
    load_libsvm_model,
    read_libsvm,
    save_libsvm_model,
)

pytestmark = pytest.mark.filterwarnings("ignore::lecturelib.IndefiniteKernelWarning")

# x = 1, 3, 7 with the labels 7, 2, 5 and a hard margin, worked by hand.
THREE = f"""svm_type c_svc
kernel_type linear
nr_class 3
total_sv 3
rho -2 {-4 / 3} -2.5
label 7 2 5
nr_sv 1 1 1
SV
0.5 {1 / 18} 1:1
-0.5 0.125 1:3
{-1 / 18} -0.125 1:7
"""
KERNELS = {
    "-t 0": Linear(),
    "-t 1 -d 3 -g 0.5 -r 2": Polynomial(3, c=2, scale=0.5),
    "-t 2 -g 0.75": Gaussian(0.75),
    "-t 3 -g 0.125 -r -0.5": Sigmoid(0.125, c=-0.5),
}
LABELS = [(-1, 1), (1, -1), (0, 1), (1, 0), (7, 2, 5), (3, -4, 10, 0, 1), None]
every_kernel = pytest.mark.parametrize("options", KERNELS)
every_task = pytest.mark.parametrize("labels", LABELS, ids=str)


def problem(labels):
    """Overlapping classes that first appear in the order given, or for None, a regression."""
    random = np.random.RandomState(0)
    X = (random.normal(size=(260, 3)) * (random.rand(260, 3) < 0.8)).round(4)
    if labels is None:
        return X[:60], np.sin(X[:60]).sum(axis=1) + 3, X[60:]
    index = np.arange(60) % len(labels)
    return (X[:60] + random.normal(size=(5, 3))[index]).round(4), np.array(labels)[index], X[60:]


def as_text(X, y):
    pairs = (" ".join(f"{i}:{x}" for i, x in enumerate(row, 1) if x) for row in X)
    return "".join(f"{label} {row}\n" for label, row in zip(y, pairs))


@pytest.fixture
def train(libsvm, file, tmp_path):
    def run(X, y, options):
        libsvm("svm-train", *options.split(), file(as_text(X, y)), tmp_path / "theirs")
        return tmp_path / "theirs"

    return run


@pytest.fixture
def predict(libsvm, file, tmp_path):
    def run(model, X):
        libsvm("svm-predict", file(as_text(X, [0] * len(X))), model, tmp_path / "answers")
        return np.loadtxt(tmp_path / "answers", ndmin=1)

    return run


@every_kernel
@every_task
def test_libsvm_predicts_from_our_files_as_we_do(predict, tmp_path, options, labels):
    X, y, new = problem(labels)
    model = (SVClassifier if labels else SVRegressor)(KERNELS[options], C=3).fit(X, y)
    save_libsvm_model(model, tmp_path / "ours")
    assert len(set(model.predict(new))) > 1
    assert predict(tmp_path / "ours", new) == pytest.approx(model.predict(new), abs=1e-9)


@every_kernel
@every_task
def test_we_predict_from_its_files_as_it_does(train, predict, tmp_path, options, labels):
    X, y, new = problem(labels)
    theirs = train(X, y, f"{options} -c 3 -s {0 if labels else 3}")
    model, expected = load_libsvm_model(theirs), predict(theirs, new)
    assert model.predict(new) == pytest.approx(expected, abs=1e-9)
    save_libsvm_model(model, tmp_path / "again")
    assert predict(tmp_path / "again", new) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("options", ["-s 1", "-s 4", "-b 1", "-s 3 -b 1", "-w7 5"])
def test_other_ways_of_training_give_the_same_kind_of_model(train, predict, options):
    X, y, new = problem((7, 2, 5))
    theirs = train(X, y, options)
    assert load_libsvm_model(theirs).predict(new) == pytest.approx(predict(theirs, new))


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_row_order_changes_neither_the_class_nor_the_sign(train, predict, tmp_path, order):
    theirs = train(np.array([[1], [3]])[order], np.array([0, 1])[order], "-t 0 -c 10")
    model = load_libsvm_model(theirs)
    assert model.classes_.tolist() == [0, 1]
    assert model.predict([[1], [3]]).tolist() == [0, 1]
    assert model.decision_function([[1], [2], [3]]).tolist() == [-1, 0, 1]
    save_libsvm_model(model, tmp_path / "again")
    on_the_boundary = [
        model.predict([[2]]),
        *(predict(p, [[2]]) for p in (theirs, tmp_path / "again")),
    ]
    assert np.ravel(on_the_boundary).tolist() == [order[1]] * 3


def test_a_feature_that_no_vector_has_still_counts(train, predict):
    X, y, new = problem(None)
    theirs = train(X * [1, 1, 0], y, "-s 3 -g 0.5")
    model = load_libsvm_model(theirs)
    assert model.predict(new) == pytest.approx(predict(theirs, new))
    assert model.predict(new) != pytest.approx(model.predict(new[:, :2]))
    with pytest.raises(ValueError, match="n_features=2"):
        model.predict(new[:, :1])


@pytest.mark.filterwarnings("ignore:The indices count from 0")
@pytest.mark.parametrize("zero_based", [False, True])
def test_a_model_that_svm_train_made_from_index_0(libsvm, file, tmp_path, zero_based):
    new, model = file("0 0:2 1:1\n0 1:3 2:1\n", "new"), tmp_path / "model"
    # If no support vector has an index 0, only zero_based can say where the model counts from.
    first = "" if zero_based else "0:1"
    libsvm("svm-train", "-s", 3, file(f"1 1:2\n5 {first} 1:1 2:4\n-2 2:1\n"), model)
    libsvm("svm-predict", new, model, tmp_path / "out")
    ours = load_libsvm_model(model, zero_based).predict(read_libsvm(new).X)
    assert ours == pytest.approx(np.loadtxt(tmp_path / "out"))


def test_no_vectors_and_one_class(train, predict, tmp_path):
    X = np.arange(4.0)[:, None]
    for y, options, answer in [([1, 1, 1, 1.6], "-s 3 -p 0.5", 1.3), ([4] * 4, "-t 0", 4)]:
        model = load_libsvm_model(train(X, y, options))
        save_libsvm_model(model, tmp_path / "again")
        assert [*model.predict(X), *predict(tmp_path / "again", X)] == pytest.approx([answer] * 8)
    save_libsvm_model(SVRegressor(epsilon=0.5).fit(X, [1, 1, 1, 1.6]), tmp_path / "ours")
    assert predict(tmp_path / "ours", X) == pytest.approx([1.3] * 4)


def test_a_large_offset_survives(predict, tmp_path):
    X, y = 1.7e9 + np.array([[0.1], [1.3], [2.2], [3.7]]), [0.1, 1.3, 2.2, 3.7]
    model = SVRegressor(C=10).fit(X, y)
    save_libsvm_model(model, tmp_path / "ours")
    assert predict(tmp_path / "ours", X) == pytest.approx(model.predict(X), abs=1e-5)
    assert model.predict(X) == pytest.approx(y, abs=0.1001)


def test_three_classes_by_hand(file):
    model = load_libsvm_model(file(THREE))
    assert isinstance(model, SVClassifier)
    assert model.pairwise_decisions([[4]])[0] == pytest.approx([-2, 0, 0.5])
    assert model.predict([[0], [4], [9]]).tolist() == [7, 2, 5]


def test_a_tie_goes_to_the_first_label(file, predict):
    path = file(THREE.replace(f"rho -2 {-4 / 3} -2.5", "rho -1 1 -1"), "cycle")
    model = load_libsvm_model(path)
    assert model.decision_function([[0]])[0] == pytest.approx([1, 1, 1])
    assert model.predict([[0]]) == predict(path, [[0]]) == 7


@every_kernel
@every_task
def test_a_round_trip_keeps_every_digit(tmp_path, options, labels):
    X, y, new = problem(labels)
    model = (SVClassifier if labels else SVRegressor)(KERNELS[options]).fit(np.pi * X, y)
    save_libsvm_model(model, tmp_path / "model")
    loaded = load_libsvm_model(str(tmp_path / "model"))
    assert sorted(loaded.support_vectors_.tolist()) == sorted(model.support_vectors_.tolist())
    assert np.array_equal(loaded.intercept_, model.intercept_)
    assert loaded._y(new) == pytest.approx(model._y(new), abs=1e-9)


def test_a_loaded_model_does_not_pretend_to_know_C(file):
    model, (X, y, _) = load_libsvm_model(file(THREE)), problem((0, 1))
    with pytest.raises(ValueError, match="C must be"):
        clone(model).fit(X, y)
    assert model.set_params(C=1).fit(X, y).a_ == pytest.approx(SVClassifier().fit(X, y).a_)
    with pytest.raises(ValueError, match="expecting 3 features"):
        model.predict(np.ones((1, 4)))


def test_every_truncation_is_refused(file):
    for length in range(len(THREE)):
        with pytest.raises(ValueError, match="truncated|empty|not a keyword"):
            load_libsvm_model(file(THREE[:length]))


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("c_svc", "one_class", "'one_class' cannot be loaded"),
        ("linear", "precomputed", "'precomputed' cannot be loaded"),
        ("linear", "rbf", "no gamma line"),
        ("linear", "rbf\ngamma -1", "gamma must be 0 or greater"),
        ("linear", "polynomial\ngamma 1\ncoef0 0\ndegree 2000000000", "degree must be"),
        ("nr_class 3", "nr_class 2000000000", "nr_class must be"),
        ("nr_class 3", "nr_class 4", "Line 5: rho should have 6"),
        ("nr_class 3", "nr_class 3\nnr_class 3", "Line 4: 'nr_class' is repeated"),
        ("nr_class", "classes", "Line 3: 'classes' is not a keyword"),
        ("total_sv 3", "total_sv 2", "total_sv is 2, but 3"),
        ("total_sv 3", "total_sv 2000000000", "total_sv must be"),
        ("rho -2", "rho nan", "Line 5: 'nan' is not a finite number"),
        ("7 2 5", "7 2 7", "a class twice"),
        ("7 2 5", "7 2 5.5", "label must be whole"),
        ("1 1 1", "1 1 2", "nr_sv adds up to 4"),
        ("1 1 1", "2 0 1", "signs do not fit"),
        ("-0.5 0.125", "-0.5", "Line 10 must have 2"),
        ("1:3", "2:3 1:1", "Line 10: the index 1 follows 2"),
        ("1:3", "2000000000:3", "limit of 100,000"),
    ],
)
def test_inconsistent_models_are_refused_by_name(file, old, new, message):
    with pytest.raises(ValueError, match=f"^data.txt: .*{message}"):
        load_libsvm_model(file(THREE.replace(old, new)))


class Wider(Gaussian):
    def gram(self, X, Z):
        return super().gram(X / 2, Z / 2)


@pytest.mark.parametrize(
    "model, labels, message",
    [
        (SVClassifier(), ["rock", "metal"], "whole-number labels.*'metal'"),
        (SVClassifier(), [0, 2**31], "whole-number labels"),
        (SVClassifier(Gaussian([1, 2])), [0, 1], "one gamma"),
        (SVClassifier(Gaussian() + Linear()), [0, 1], "kernel Sum"),
        (SVClassifier(Wider()), [0, 1], "kernel Wider"),
        (SVClassifier(lambda X, Z: X @ Z.T), [0, 1], "lambda"),
        (DualRidge(), [0, 1], "not a DualRidge"),
        (SVC(), [0, 1], "not a SVC"),
        (make_pipeline(StandardScaler(), SVClassifier()), [0, 1], "save_libsvm_scaling"),
    ],
)
def test_what_the_format_cannot_hold_is_refused(file, model, labels, message):
    path = file("old")
    model.fit([[0, 0], [1, 1]], labels)
    with pytest.raises(ValueError, match=message):
        save_libsvm_model(model, path)
    assert path.read_text() == "old"


def test_a_failed_save_leaves_the_old_file_whole(file, tmp_path, monkeypatch):
    path, model = file("old"), SVClassifier().fit([[0], [1]], [0, 1])
    with pytest.raises(NotFittedError):
        save_libsvm_model(SVClassifier(), path)
    with pytest.raises(FileNotFoundError, match="no folder"):
        save_libsvm_model(model, tmp_path / "absent" / "model")

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "replace", full_disk)
    with pytest.raises(OSError, match="No space"):
        save_libsvm_model(model, path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
