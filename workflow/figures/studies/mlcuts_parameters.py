"""Wang (2021), figure 3.20: how m-LCuts depends on the cell radius and on the distance limit."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from cytoloom.refinement.methods.mlcuts import mend
from cytoloom.refinement.settings import RefineSettings
from figures import plots
from figures.studies.dense_biofilms import DESCRIPTION, RADIUS, VOXEL
from figures.studies.masked_regions import Region, clumps, fragments
from figures.studies.number_maps import number_map
from figures.studies.region_contests import counting_accuracy
from figures.study import Effort, Plate

MAKES = ("wang-figure-3.20",)
_MOST_CELLS = 8


def run(effort: Effort) -> Iterator[Plate]:
    radii = effort.pick((0.3, 0.4, 0.6), (0.2, 0.3, 0.4, 0.5, 0.6, 0.7))
    reaches = (0.5, 1.0, 2.0)
    count = effort.pick(4, 20)
    figure, axes = plots.grid(1, 2, height=3.6)
    kinds = {"Under-segmented": clumps, "Over-segmented": fragments}
    for panel, (title, regions_of) in zip(axes[0], kinds.items(), strict=True):
        small = [
            region for region in regions_of(3 * count, 0) if len(np.unique(region.truth)) <= _MOST_CELLS + 1
        ]
        values = [_accuracy(small[:count], *point) for point in product(radii, reaches)]
        names = [f"{radius / VOXEL[0]:.0f}" for radius in radii], [f"{reach}" for reach in reaches]
        number_map(panel, np.reshape(values, (len(radii), -1)), *names)
        panel.plot(reaches.index(1) - 0.33, radii.index(RADIUS), "o", color="red")
        panel.set(title=f"{title}: CA", xlabel="distance limit over its default", ylabel="radius (voxels)")
    yield Plate(
        name=MAKES[0],
        title="m-LCuts over a grid of its parameters",
        data=f"Simulated: up to {count} regions of each kind, with up to {_MOST_CELLS} cells, from "
        f"{DESCRIPTION}.",
        figure=figure,
        notes="The red dot marks the true radius and the default limit. By default the radius is measured. "
        "The limit is 1.3 radii between points on an axis, and 3 between the ends of segments; ragged "
        "segments are joined only where they touch, whatever the limit.",
    )


def _accuracy(regions: list[Region], radius: float, reach: float) -> float:
    settings = RefineSettings(cell_width=2 * radius)
    results = (mend(region.mask, VOXEL, settings, None, None, reach=reach)[0] for region in regions)
    return float(np.mean([counting_accuracy(*pair) for pair in zip(regions, results, strict=True)]))
