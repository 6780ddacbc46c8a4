"""Lesson 16 as a student uses it, from an upload to a download."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from lecturelib.io import load_model
from tests import browsing
from tests.browsing import upload
from tests.lessons import ROOT

pytestmark = pytest.mark.browser

TARGET = "<b>$espèce$"
PENGUINS = pd.read_csv(ROOT / "data" / "penguins.csv").rename(columns={"species": TARGET})


def test_the_whole_job(browser, tmp_path):
    with browsing.lab(tmp_path) as server:
        page = browsing.open_notebook(browser, server, "notebooks/16_your_own_data.ipynb")
        page.locator("p", has_text="holds the features").click()  # the cell below the form
        browsing.command(page, "notebook:run-all-above")
        forms = page.locator(".lecturelib-fields")
        form, new_rows = forms.first, forms.filter(has_text="upload new rows")
        expect(form).to_contain_text("penguins.csv: 344 rows")

        upload(form, "huge.csv", b"1,2\n" * 2_875_000)
        expect(form).to_contain_text("huge.csv is over the upload's limit of 10 MB")
        french = "Mes mesures\n\n" + PENGUINS.rename_axis("id").to_csv(sep=";", decimal=",")
        upload(form, "<i>.csv", french.encode("cp1252"))
        expect(form).to_contain_text("Skipped row 1, above the data: 'Mes mesures'")
        expect(form).to_contain_text("left out: named like an id")
        form.get_by_label("target").select_option(TARGET)
        form.get_by_label("year", exact=True).uncheck()
        expect(form).to_contain_text(f"<i>.csv: 344 rows, 6 feature(s). The target is '{TARGET}'")

        assert browsing.run_all(page).count() == 5
        outputs = page.locator(".jp-OutputArea")
        for text in ("Chinstrap: 51 and 17", "svm: 35 of 35", "repeats 86 of 86"):
            expect(outputs.filter(has_text=text)).to_have_count(1)
        expect(page.locator("[data-mime-type*='stderr'], .lecturelib-outdated")).to_have_count(0)
        assert not list(tmp_path.glob("notebooks/saved_model*"))

        explorer = page.locator(".lecturelib-panel").last
        with browsing.new_frame(explorer):
            explorer.get_by_role("slider").last.press("End")
        page.get_by_role("button", name="at the sliders' setting").click()
        expect(outputs.filter(has_text="Saved in saved_model_1")).to_contain_text("C = 1000")
        page.get_by_role("button", name="save the SVM that was tested").click()
        expect(outputs.filter(has_text="Saved in saved_model_2")).to_have_count(1)

        rows = PENGUINS.drop(columns=[TARGET, "year"]).iloc[::30, ::-1].assign(note="=1+1")
        upload(new_rows, "new.csv", rows.to_csv(index=False).encode())
        expect(new_rows).to_contain_text("12 prediction(s)")
        with page.expect_download() as download:
            new_rows.get_by_role("button", name="download").click()
        assert download.value.suggested_filename == "new_predictions.csv"
        table = pd.read_csv(download.value.path())

        form.get_by_label("sex", exact=True).uncheck()
        expect(page.locator(".lecturelib-outdated", has_text="repeats 86")).to_have_count(1)
        page.get_by_role("button", name="that was tested").dispatch_event("click")
        expect(outputs.filter(has_text="the choices that are now on the form")).to_have_count(1)
        browsing.close(page)

    folders = sorted(tmp_path.glob("notebooks/saved_model*"))
    assert len(folders) == 2 and set(table.note) == {"'=1+1"}
    assert table[f"predicted {TARGET}"].tolist() == PENGUINS[TARGET][::30].tolist()
    assert load_model(folders[1]).predict(rows).tolist() == PENGUINS[TARGET][::30].tolist()
