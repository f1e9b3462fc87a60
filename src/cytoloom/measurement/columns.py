"""Every column of the tables, in order. `python -m cytoloom.measurement.reference` writes their manual."""

from cytoloom.column import Column

_SAMPLE = Column("sample", "", "The sample's name.")
_CONDITION = Column("condition", "", "The sample's condition in the sample sheet.")
_REPLICATE = Column("replicate", "", "The sample's replicate: one dish. By default, its file.")
_FRAME = Column("frame", "", "The frame's number in the input, from 0.")
_TIME = Column("time_min", "min", "The frame's time. Empty if the input has none.")
_TRACK = Column("track", "", "The cell's number through time, from 1. A division ends a track.")
_PARENT = Column("parent_track", "", "The mother's track. Empty if the birth was not seen.")
_CENTRE = tuple(
    Column(f"{axis}_um", "um", f"The cell's centre along {axis}, from the centre of the first voxel.")
    for axis in "zyx"
)
_FILTERED = (
    Column("volume_filtered_um3", "um3", "Volume after the shape filter has smoothed the track."),
    Column("length_filtered_um", "um", "Length after the shape filter has smoothed the track."),
    Column("width_filtered_um", "um", "Width after the shape filter has smoothed the track."),
)

CELLS = (
    _SAMPLE,
    _FRAME,
    _TIME,
    Column("label", "", "The cell's value in this frame's label image."),
    Column("previous", "", "The label of the same cell, or of its mother, one frame earlier."),
    _TRACK,
    _PARENT,
    *_CENTRE,
    Column(
        "volume_um3",
        "um3",
        "The label's volume, corrected against the raw image where there is one. For a bacterium in a single "
        "plane, that of a round-capped rod of its length and width.",
    ),
    Column(
        "length_um", "um", "Pole to pole along the cell's own axis. In tissue, its longer principal extent."
    ),
    Column(
        "width_um",
        "um",
        "Diameter of a round-capped rod of this length and volume. In tissue, the second principal extent.",
    ),
    Column("area_um2", "um2", "Area of the cell's reconstructed surface. Empty in a single plane of tissue."),
    Column("label_volume_um3", "um3", "Volume of the label's voxels."),
    Column("section_um2", "um2", "Area of the label, where the image is a single plane."),
    Column("curvature_per_um", "1/um", "Mean curvature of the axis. 0 for cells under 2.25 widths long."),
    *(
        Column(
            f"axis_{axis}",
            "",
            f"The {axis} part of the unit vector between the poles. Empty for round cells.",
        )
        for axis in "zyx"
    ),
    Column("azimuth_deg", "degrees", "Direction of the axis within the substrate plane, from x, 0 to 180."),
    Column("tilt_deg", "degrees", "Angle between the axis and the substrate: 0 lying, 90 standing."),
    Column("shape_class", "", "`rod` or `sphere`."),
    Column("channel_class", "", "Where several channels were segmented, the one that the cell belongs to."),
    Column(
        "rod_fit", "", "Share of the label within 1.15 radii of the axis. Under 0.7, the label is no rod."
    ),
    Column("at_edge", "", "The label touches the field's edge or its padding, so the cell may be cut short."),
    Column("confidence", "", "The segmentation's confidence in the cell, 0 to 1. Empty if it gave none."),
    Column("neighbour_distance_um", "um", "From the centre to the nearest other cell's centre."),
    Column(
        "local_density",
        "",
        "Share of the neighbourhood that cells fill, this one included. "
        "Padding and space under the substrate are not counted; beyond the field, its border is continued.",
    ),
    Column(
        "nematic_order",
        "",
        "Mean of (3 cos² a - 1) / 2 over the angles a to the axes in the neighbourhood "
        "(the 64 nearest at most): 1 parallel, 0 random. In a single plane, 2 cos² a - 1.",
    ),
    Column("substrate_distance_um", "um", "Height of the centre above the substrate plane."),
    Column(
        "surface_distance_um",
        "um",
        "From the centre to the hull, except where that meets the substrate or the edge.",
    ),
    Column("centre_distance_um", "um", "From the centre to the centre of volume of all the frame's cells."),
    *_FILTERED,
    Column("shape_outlier", "", "The shape filter rejected this frame, and estimated it from the others."),
    _CONDITION,
    _REPLICATE,
    Column(
        "intensity_mean_<channel>", "counts", "Mean of the channel over the label, in the prepared image."
    ),
    Column(
        "intensity_total_<channel>", "counts", "Sum of the channel over the label, in the prepared image."
    ),
)

PLACE = [column.name for column in _CENTRE]
SUMMARISED = (
    "volume_um3",
    "length_um",
    "width_um",
    "tilt_deg",
    "neighbour_distance_um",
    "local_density",
    "nematic_order",
)

FRAMES = (
    _SAMPLE,
    _FRAME,
    _TIME,
    Column("cell_count", "", "Number of labels, with those at the edge."),
    Column("edge_count", "", "Number of labels at the edge. The medians leave them out."),
    Column("biovolume_um3", "um3", "Total volume of the cells, with those at the edge."),
    Column("hull_volume_um3", "um3", "Volume inside the hull: the cells and the gaps between them."),
    Column("height_um", "um", "Height of the top of the highest cell above the substrate, specks aside."),
    Column("thickness_um", "um", "Mean height of the hull's upper side, over the substrate that it covers."),
    Column("roughness", "", "Mean absolute deviation of that height, over its mean (Ra*)."),
    Column(
        "substrate_area_um2", "um2", "Area of substrate that the hull covers within one cell width of it."
    ),
    *(
        Column(f"median_{name}", unit, f"Median of `{name}` over the cells that are not at the edge.")
        for name, unit, _ in CELLS
        if name in SUMMARISED
    ),
    *(
        Column(
            f"substrate_normal_{axis}", "", f"The {axis} part of the unit vector from substrate to biofilm."
        )
        for axis in "zyx"
    ),
    Column("substrate_offset_um", "um", "The substrate holds the points p where normal · p equals this."),
    _CONDITION,
    _REPLICATE,
)

TRACKS = (
    _SAMPLE,
    _TRACK,
    _PARENT,
    Column("generation", "", "Divisions seen in the cell's ancestry: 0 for a track with no mother."),
    Column("first_frame", "", "The first frame of the track."),
    Column("last_frame", "", "The last frame of the track."),
    Column("frame_count", "", "Number of frames in which the cell was seen."),
    Column("start_min", "min", "Time of the first frame."),
    Column("end_min", "min", "Time of the last frame."),
    Column("divides", "", "The track ends in a division."),
    Column("at_edge", "", "The cell touches the edge in some frame. Conditions leave such tracks out."),
    Column("birth_length_um", "um", "Length in the first frame after a seen birth; filtered if an outlier."),
    Column("division_length_um", "um", "Length in the last frame before a division; filtered if an outlier."),
    Column(
        "birth_volume_um3", "um3", "Volume in the first frame after a seen birth; filtered if an outlier."
    ),
    Column(
        "division_volume_um3", "um3", "Volume in the last frame before a division; filtered if an outlier."
    ),
    Column(
        "division_time_min", "min", "From the first frame after a seen birth to the daughters' first frame."
    ),
    Column("elongation_rate_per_h", "1/h", "Slope of ln(length) over time, without outlier and edge frames."),
    Column("elongation_um_per_h", "um/h", "Slope of length over time, without outlier and edge frames."),
    Column("growth_rate_per_h", "1/h", "Slope of ln(volume) over time, without outlier and edge frames."),
    Column(
        "speed_um_per_h", "um/h", "Path of the centre over time, after registration, without those frames."
    ),
    _CONDITION,
    _REPLICATE,
)

GAPS = (_SAMPLE, _FRAME, _TIME, _TRACK, *_CENTRE, *_FILTERED)

_MATCHED = (
    Column(
        "frame", "", "The matched time's number, or the frame where there are no times. Empty for tracks."
    ),
    Column(
        "time_min",
        "min",
        "The matched time. Samples are interpolated to it, and held for a quarter interval past their ends.",
    ),
)
_MEASURE = Column("measure", "", "A column of frames.csv, or one of tracks.csv (its median over the tracks).")

REPLICATES = (
    _MEASURE,
    _CONDITION,
    _REPLICATE,
    *_MATCHED,
    Column("fields", "", "Number of samples pooled."),
    Column("value", "", "Mean over the fields, in the measure's unit. Medians are weighted by their cells."),
)

CONDITIONS = (
    _MEASURE,
    _CONDITION,
    *_MATCHED,
    Column("n", "", "Number of replicates: never cells or fields."),
    Column("mean", "", "Mean over the replicates, in the measure's unit."),
    Column("sd", "", "Standard deviation over the replicates. Empty if n is 1."),
    Column("ci_low", "", "Lower end of the mean's 95% confidence interval (Student's t)."),
    Column("ci_high", "", "Upper end of that interval."),
    Column("reference", "", "The condition that this one is compared with."),
    Column("difference", "", "This mean minus the reference's."),
    Column("p_value", "", "Welch's two-sided t-test on the replicates, not corrected for repeated testing."),
)


def names(columns: tuple[Column, ...]) -> list[str]:
    """The columns that a table always has."""
    return [column.name for column in columns if "<" not in column.name]
