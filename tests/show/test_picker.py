import pandas as pd
import pytest

from lecturelib.show import Predictor, TablePicker
from tests.forms import choose, download, said, ticks, upload
from tests.io.test_table import workbook

TEXT = "who,<b>é,$x$,kind\nAnn,1,0.5,rock\nBo,2,1.5,metal\nCy,3,2.5,rock\n"


@pytest.fixture
def path(tmp_path):
    (tmp_path / "mine.csv").write_text(TEXT, encoding="utf-8")
    return tmp_path / "mine.csv"


def passengers(n=120):
    """With the columns, and the faults, of the Titanic's list."""
    rows = range(n)
    return pd.DataFrame(
        {
            "PassengerId": [row + 1 for row in rows],
            "Survived": [row % 3 == 0 for row in rows],
            "Name": [f'Person, Mr. "{row}"' for row in rows],
            "Sex": ["female" if row % 3 == 0 and row else "male" for row in rows],
            "Age": [None if row % 5 == 0 else 20 + row % 40 for row in rows],
            "Ticket": [f"A/5 {row}" if row % 4 == 0 else 1000 + row for row in rows],
            "Ship": "Titanic",
            "Seat": [7 * row % n for row in rows],
            "Alone": [row % 2 == 0 for row in rows],
            "Embarked": [None if row == 7 else "SCQ"[row % 7 % 3] for row in rows],
        }
    ).to_csv(index=False)


def test_each_column_is_listed_with_what_happens_to_it(path):
    picker = TablePicker(path)
    upload(picker, passengers())
    assert "Left out 1 row(s) whose target is empty" in said(picker)
    choose(picker, target="Survived")
    assert ticks(picker) == {
        "PassengerId": "left out: named like an id",
        "Name": "left out: 120 different texts, as ids or free text have",
        "Sex": "text: a feature for each of 2 categories",
        "Age": "numbers: scaled; the median fills 24 gap(s)",
        "Ticket": "left out: 120 different texts, as ids or free text have",
        "Ship": "left out: the same in every row",
        "Seat": "left out: each row has its own whole number, as with ids",
        "Alone": "true or false, as 1 or 0: scaled",
        "Embarked": "text: a feature for each of 3 categories, and one for 1 gap(s)",
    }
    choose(picker, ticks={"Seat": True, "Sex": False})
    data = picker.data
    assert (data.numbers, data.texts) == (["Age", "Seat", "Alone"], ["Embarked"])
    assert data.classify and set(data.t) == {"True", "False"} and len(data.X) == 120


def test_the_task_follows_the_target_until_it_is_chosen(path):
    picker = TablePicker(path, target="$x$")
    assert picker.data.t.tolist() == [0.5, 1.5, 2.5] and not picker.classify
    choose(picker, target="<b>é")
    assert picker.classify
    choose(picker, task="regress", ticks={"who": False})
    assert not picker.classify and "an amount" in said(picker)


def test_a_table_has_the_columns_of_numbers(path):
    with pytest.warns(UserWarning, match="Left out: .'who'"):
        assert TablePicker(path).table.feature_names == ["<b>é", "$x$"]


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda p: choose(p, ticks=dict.fromkeys(ticks(p), False)), "at least one feature"),
        (lambda p: choose(p, task="regress"), "kind is text"),
        (lambda p: upload(p, "x,y\n1,2\n3,4,5\n"), "^<i>.csv: Row 3"),
        (
            lambda p: (upload(p, "x,y\n1,2\n3,2\n"), choose(p, target="y")),
            "y is the same in every row",
        ),
        (lambda p: (upload(p, passengers()), choose(p, target="Name")), "limit is 100"),
        (lambda p: upload(p, "x\n1\n2\n"), "only one column. If it should have more, set sep"),
        (lambda p: upload(p, ""), "empty"),
        (lambda p: upload(p, None), "over the upload's limit of 10 MB"),
    ],
)
def test_a_bad_choice_never_falls_back_on_the_last_good_table(path, change, message):
    picker = TablePicker(path)
    old = picker.data
    change(picker)
    assert "rows," not in said(picker) and not hasattr(old, "X")
    for name in ("data", "table"):
        with pytest.raises(ValueError, match=message):
            getattr(picker, name)
    upload(picker, "p,q\n1,2.5\n3,4.5\n")
    assert picker.table.X.tolist() == [[1], [3]] and not picker.classify


def test_results_last_until_the_choice_changes(path):
    data = (picker := TablePicker(path)).data
    data.model = "fitted"
    choose(picker, decimal="'.' as in 1,234.5")
    again = TablePicker(path)
    assert again.data.model == "fitted"
    revision = again._form.state["revision"]
    choose(picker, ticks={"who": False})  # the old form's change still arrives
    assert again._form.state["revision"] > revision
    for results in (data, again.data):
        with pytest.raises(AttributeError, match="no model for the file and the choices.*Run All"):
            results.model  # noqa: B018


def test_menus_read_a_workbook_and_do_not_outlast_it(path, tmp_path):
    houses = [["rooms", "price"], [2, "354,000"], [3, "410,500"], [4, "512,250"]]
    book = workbook(tmp_path / "b.xlsx", summary=[["a", "b"], [1, 0], [2, 1]], houses=houses)
    upload(picker := TablePicker(path), book.read_bytes())
    assert picker.classify and "Read the sheet 'summary'" in said(picker)
    choose(picker, sheet="houses")
    assert "two ways" in said(picker)
    choose(picker, decimal="'.' as in 1,234.5")
    assert picker.data.t.tolist() == [354000, 410500, 512250]
    choose(picker, task="regress")
    upload(picker, "a;b\n1,5;x\n2,5;y\n")
    assert picker.data.X.a.tolist() == [1.5, 2.5] and picker.classify


def test_running_the_cell_again_keeps_the_upload_and_the_choices(path, tmp_path):
    picker = TablePicker(path)
    upload(picker, "My title\na;b;c;d\n1,200;1;7;5\n3,400;2;8;6\n")
    assert "two ways" in said(picker) and "Skipped row 1" in said(picker)
    choose(picker, decimal="',' as in 1.234,5", target="b", ticks={"c": False}, task="regress")
    again = TablePicker(path)
    assert again.table.X.tolist() == [[1.2, 5], [3.4, 6]] and not again.classify
    assert TablePicker(path.rename(tmp_path / "other.csv")).data.t.name == "kind"


def test_a_named_file_is_read_afresh(path):
    old = TablePicker(path).data
    path.write_text(TEXT + "Di,4,3.5,metal\n", encoding="utf-8")
    assert len(TablePicker(path).data.X) == 4 and not hasattr(old, "X")


def cars(n=40):
    rows = range(n)
    return pd.DataFrame(
        {
            "power": [50 + 7 * row % 23 * 1.5 for row in rows],
            "thrifty": [row % 3 == 0 for row in rows],
            "verdict": ["good" if row % 3 == 0 else "bad" for row in rows],
            "km per litre": [0.425 * (10 + row**2 % 37) for row in rows],
            "mpg": [10.0 + row**2 % 37 for row in rows],
            "name": [f"car {row}" for row in rows],
            "sold": pd.date_range("2020-01-01", periods=n),
        }
    )


def test_the_default_target_is_not_a_name_or_a_date_and_its_copies_are_left_out(path):
    upload(picker := TablePicker(path), cars().to_csv(index=False))
    assert picker.data.t.name == "mpg" and "copy of the target: km per litre" in said(picker)
    choose(picker, target="thrifty")
    assert ticks(picker)["verdict"] == "left out: a copy of the target"
    assert picker.data.numbers == ["power", "km per litre", "mpg"]


@pytest.mark.parametrize("column", ["power", "mpg"])
def test_a_word_among_numbers_can_be_called_a_gap(path, column):
    table = cars().astype({column: object})
    table.loc[5, column] = "<unknown>"
    upload(picker := TablePicker(path), table.to_csv(index=False))
    assert "numbers, but for '<unknown>'" in ticks(picker).get(column, said(picker))
    choose(picker, gaps="-999; <unknown>")
    assert "power" in picker.data.numbers and picker.data.t.name == "mpg" and not picker.classify
    assert (picker.data.X.power.count(), len(picker.data.t)) == (39, 39 + (column == "power"))


def test_a_download_is_always_the_file_that_was_previewed():
    class Constant(str):
        def save_predictions(self, rows, path, **options):
            path.write_text(f"predicted\n{self}\n")

    saved = [Constant("first")]
    upload(predictor := Predictor(lambda: saved[-1]), TEXT)
    assert download(predictor).split() == [b"predicted", b"first"]
    saved.append(Constant("second"))
    assert download(predictor) is None
    assert "by second" in said(predictor) and "has changed" in said(predictor)
    assert download(predictor).split() == [b"predicted", b"second"]
    upload(predictor, None)
    assert "Split it" in said(predictor) and download(predictor) is None
