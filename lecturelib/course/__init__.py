"""What a student's cell calls: `your_turn` in a lesson, and `homework` in an assignment."""

from typing import Any

from lecturelib.course._your_turn import your_turn

__all__ = ["before_save", "your_turn"]


def before_save(model: dict[str, Any], **_: Any) -> None:
    """Jupyter's save hook: keep each panel's still picture, and drop its link to the live one."""
    from lecturelib_tools.copies import save_hook

    save_hook.before_save(model, **_)
