"""The columns that only tissue has."""

from cytoloom.column import Column


def _vector(name: str, definition: str) -> tuple[Column, ...]:
    return tuple(Column(f"{name}_{axis}", "", f"{definition}: its {axis} part.") for axis in "zyx")


GROWTH = (
    Column("volume_growth", "", "Volume of the cell and its sisters over that of `previous`."),
    Column("area_growth", "", "The same ratio for the outer wall. L1 only."),
    Column("volume_growth_per_h", "1/h", "Natural logarithm of `volume_growth`, per hour."),
    Column("area_growth_per_h", "1/h", "Natural logarithm of `area_growth`, per hour."),
    Column("growth_major", "", "Greatest stretch along the surface since the frame before, over 13 cells."),
    Column("growth_minor", "", "Stretch along the surface at right angles to the greatest."),
    Column("growth_anisotropy", "", "`growth_major` over `growth_minor`; 1 is even growth."),
    *_vector("growth_direction", "Unit direction of the greatest stretch, in this frame"),
    Column("growth_doubtful", "", "The field's edge cuts the cell, or z stretched unlike y and x."),
    Column("sister_asymmetry", "", "Two newborn sisters' difference in volume over its sum."),
    *_vector("division_normal", "Unit normal of the wall between two newborn sisters"),
    Column(
        "division_angle_deg", "degrees", "That wall's angle to the surface: 90 is anticlinal, 0 periclinal."
    ),
)

CELLS = (
    Column(
        "layer", "", "`L1` faces the outside, `L2` faces L1, the rest are `inner`. Empty with no outside."
    ),
    Column("neighbours", "", "Number of cells that share a wall with this one."),
    Column("wall_area_um2", "um2", "Area of all the cell's walls, each taken as flat."),
    Column("outer_wall_area_um2", "um2", "Area of its wall with the outside."),
    *_vector("normal", "Outward unit normal of the nearest L1 wall (z, if there is none or only one slice)"),
    *GROWTH,
)

WALLS = (
    Column("label_a", "", "The lower of the two labels; 0 is the outside."),
    Column("label_b", "", "The higher of the two labels."),
    Column("area_um2", "um2", "Area of the wall, taken as flat."),
    *_vector("normal", "Unit normal from `label_a` to `label_b`"),
)
