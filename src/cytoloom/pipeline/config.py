"""The whole config of an experiment: its inputs, and a section of settings for each step."""

import warnings
from pathlib import Path
from typing import Any, get_args

from pydantic import ValidationError, ValidationInfo, field_validator, model_validator

from cytoloom.adaptation.settings import AdaptSettings
from cytoloom.assay.settings import AssaySettings
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.deconvolution.settings import DeconvolveSettings
from cytoloom.io.row import SampleRow
from cytoloom.measurement.settings import MeasureSettings
from cytoloom.pipeline.kinds import KIND_DEFAULTS, foreign_to
from cytoloom.pipeline.names import Kind, Start, Step
from cytoloom.preparation.settings import PrepareSettings
from cytoloom.reconstruction.settings import ReconstructSettings
from cytoloom.refinement.settings import RefineSettings
from cytoloom.registration.settings import RegisterSettings
from cytoloom.reporting.settings import ReportSettings
from cytoloom.section import Section, setting
from cytoloom.segmentation.settings import SegmentSettings
from cytoloom.tracking.settings import TrackSettings

CONFIG_FORMAT = 1
# Columns of the sample sheet that the config can fill for every sample.
SAMPLE_DEFAULTS = ("voxel", "channels", "interval", "psf", "scene", "frames", "crop")

# The step `register` has the name of a method of every class's metaclass, which nothing here calls.
warnings.filterwarnings("ignore", 'Field name "register" in "Config"')


class ClusterSettings(Section):
    """Where `--profile slurm` submits jobs. These settings never change a result."""

    partition: str | None = setting(None, "The Slurm partition. The cluster's default if empty.")
    account: str | None = setting(None, "The Slurm account to charge. Your default account if empty.")
    gpu: bool = setting(False, "Ask for one GPU in each job that runs a network.")
    gpu_partition: str | None = setting(None, "The partition for jobs with a GPU, if it is another one.")


class Config(Section):
    """What to analyse, and how far."""

    format: int = setting(CONFIG_FORMAT, "The version of this file's format.", ge=1)
    kind: Kind = setting(..., "What the inputs show. It chooses the defaults of every step.")
    inputs: tuple[Path, ...] = setting(
        (), "Stacks, videos, or folders with a file a time point. Each is a sample."
    )
    samples: Path | None = setting(None, "A sample sheet (TSV or CSV), in place of `inputs` or beside it.")
    out: Path | None = setting(None, "The results folder.")
    voxel: tuple[float, float, float] | None = setting(
        None, "Voxel size z, y, x. From the file if empty.", "um"
    )
    channels: tuple[int | str, ...] | None = setting(None, "Channels to segment, by name or number from 0.")
    interval: float | None = setting(None, "Time between frames. From the file if empty.", "minutes")
    psf: Path | None = setting(None, "A measured point spread function. Modelled if empty.")
    scene: int | None = setting(None, "The one scene to read, from 0. Each is a sample if empty.")
    frames: str | None = setting(None, "Read only frames `A:B`: from A, counting from 0, to before B.")
    crop: str | None = setting(None, "Read only `Z0:Z1,Y0:Y1,X0:X1` of each stack.", "voxels")
    start: Start = setting("raw", "What the inputs are. A `mask` is refined; `labels` are never altered.")
    until: Step = setting("report", "The last step to run.")
    keep_going: bool = setting(False, "Finish the other samples when one fails.")
    keep_intermediates: bool = setting(True, "If false, delete a sample's big stacks once it is finished.")
    cache: Path | None = setting(None, "A folder in which results folders share their costly steps.")
    example: Path | None = setting(None, "A file to fill with a simulated time-lapse, if it does not exist.")

    prepare: PrepareSettings = PrepareSettings()
    deconvolve: DeconvolveSettings = DeconvolveSettings()
    adapt: AdaptSettings = AdaptSettings()
    segment: SegmentSettings = SegmentSettings()
    refine: RefineSettings = RefineSettings()
    register: RegisterSettings = RegisterSettings()
    track: TrackSettings = TrackSettings()
    reconstruct: ReconstructSettings = ReconstructSettings()
    measure: MeasureSettings = MeasureSettings()
    mosquito: MosquitoSettings = MosquitoSettings()
    assay: AssaySettings = AssaySettings()
    report: ReportSettings = ReportSettings()
    cluster: ClusterSettings = ClusterSettings()

    @model_validator(mode="before")
    @classmethod
    def _lay_the_kind_under_the_settings(cls, values: dict[str, Any]) -> dict[str, Any]:
        laid = dict(values)
        for step, defaults in KIND_DEFAULTS.get(str(values.get("kind")), {}).items():
            if isinstance(given := values.get(step, {}), dict):
                laid[step] = defaults | given
        return laid

    @field_validator(*SAMPLE_DEFAULTS, mode="before")
    @classmethod
    def _read_as_in_a_sheet(cls, value: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        if name == "voxel" and isinstance(value, list):
            value = " ".join(map(str, value))
        try:
            read = getattr(SampleRow.model_validate({"path": "any", name: value}), name)
        except ValidationError as error:
            raise ValueError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None
        # Jobs read the config from JSON, where pydantic takes a path only as text.
        return str(read) if isinstance(read, Path) else read

    @field_validator("inputs", mode="before")
    @classmethod
    def _one_input_needs_no_list(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @field_validator("format")
    @classmethod
    def _is_not_from_the_future(cls, version: int) -> int:
        if version > CONFIG_FORMAT:
            raise ValueError(f"this cytoloom reads configs up to format {CONFIG_FORMAT}, so upgrade it")
        return version

    @model_validator(mode="after")
    def _suits_its_kind(self) -> Config:
        changed = self.model_dump(include=foreign_to(self.kind), exclude_defaults=True)
        for name, value in changed.items():
            if value != {}:
                key = f"{name}.{next(iter(value))}" if name in SECTIONS else name
                sections = ", ".join(section for section in SECTIONS if section not in foreign_to(self.kind))
                advice = f", or use the settings under {sections}" if name in SECTIONS else ""
                raise ValueError(f"{key} does not apply to --kind {self.kind}. Leave it out{advice}")
        return self

    @model_validator(mode="after")
    def _adapts_only_the_unet(self) -> Config:
        if self.adapt.method != "none" and not (self.kind == "biofilm" and self.uses_unet):
            raise ValueError(
                "adapt.method fine-tunes the U-Net on images of biofilms, and this run has none to segment "
                "with it. Set adapt.method=none"
            )
        return self

    @model_validator(mode="after")
    def _ends_after_it_starts(self) -> Config:
        if self.until not in self.steps:
            raise ValueError(
                f"until is {self.until}, but with these settings the steps are {', '.join(self.steps)}. "
                "Choose one of those"
            )
        return self

    @model_validator(mode="after")
    def _an_active_surface_has_an_image(self) -> Config:
        if self.reconstruct.method == "active_surface" and "prepare" not in self.steps:
            raise ValueError("the active surface needs images, not only labels. Set reconstruct.method=rod")
        return self

    @property
    def uses_unet(self) -> bool:
        return self.kind != "mosquito" and "segment" in self.steps and self.segment.method == "unet"

    @property
    def steps(self) -> list[str]:
        """The steps that lead from these inputs to a report."""
        if self.kind == "mosquito":
            # Finding the window, steadying it and detecting share one pass over the video.
            return ["segment", "track", "measure", "report"]
        skipped = {
            "raw": [] if self.deconvolve.method != "none" else ["deconvolve"],
            "deconvolved": ["deconvolve"],
            "mask": ["prepare", "deconvolve", "segment"],
            "labels": ["prepare", "deconvolve", "segment"],
        }[self.start] + (["adapt"] if self.adapt.method == "none" else [])
        return [step for step in get_args(Step) if step not in skipped]


SECTIONS: dict[str, type[Section]] = {
    name: type(field.default)
    for name, field in Config.model_fields.items()
    if isinstance(field.default, Section)
}
# Every setting by its `--set` key, such as "voxel" or "deconvolve.iterations".
FIELDS = {name: field for name, field in Config.model_fields.items() if name not in SECTIONS} | {
    f"{step}.{name}": field for step, model in SECTIONS.items() for name, field in model.model_fields.items()
}
UNITS = {
    key: str(field.json_schema_extra["unit"]) if isinstance(field.json_schema_extra, dict) else ""
    for key, field in FIELDS.items()
}
