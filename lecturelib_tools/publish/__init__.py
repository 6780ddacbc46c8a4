"""The lessons as slides, as a book, and live on a projector.

`sources` finds the notebooks, `lessons` runs them while `frames` records the panels, and `markup`
turns the result into HTML. `slides` and `site` arrange it, and `output` copies it to its folder.
"""
