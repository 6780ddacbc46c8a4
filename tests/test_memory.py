from types import SimpleNamespace

import psutil
import pytest

from lecturelib._numerics import memory
from lecturelib._numerics.memory import available_bytes, require_memory

GB = 10**9


@pytest.fixture
def cgroup(monkeypatch, tmp_path):
    """A machine with 8 GB free, and an empty folder for a container's limits."""
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=8 * GB))
    monkeypatch.setattr(memory, "CGROUP", tmp_path)
    (tmp_path / "memory").mkdir()
    return tmp_path


@pytest.mark.parametrize("kind", [MemoryError, ValueError])
def test_refuses_only_what_does_not_fit(cgroup, kind):
    require_memory(8 * GB, "The job", "Do less.")
    with pytest.raises(kind) as refusal:
        require_memory(80 * GB, "The job", "Do less.")
    told = "The job needs 80 GB of memory, but only 8 GB is available. Do less."
    assert str(refusal.value) == told


def test_a_size_beyond_any_float_is_still_reported():
    with pytest.raises(MemoryError, match="about 1e5000 bytes"):
        require_memory(10**5000, "The job", "Do less.")


@pytest.mark.parametrize(("limit", "left"), [(2 * GB, 1.5 * GB), ("max", 8 * GB), (2**63, 8 * GB)])
@pytest.mark.parametrize("files", memory.CGROUP_FILES)
def test_a_containers_limit_counts_and_its_cache_does_not(cgroup, files, limit, left):
    texts = [f"{limit}\n", f"{GB}\n", f"anon 5\n{files[3]} {GB // 2}\n"]
    for name, text in zip([*files[1:3], "memory.stat"], texts):
        (cgroup / files[0] / name).write_text(text)
    assert available_bytes() == left


def test_this_machine_has_some_memory():
    assert 10**7 < available_bytes() < 10**15
