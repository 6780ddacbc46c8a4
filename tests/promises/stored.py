"""Files that each release made, by running that release. Never make them again with later code.

stored.zip is from 0.1.0, and each other archive from the release in its name. All have:

    students/        The released assignments, with the source's answers written in.
    pickles/         Each estimator, fitted with the linear and the Gaussian kernel to two classes,
                     three classes or amounts. Before 0.3.0, also loaded LIBSVM models. Each file
                     is a dict of the model, its data, and the release's results and attributes.
    kernels.pickle   Each kind of kernel, with its Gram matrix.
    homework/        `homework new`, `release`, `collect` and `grade`, with some marks then given
                     in the gradebook. marks.csv is what `homework marks` wrote.

0.1.0 and 0.2.0, in that order, have:

    book/, slides/   Two placeholder pages, delivered by the code that ends `site` or `slides`,
                     with its .lecturelib-build.json.

Only 0.1.0 has:

    notebooks/       The lessons' code cells, with what they printed.
    saved_model/     Lesson 16's folder, with columns.txt. saved_model_rows.txt has rows, and last
                     the predictions for them.
    models.pickle    More estimators, with their outputs.

From 0.2.0 on, they have:

    saved/           `save_model` on a quarter of the penguins, with gaps and categories, and what
                     `load_model` predicted for rows.csv.
    copy/            `lecturelib init`, and then a student's work: each "Your turn" has its printed
                     solution, homework 1 is solved, and data/README.md has a note. Every lesson
                     was run, and keeps its printed text, but no pictures or library source.
                     Before `init`, lessons 0 and 5 were given one more sentence, so that every
                     later release has a new version of them.
    edited.json      The files of copy/ that were edited, with the SHA-256 of each as it was given.

In 0.2.0's homework/, the template has no panel. One student on Canvas is marked. Another was
marked, and then sent a new answer and a text file, late. One on Moodle sent a second version, which
was refused. So every field of a receipt is in use. A traceback's paths were made relative.
"""

import zipfile
from pathlib import Path

ARCHIVES = {
    "0.1.0": Path(__file__).with_name("stored.zip"),
    "0.2.0": Path(__file__).with_name("stored-0.2.0.zip"),
    "0.3.0": Path(__file__).with_name("stored-0.3.0.zip"),
}
SINCE_0_2 = list(ARCHIVES)[1:]


def unpack(release):
    """Extract a release's files into the working directory."""
    with zipfile.ZipFile(ARCHIVES[release]) as archive:
        archive.extractall()


def stored(*patterns):
    """The release and the path of each file that matches one of these patterns."""
    found = []
    for release, path in ARCHIVES.items():
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
        found += [(release, name) for name in names if any(map(Path(name).match, patterns))]
    assert found, patterns
    return found
