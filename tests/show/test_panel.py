import gc
import io
import warnings
import zlib

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image
from threadpoolctl import threadpool_info

from lecturelib import DualRidge, Gaussian, NotSeparableError, SVClassifier
from lecturelib.datasets import blobs, moons
from lecturelib.show import (
    LogSlider,
    Menu,
    Panel,
    Player,
    Points,
    Slider,
    TrainingPanel,
    _pixels,
    plot_classifier,
    plot_heatmap,
    plot_regions,
    svm_numbers,
)
from lecturelib.show.readout import readable
from tests.lessons import Reader

X, t = blobs(10, 0.3)
POINTS = Points(X, t, xlim=(-3, 3), ylim=(-2, 2))


def hard_margin(ax, points):
    model = SVClassifier(C=np.inf).fit(*points)
    plot_classifier(ax, model, *points)
    return svm_numbers(model, *points)


def test_each_tool():
    reader = Reader(Panel(hard_margin, points=POINTS))
    reader.press("move", X[0], [2, 1.5])
    reader.press("add −1", [-2.5, 1])
    reader.press("relabel", X[3])
    reader.press("delete", X[1])
    reader.press("delete", [0, 1.9])  # nothing there
    reader.press("add +1", [9, 9])  # outside the axes
    now, labels = reader.points
    assert now == pytest.approx(np.vstack([[2, 1.5], X[2:], [-2.5, 1]]))
    assert list(labels) == [1, 1, 1, *t[4:], -1]


def test_keys_do_all_that_the_pointer_does():
    points = Points([[1, 0], [-1, 0], [2, 1]], [1, -1, 1], xlim=(-5, 5), ylim=(-2, 3))
    reader = Reader(Panel(hard_margin, points=points))
    reader.type("previous", "up", "left", "left")  # the next point to the left
    reader.type("previous", "relabel")  # and round to the rightmost
    reader.type("previous", "delete", "add +1")
    reader.ask({"key": "right", "fine": True})
    now, labels = reader.points
    assert now == pytest.approx(np.array([[-1.4, 0.1], [2, 1], [0.02, 0.5]]))
    assert list(labels) == [-1, -1, 1]
    assert reader.live.state["selected"]["words"] == "The point with t = +1 at 0.02, 0.5"
    assert "no points" in reader.type(*["delete"] * 4, "up", "next", "relabel").notice
    assert reader.live.state["selected"] is None


def test_keys_only_move_points_that_are_not_editable():
    reader = Reader(Panel(hard_margin, points=Points(X, t, editable=False)))
    reader.type("add +1", "add −1", "relabel", "delete")
    assert np.array_equal(reader.points[0], X) and np.array_equal(reader.points[1], t)


def test_a_request_that_is_repeated_is_carried_out_once():
    reader = Reader(Panel(hard_margin, points=POINTS))
    for _ in range(2):
        reader.tickets = iter(["again"])
        reader.type("delete")
    assert len(reader.points[0]) == len(X) - 1


def test_a_point_cannot_be_dragged_out_of_view():
    reader = Reader(Panel(hard_margin, points=POINTS))
    reader.press("move", X[0], [50, 50])
    assert list(reader.points[0][0]) == [3, 2]


@pytest.mark.parametrize("x", [[[0], [1], [2]], [0, 1, 2]])
def test_points_for_regression_come_back_as_inputs_and_targets(x):
    def draw(ax, points):
        return {"slope": DualRidge(lam=0.5).fit(*points).predict([[1]])[0]}

    reader = Reader(Panel(draw, points=Points(x, [0.5, 1, 2], ylim=(0, 9))))
    assert reader.press("move", [2, 2], [2, 5]).numbers == {"slope": "2"}  # (1 + 10)/(5 + 0.5)
    assert reader.points[0].shape == (3, 1)


def test_render_raises():
    panel = Panel(hard_margin, points=POINTS)
    with pytest.raises(NotSeparableError):
        panel.render(points=(np.zeros((2, 2)), np.array([1, -1])))
    with pytest.raises(ValueError, match="no control 'C'"):
        panel.render(C=1)


def test_panels_share_no_state():
    one, other = (Reader(Panel(hard_margin, points=POINTS)) for _ in range(2))
    one.press("move", X[0], [0.1, 0])
    assert np.array_equal(other.points[0], X)


def test_a_panel_and_its_helpers_keep_the_names_that_they_began_with():
    names = {"level": 1}
    exec("def twice(): return 2 * level\ndef draw(ax): return level, twice()", names)
    panel = Panel(names["draw"])
    names["level"] = 5
    assert panel.render().numbers == {"result": "1, 2"}


CHANGES = {
    "nothing": lambda ax: None,
    "grid": lambda ax: ax.grid(True),
    "red grid": lambda ax: ax.grid(True, color="red"),
    "line colour": lambda ax: ax.lines[0].set_color("red"),
    "marker": lambda ax: ax.lines[0].set_marker("s"),
    "background": lambda ax: ax.set_facecolor("yellow"),
    "page": lambda ax: ax.figure.set_facecolor("yellow"),
    "ticks": lambda ax: ax.set_xticks([2, 3]),
    "tick colour": lambda ax: ax.tick_params(colors="red"),
    "tick direction": lambda ax: ax.tick_params(direction="in", length=9),
    "tick distance": lambda ax: ax.tick_params(pad=9),
    "one red tick": lambda ax: ax.get_xticklabels()[2].set_color("red"),
    "minor ticks": lambda ax: ax.minorticks_on(),
    "ticks on the right": lambda ax: ax.yaxis.tick_right(),
    "label": lambda ax: ax.set_xlabel("x"),
    "red label": lambda ax: ax.set_xlabel("x", color="red"),
    "italic label": lambda ax: ax.set_xlabel("x", style="italic"),
    "label at the end": lambda ax: ax.set_xlabel("x", loc="right"),
    "spine": lambda ax: ax.spines["left"].set_position("center"),
    "inverted": lambda ax: ax.invert_yaxis(),
    "log": lambda ax: ax.loglog(),
    "bars": lambda ax: ax.bar([1, 2], [1, 2], label="bars"),
    "red bars": lambda ax: ax.bar([1, 2], [1, 2], label="bars", color="red"),
    "words": lambda ax: ax.bar(["c", "d"], [1, 2]),
    "map": lambda ax: plot_heatmap(ax, np.arange(2), np.arange(3), np.eye(3, 2), "value"),
    "image": lambda ax: ax.figure.colorbar(ax.imshow(np.eye(3))),
    "twin": lambda ax: ax.twinx().plot([3, 4]),
    "figure text": lambda ax: ax.figure.suptitle("title"),
    "pyplot": lambda ax: plt.title("title"),
    "settings": lambda ax: plt.rcParams.update({"lines.linestyle": ":"}) or ax.plot([2, 3]),
}


def changed(ax, change):
    ax.plot([1, 10], [1, 100], label="line")
    change(ax)


def test_a_frame_does_not_depend_on_the_ones_before():
    def new_reader():
        _pixels._cache.clear()
        return Reader(Panel(changed, change=Menu("change", CHANGES)))

    fresh = {}
    for n in range(len(CHANGES)):
        reader = new_reader()
        _pixels._cache.clear()
        fresh[n] = reader.choose(change=n).pixels, reader.rest().pixels
    assert len({rest.tobytes() for _, rest in fresh.values()}) == len(CHANGES)
    used = new_reader()
    for n in [*fresh, *reversed(fresh)]:
        assert np.array_equal(used.choose(change=n).pixels, fresh[n][0]), list(CHANGES)[n]
        assert np.array_equal(used.rest().pixels, fresh[n][1]), list(CHANGES)[n]


def test_a_resting_frame_is_the_same_picture_at_the_screens_sharpness():
    calls = []
    reader = Reader(Panel(lambda ax, p: calls.append(hard_margin(ax, p)), p=POINTS))
    quick, count = reader.frame.pixels, len(calls)
    assert abs(reader.rest().pixels - quick.astype(int)).max() <= 2
    assert reader.ask(resting=True, sharpness=2).pixels.shape == (840, 1868, 4)
    assert len(calls) == count


def test_a_plot_gets_most_of_the_picture():
    ax = Reader(Panel(hard_margin, points=POINTS)).live.drawing.sheet.axes[0]
    assert ax.get_position().height > 0.8


@pytest.mark.parametrize(
    ("name", "mark"), [("a.png", b"\x89PNG"), ("a.PDF", b"%PDF"), ("a.svg", b"<svg")]
)
def test_save(tmp_path, name, mark):
    panel = Panel(lambda ax, c: ax.plot([0, c], label=f"slope {c}"), c=Slider("c", 0, 9, 1))
    panel.save(tmp_path / name, c=7)
    content = (tmp_path / name).read_bytes()
    assert mark in content[:400]
    if name == "a.svg":
        assert b"slope 7" in content
    if name == "a.png":
        assert Image.open(tmp_path / name).size == (1920, 960)


def test_a_save_that_fails_names_its_cause_and_keeps_the_old_file(tmp_path):
    panel = Panel(lambda ax, c: 1 / c, c=Slider("c", 0, 9, 1))
    (tmp_path / "a.png").write_text("old")
    with pytest.raises(ZeroDivisionError):
        panel.save(tmp_path / "a.png", c=0)
    with pytest.raises(ValueError, match=r"\.png, \.pdf or \.svg"):
        panel.save(tmp_path / "notes.ipynb")
    with pytest.raises(FileNotFoundError, match="no folder"):
        panel.save(tmp_path / "missing/a.png")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_panel_leaves_global_settings_alone_and_reports_warnings():
    def draw(ax):
        warnings.warn("mind the gap", stacklevel=1)
        return {"threads": max(pool["num_threads"] for pool in threadpool_info())}

    before = threadpool_info(), matplotlib.rcParams["font.size"]
    frame = Panel(draw).render()
    assert (frame.numbers, frame.notice) == ({"threads": "1"}, "mind the gap")
    assert (threadpool_info(), matplotlib.rcParams["font.size"]) == before


def test_dragging_does_not_pile_up_objects():
    reader = Reader(Panel(hard_margin, points=POINTS))

    def objects_after_dragging():
        for x in np.linspace(1, 2, 30):
            reader.press("move", reader.points[0][0], [x, 1.7])
        gc.collect()
        return len(gc.get_objects())

    warm = objects_after_dragging()
    assert objects_after_dragging() - warm < 30


def test_the_reply_holds_the_pixels():
    reader = Reader(Panel(hard_margin, points=POINTS))
    words = np.frombuffer(zlib.decompress(reader.live.state["runs"]), "<u4")
    lengths, colours = words.reshape(2, -1)
    assert np.repeat(colours, lengths).tobytes() == reader.frame.pixels.tobytes()


def test_the_png_holds_the_pixels():
    frame = Panel(hard_margin, points=POINTS).render()
    assert np.array_equal(Image.open(io.BytesIO(frame.png)), frame.pixels[..., :3])


def test_a_plot_shows_the_model_that_it_was_given():
    class Shifted(SVClassifier):
        def decision_function(self, X):
            return super().decision_function(X) - 0.8

    def picture(model):
        return Panel(lambda ax: plot_regions(ax, model)).render().pixels

    parent, child = (kind(Gaussian()).fit(*moons(50)) for kind in (SVClassifier, Shifted))
    assert np.array_equal(picture(child), picture(lambda X: parent.decision_function(X) - 0.8))
    assert not np.array_equal(picture(child), picture(parent))
    assert np.array_equal(picture(parent), picture(parent.decision_function))
    parent.decision_function = child.decision_function
    assert np.array_equal(picture(parent), picture(child))


def test_controls_have_round_values():
    C = LogSlider("C", 0.01, 1e6, 7, infinity=True)
    assert C.names[:2] + C.names[-2:] == ("0.01", "0.0125", "1,000,000", "∞")
    assert C.start == 7
    assert Slider("c", -0.2, 0.1, 0, step=0.1).names == ("−0.2", "−0.1", "0", "0.1")
    assert Player("step", 3).values == (0, 1, 2, 3)
    assert Menu("kernel", {"a": 1, "b": 2}, "b").start == 2
    assert [readable(v) for v in (1234.5, 0.012345, 3e-8)] == ["1,234", "0.0123", "3e−08"]


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Slider("c", 0, 1, 2), "start between"),
        (lambda: LogSlider("C", 0, 1, 1), "greater than 0"),
        (lambda: Menu("k", ["a"], "b"), "must start at one of"),
        (lambda: Points(X, t + 1), "must be"),
        (lambda: Panel(hard_margin, C=(0, 1)), "not a control"),
        (lambda: TrainingPanel(print), "first control"),
        (lambda: TrainingPanel(print, size=Menu("size", [1, 2])), "first control"),
        (lambda: TrainingPanel(print, steps=Slider("steps", 0, 5, 0), p=POINTS), "Points"),
    ],
)
def test_a_bad_control_names_its_cause(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()
