"""The picture in docs/performance.md."""

from pathlib import Path

from matplotlib.figure import Figure

from bench.recipe import WAYS
from bench.samples import Samples
from bench.scale import SIZES


def draw(samples: Samples, path: Path) -> None:
    panels = {
        "To the first test.ping (s)": {way: f"first ping, {way} (s)" for way in WAYS},
        "Keys a second, in a burst of 200": {
            way: f"burst, {way}: keys a second" for way in ("devvm", "recipe")
        },
        "One enrolment (ms)": {
            f"devvm, {size:,} VMs": f"one enrolment, {size:>7,} VMs (ms)" for size in SIZES
        },
    }
    figure = Figure(figsize=(11, 2.3), layout="constrained")
    for at, (title, bars) in enumerate(panels.items()):
        axes = figure.add_subplot(1, len(panels), at + 1)
        colours = ["#0b5cc4" if label.startswith("devvm") else "#9ba5b0" for label in bars]
        drawn = axes.barh(
            list(bars), [samples.median(name) for name in bars.values()], color=colours
        )
        axes.bar_label(drawn, fmt="%.1f", padding=3)
        axes.set_title(title, loc="left", fontsize=10)
        axes.set_ylim(len(WAYS) - 0.5, -0.5)
        axes.margins(x=0.2)
        axes.set_xticks([])
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(path, dpi=100, metadata={"Software": None})
