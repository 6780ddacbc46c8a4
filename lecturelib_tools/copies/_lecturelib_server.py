"""The Jupyter Server extension that installs the save hook.

The wheel puts this file at the top level, under the name by which a hub's owner turns it off.
"""


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": "lecturelib_tools.copies.save_hook"}]
