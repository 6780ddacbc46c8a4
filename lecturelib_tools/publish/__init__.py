"""The lessons as slides, as a book, and live on a projector.

`sources` finds the notebooks, `lessons` runs them while `frames` records the panels, and `cache`
keeps the result. `markup` turns it into HTML, `slides` and `site` arrange that, `downloads` adds
the files that it offers, and `output` copies it all to its folder.
"""
