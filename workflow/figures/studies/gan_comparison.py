"""How real the images of the 3D cyclic GAN look, beside those of a simulation and of CycleGAN's loss."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from cytoloom.adaptation.gan import L21, Cycle
from cytoloom.adaptation.settings import AdaptSettings
from cytoloom.adaptation.step import look_of
from cytoloom.errors import InputError
from cytoloom.frames import Array
from cytoloom.scoring.image_quality import FID_TITLE, brisque, fid, has_quality_extra, signal_to_background
from cytoloom.scoring.ssqa import BINS, Ssqa, frequencies, ssqa, stretched
from figures import plots
from figures.scores import Better, Scores
from figures.studies.gan_tiles import Tile, draft_tiles, real_examples, real_tiles
from figures.study import Effort, Plate, Table

MAKES = ("wang-table-4.3", "wang-figure-4.3", "wang-figure-4.7")
READS = ("biofilm/myxo.tif",)

_OURS = "3D cyclic GAN (l21)"
_CYCLES = {"Simulation": None, "CycleGAN 3D": Cycle(power=1, weight=1), _OURS: L21}
_PUBLISHED: dict[str, Better] = {
    FID_TITLE: "lower",
    "BRISQUE": "neither",
    "SBR": "neither",
    "SSQA": "neither",
    "IoU of SSQA": "higher",
}
_MOVED = "median displacement (voxels)"
_QUOTED = {
    "Reference": (0, 36.252, 1.767, 0.026, 1),
    "Simulation": (122.147, 41.096, 1.567, 0.019, 0.4670),
    "SpCycleGAN": (45.188, 34.124, 0.926, 0.030, 0.6173),
    "SpCycleGAN 3D": (103.074, 38.478, 1.234, 0.018, 0.3652),
    "CycleGAN 3D": (106.938, 38.092, 1.364, 0.021, 0.4371),
    _OURS: (80.798, 34.238, 1.418, 0.028, 0.6575),
}


def run(effort: Effort) -> Iterator[Table | Plate]:
    examples, data = real_examples(effort)
    steps, count = effort.pick(60, AdaptSettings().gan_steps), effort.pick(4, 16)
    scores = Scores(_PUBLISHED | {_MOVED: "neither"}, ours=[_OURS])
    results: dict[str, list[Ssqa]] = {}
    for seed in effort.seeds(quick=1, full=2):
        rng = np.random.default_rng(seed)
        real, more = (real_tiles(examples, count, rng) for _ in range(2))
        images = {"Reference": _images(more)}
        drafts: list[Tile] = []
        for method, cycle in _CYCLES.items():
            look = look_of(examples, AdaptSettings(gan_steps=steps if cycle else 0, seed=seed), cycle or L21)
            drafts = drafts or draft_tiles(look.physics, real, rng)
            grain = np.random.default_rng(seed)
            images[method] = [look.render(tile.scene.image, grain)[tile.box].numpy() for tile in drafts]
            moved = np.concatenate([look.displacements(tile.scene, rng) for tile in drafts])
            scores.add(_case(method), method, {_MOVED: float(np.median(moved)) if len(moved) else np.nan})
        for method, made in images.items():
            results.setdefault(method, []).append(result := ssqa(_images(real), made, seed=seed))
            tiles = more if method == "Reference" else drafts
            ratios = [signal_to_background(stretched(x), t.labels) for x, t in zip(made, tiles, strict=True)]
            own = {"SBR": np.mean(ratios), "SSQA": result.scores.mean(), "IoU of SSQA": result.iou}
            scores.add(_case(method), method, own | _library_scores(_images(real), made, effort))
    for method, quoted in _QUOTED.items():
        scores.quote(_case(method), method, dict(zip(_PUBLISHED, quoted, strict=True)))
        if method not in results:
            scores.skip(method, "no library provides it")

    notes = (
        f"Each set has {count} tiles of 8 x 80 x 80 voxels, and each GAN trains for {steps} steps. Reference "
        "is a second draw of real tiles, where hers is the same set; its SBR uses the U-Net's labels. "
        "BRISQUE, SBR and SSQA are best when nearest to it. Simulation is the fitted draft with its noise. "
        "CycleGAN 3D is our GAN with the l1 cycle loss. FID has another network than hers, so only its "
        "ranking compares. FID and BRISQUE need the quality extra, and FID a download that --quick omits."
    )
    title = "Quality of synthetic biofilm images"
    yield Table(name="wang-table-4.3", title=title, data=data, scores=scores, notes=notes)
    title = "Real planes, and unpaired labels rendered by each method"
    yield Plate(name="wang-figure-4.3", title=title, data=data, figure=_gallery(real, drafts, images))
    title = "Frequencies of SSQA scores"
    yield Plate(name="wang-figure-4.7", title=title, data=data, figure=_histograms(results))


def _case(method: str) -> str:
    return "real tiles" if method == "Reference" else "synthetic tiles"


def _images(tiles: list[Tile]) -> list[Array]:
    return [tile.image for tile in tiles]


def _library_scores(real: list[Array], made: list[Array], effort: Effort) -> dict[str, float]:
    if not has_quality_extra():
        return {}
    values = {"BRISQUE": float(brisque([tile[3:5] for tile in made]).mean())}
    try:
        return values if effort.quick else values | {FID_TITLE: fid(real, made)}
    except InputError:
        return values


def _gallery(real: list[Tile], drafts: list[Tile], images: dict[str, list[Array]]) -> Figure:
    figure, axes = plots.grid(3, 2 + len(_CYCLES), 1.8)
    for row, panels in enumerate(axes):
        plots.show_image(panels[0], _images(real)[row][4], "Real" * (row == 0))
        plots.show_labels(panels[1], drafts[row].labels[4], "Labels" * (row == 0))
        for panel, method in zip(panels[2:], _CYCLES, strict=True):
            plots.show_image(panel, images[method][row][4], method.removeprefix("3D ") * (row == 0))
    return figure


def _histograms(results: dict[str, list[Ssqa]]) -> Figure:
    figure, ((axes,),) = plots.grid(1, 1, 3.2)
    for colour, (method, runs) in enumerate(results.items()):
        plots.curve(
            axes, np.sqrt(BINS[1:] * BINS[:-1]), [frequencies(r.scores) for r in runs], method, colour
        )
    axes.set(xscale="log", xlim=(5e-4, 2), xlabel="SSQA", ylabel="Share of the comparisons")
    axes.legend()
    return figure
