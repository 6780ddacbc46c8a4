"""Hatch's build hook: add the course to the wheel and the sdist, as `init` would give it."""

import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

sys.path.insert(0, str(Path(__file__).parent))  # the package is not installed yet
from lecturelib_tools.common import write_file  # noqa: E402
from lecturelib_tools.copies.contents import LIST, course_files  # noqa: E402


class CourseFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.draft = tempfile.TemporaryDirectory()
        if version == "editable":  # it reads the clone itself
            return
        root = Path(self.root)
        files = course_files(root) | {Path(LIST): (root / LIST).read_bytes()}
        # lecturelib/_common/files.py looks for the course here.
        top = Path("lecturelib/_bundled" if self.target_name == "wheel" else "")
        for name, content in files.items():
            write_file(self.draft.name / name, content)
            build_data["force_include"][str(self.draft.name / name)] = str(top / name)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.draft.cleanup()
