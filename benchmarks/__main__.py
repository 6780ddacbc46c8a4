import argparse

from benchmarks import fits, hub, memory, panels

PARTS = {
    "slider": panels.slider_to_picture,
    "panels": panels.slowest_settings,
    "grid": fits.grid,
    "svr-grid": fits.regression_grid,
    "digits": fits.digits,
    "small": fits.small,
    "medium": fits.medium,
    "separable": fits.separable,
    "repeated": fits.repeated,
    "large": fits.large,
    "rvm": fits.relevance_vectors,
    "ridge": fits.ridge,
    "memory": memory.by_size,
    "hub": hub.a_class_at_once,
    "rerun": panels.many_runs,
    "drag": panels.long_drag,
}

parser = argparse.ArgumentParser(prog="python run.py bench")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; default: all")
names = parser.parse_args().parts or list(PARTS)
if unknown := set(names) - set(PARTS):
    parser.error(f"there is no part {min(unknown)!r}: choose from {', '.join(PARTS)}")
for name in names:
    print(f"\n## {name}\n", flush=True)
    PARTS[name]()
