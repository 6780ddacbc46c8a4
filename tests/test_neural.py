import tracemalloc
from unittest import mock

import numpy as np
import pytest

from lecturelib import neural
from lecturelib.datasets import xor
from lecturelib.neural import Network, Training, forward, gradients

X, t = xor(40)


def flat(layers):
    return np.concatenate([array.ravel() for layer in layers for array in layer])


def test_one_unit_by_hand():
    layers = [(np.array([[np.log(3) / 4]]), np.zeros((1, 1)))]  # tanh(½ ln 3) = ½
    network = Network(layers)
    assert network.decision_function([[2]]) == pytest.approx([0.5])
    assert network.loss([[2], [2]], [1, -1]) == pytest.approx((0.125 + 1.125) / 2)
    assert network.accuracy([[2], [2], [-2], [0]], [1, -1, -1, 1]) == 0.5
    slopes = gradients(layers, np.array([[2.0]]), np.array([1.0]))
    assert flat(slopes) == pytest.approx([-0.75, -0.375])


@pytest.mark.parametrize("lam", [0, 0.3])
@pytest.mark.parametrize("hidden", [(), (1,), (4, 2), (3, 5, 2)])
def test_gradients_match_central_differences(hidden, lam):
    layers, h, expected = Training(X, t, hidden).after(30).layers, 1e-6, []
    for array in (array for layer in layers for array in layer):
        for place in np.ndindex(array.shape):
            E, value = [], array[place]
            for nudge in (h, -h):
                array[place] = value + nudge
                E.append(
                    Network(layers).loss(X, t) + lam / 2 * sum((W**2).sum() for W, _ in layers)
                )
            array[place] = value
            expected.append((E[0] - E[1]) / (2 * h))
    assert flat(gradients(layers, X, t, lam)) == pytest.approx(expected, abs=1e-8)


def test_a_full_batch_step_goes_down_the_gradient():
    run = Training(X, t, lam=0.2, rate=0.1, batch=1000)
    start = run.after(0).layers
    expected = flat(start) - 0.1 * flat(gradients(start, X, t, 0.2))
    assert flat(run.after(1).layers) == pytest.approx(expected)


def test_batches_use_every_point_equally():
    with mock.patch.object(neural, "gradients", wraps=gradients) as spy:
        Training(X, t, batch=16).after(5)
    seen = np.vstack([call.args[1] for call in spy.call_args_list])
    assert np.array_equal(np.sort(seen[:, 0]), np.sort(np.tile(X[:, 0], 2)))


def test_it_learns_xor_only_with_a_hidden_layer_even_from_sorted_rows():
    rows = np.argsort(t)
    assert Training(X[rows], t[rows], (4,)).after(2000).accuracy(*xor(200, seed=1)) > 0.95
    assert Training(X[rows], t[rows], ()).after(2000).accuracy(*xor(200, seed=1)) < 0.8


def test_stages_give_the_same_network_and_repeat_no_work():
    run = Training(X, t)
    with mock.patch.object(neural, "gradients", wraps=gradients) as spy:
        for steps in (7, 30, 7, 50, 50):
            run.after(steps).layers[0][0][:] = 0  # a copy, so this must not harm the run
    assert spy.call_count == 50
    for steps in (50, 20):
        assert np.array_equal(
            flat(run.after(steps).layers), flat(Training(X, t).after(steps).layers)
        )


def test_an_interrupted_run_can_go_on():
    run = Training(X, t)
    slopes = gradients(run.after(10).layers, X, t)
    with (
        mock.patch.object(neural, "gradients", side_effect=[slopes, KeyboardInterrupt]),
        pytest.raises(KeyboardInterrupt),
    ):
        run.after(20)
    assert np.array_equal(flat(run.after(20).layers), flat(Training(X, t).after(20).layers))


def test_a_step_does_not_copy_the_whole_stack():
    Xs, ts = np.tile(X, (4, 1000, 1)), np.tile(t, (4, 1000))
    run = Training(Xs, ts)
    tracemalloc.start()
    run.after(2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < Xs.nbytes / 10


def test_stacked_networks_share_nothing():
    Xs, ts = np.array([X, X[::-1] * 2]), np.array([t, -t])
    run = Training(Xs, ts, lam=0.1, batch=40)
    assert not np.array_equal(*run.after(0).layers[0][0])
    for n in range(2):
        layers = [(W[n], b[n]) for W, b in run.after(0).layers]
        for _ in range(5):
            slopes = gradients(layers, Xs[n], ts[n], 0.1)
            layers = [(W - 0.03 * dW, b - 0.03 * db) for (W, b), (dW, db) in zip(layers, slopes)]
        assert run.after(5).loss(Xs, ts)[n] == pytest.approx(Network(layers).loss(Xs[n], ts[n]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Training(X, (t + 1) // 2), r"must be \+1 or −1"),
        (lambda: Training(X, t.astype(str)), r"must be \+1 or −1"),
        (lambda: Training(X, t[:-1]), "one label a point"),
        (lambda: Training(X[:0], t[:0]), "empty"),
        (lambda: Training(X[:, 0], t), "one row a point"),
        (lambda: Training(X * np.nan, t), "NaN"),
        (lambda: Training(np.ma.masked_less(X, 0), t), "X has masked"),
        (lambda: Training(X, np.ma.masked_less(t, 0)), "t has masked"),
        (lambda: forward(Training(X, t).after(0).layers, np.ma.masked_less(X, 0)), "X has masked"),
        (lambda: Training(X, t, 4), "list each layer's size"),
        (lambda: Training(X, t, (4, 0)), "layer's size must be"),
        (lambda: Training(X, t, lam=-1), "lam must be"),
        (lambda: Training(X, t, lam=100), "lam × rate"),
        (lambda: Training(X, t, rate=0), "rate must be"),
        (lambda: Training(X, t, batch=0), "batch must be"),
        (lambda: Training(X, t).after(-1), "steps must be"),
        (lambda: Training(X, t).after(0).decision_function(X[:, :1]), "trained on 2"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()
