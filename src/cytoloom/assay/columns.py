"""Every column of the mosquito tables, in order."""

from cytoloom.column import Column

COUNTS = (
    Column("frame", "", "The frame's number in the video, from 0."),
    Column("time_s", "s", "The frame's time, from the video's first frame."),
    Column("count", "", "Mosquitoes sitting on the window. Empty if the window is not in view."),
)

MEANS = (
    Column("start_s", "s", "The start of the span: a multiple of `assay.span`, or the first frame's time."),
    Column("end_s", "s", "Its end. The last span may be shorter."),
    Column("frames", "", "Its frames that have a count."),
    Column("mean_count", "", "Their mean count, weighted by how long each is shown."),
)

LANDINGS = (
    Column("landing", "", "The landing's number, as in the annotated video."),
    Column("start_frame", "", "The first frame in which the mosquito sits."),
    Column("end_frame", "", "The last such frame."),
    Column("start_s", "s", "When the stay starts."),
    Column("end_s", "s", "When it ends."),
    Column("stay_s", "s", "Its length, as far as it is in view."),
    Column("x_px", "px", "The place in its first frame, from the left of the upright picture."),
    Column("y_px", "px", "The same, from the top."),
    Column("window_x", "", "The place on the steadied window, from 0 at its left to 1 at its right."),
    Column("window_y", "", "The same, from 0 at its top to 1 at its bottom."),
    Column("length_px", "px", "The mosquito's length."),
    Column("confidence", "", "The detector's confidence, from 0 to 1."),
    Column("start_seen", "", "False if the mosquito was already there when the window came into view."),
    Column("end_seen", "", "False if it was still there when the view ended."),
)

SUMMARY = (
    Column("frames", "", "Frames analysed."),
    Column("watched_s", "s", "Time with the window in view."),
    Column("mean_count", "", "Mean count over that time."),
    Column("max_count", "", "The highest count."),
    Column("landings", "", "Rows in landings.csv, with those cut off by the start or the end."),
    Column("landings_per_min", "1/min", "Landings whose start was seen, over the time watched."),
    Column("present_at_start", "", "Mosquitoes that already sit in the first frame with a window."),
    Column(
        "first_landing_s",
        "s",
        "From the first frame with a window to the first landing. 0 if one already sits; "
        "empty if none lands.",
    ),
    Column("departures", "", "Landings whose end was seen."),
    Column(
        "mean_stay_s",
        "s",
        "All time spent on the window over the departures, which allows for stays that the video cuts off. "
        "Empty if none leaves.",
    ),
    Column("mean_stay_in_view_s", "s", "The plain mean of `stay_s`: too low if stays are cut off."),
)

REPELLENCY = (
    Column("condition", "", "The treatment."),
    Column("control", "", "The condition that it is compared with."),
    Column("measure", "", "`mean_count` or `landings_per_min`."),
    Column("n", "", "The treatment's replicates. Videos of one replicate are pooled by the time watched."),
    Column("control_n", "", "The control's replicates."),
    Column("mean", "", "The measure's mean over the treatment's replicates."),
    Column("control_mean", "", "The same for the control."),
    Column(
        "repellency_percent",
        "%",
        "100 (1 - mean / control_mean). Negative if the treatment attracts; empty if the control has none.",
    ),
    Column(
        "ci_low",
        "%",
        "Lower end of its 95% confidence interval (Fieller's, unpaired). Empty without two replicates of "
        "each, if the treatment's are all 0, or if the control's cannot be told from 0.",
    ),
    Column("ci_high", "%", "Upper end of that interval, at most 100."),
)
