"""A class on a real JupyterHub, against one student alone, and the sizing that follows."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import psutil

from benchmarks._student import Student
from benchmarks.common import header, row, seconds
from tests import hubs

LESSON = "notebooks/07_kernel_svm.ipynb"
STUDENTS, ROUNDS = 10, 2  # in a round, a student drags each slider from end to end

# What the sizing assumes.
CLASSES = (30, 300)
OPEN_LESSONS = 3
FRAMES_A_SECOND = 5  # for each student who is dragging
SHARE_DRAGGING = 0.2  # when students work at their own pace


@dataclass
class Trial:
    run_seconds: float
    frame_seconds: list[float]
    cpu_seconds: float  # of the whole hub, while the sliders were dragged
    server_mb: float
    kernel_mb: float
    hub_mb: float


def a_class_at_once() -> None:
    if not hubs.find_proxy():
        print(f"Not run: {hubs.NO_PROXY}")
        return
    names = [f"student{n}" for n in range(STUDENTS)]
    with hubs.hub(names) as hub:
        first, *others = students = [Student(hub, name) for name in names]
        first.arrive()
        first.run(LESSON)  # untimed: a first import builds caches that later ones find
        first.close_lesson()
        alone = _trial(hub, [first])
        _all_at_once(others, Student.arrive)
        together = _trial(hub, students)
    print(f"{LESSON}, {len(first.sliders())} sliders, {os.cpu_count()} cores\n")
    _print_measured(alone, together)
    print()
    _print_sizing(together)


def _all_at_once(students: list[Student], work: Callable[[Student], Any]) -> list[Any]:
    with ThreadPoolExecutor(len(students)) as pool:
        return list(pool.map(work, students))


def _drag_everything(student: Student) -> list[float]:
    return [wait for slider in ROUNDS * student.sliders() for wait in student.drag(*slider)]


def _trial(hub: Any, students: list[Student]) -> Trial:
    runs = _all_at_once(students, lambda student: seconds(partial(student.run, LESSON)))
    everything = [hub.process, *hub.process.children(recursive=True)]
    before = _cpu_seconds(everything)
    waits = _all_at_once(students, _drag_everything)
    cpu = _cpu_seconds(everything) - before
    servers, kernels = (
        [_megabytes(p) for p in everything if module in p.cmdline()]
        for module in ("jupyterhub.singleuser", "ipykernel_launcher")
    )
    if not len(servers) == len(kernels) == len(students):
        raise RuntimeError(f"Found {len(servers)} servers and {len(kernels)} kernels.")
    rest = sum(map(_megabytes, everything)) - sum(servers) - sum(kernels)
    _all_at_once(students, Student.close_lesson)
    return Trial(float(np.median(runs)), sum(waits, []), cpu, max(servers), max(kernels), rest)


def _cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(p.cpu_times().user + p.cpu_times().system for p in processes)


def _megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6


def _cpu_per_frame(trial: Trial) -> float:
    return trial.cpu_seconds / len(trial.frame_seconds)


def _print_measured(*trials: Trial) -> None:
    measures: dict[str, Callable[[Trial], Any]] = {
        "Open the lesson and run it, s": lambda t: t.run_seconds,
        "Slider to frame, median, ms": lambda t: 1e3 * np.median(t.frame_seconds),
        "Slider to frame, 95th percentile, ms": lambda t: 1e3 * np.percentile(t.frame_seconds, 95),
        "Frames timed": lambda t: len(t.frame_seconds),
        "Processor time for each frame, ms": lambda t: 1e3 * _cpu_per_frame(t),
        "A student's server, MB": lambda t: t.server_mb,
        "A lesson's kernel, MB": lambda t: t.kernel_mb,
        "The hub and its proxy, MB": lambda t: t.hub_mb,
    }
    header("Measured", "One alone", f"{STUDENTS} at once")
    for name, measure in measures.items():
        row(name, *map(measure, trials))


def _print_sizing(trial: Trial) -> None:
    gigabytes = (trial.server_mb + OPEN_LESSONS * trial.kernel_mb) / 1e3
    cores = FRAMES_A_SECOND * _cpu_per_frame(trial)
    needs = {
        f"Memory, with {OPEN_LESSONS} lessons open, GB": gigabytes,
        f"Cores, with {SHARE_DRAGGING:.0%} of the class dragging": SHARE_DRAGGING * cores,
        "Cores, with everyone dragging": cores,
    }
    header("By arithmetic", "Each student", *(f"{size} students" for size in CLASSES))
    for name, each in needs.items():
        row(name, each, *(math.ceil(size * each) for size in CLASSES))
