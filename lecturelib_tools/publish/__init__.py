"""The lessons as slides, as a book, and live on a projector.

`course` finds the notebooks, `lessons` runs them with `in_kernel` recording the panels, and
`markup` turns the result into HTML. `slides` and `site` arrange that, and `folder` delivers it.
"""
