"""Settings of the register step."""

from typing import Literal

from cytoloom.section import Section, setting


class RegisterSettings(Section):
    """How each frame is mapped onto the next."""

    method: Literal["drift", "landmarks", "mutual_information", "none"] = setting(
        "drift",
        "`drift` follows the stage; `landmarks` matches the cell graphs of a tissue, at any turn about z; "
        "`mutual_information` aligns the walls as images, and needs a small turn; `none` assumes no motion.",
    )
    model: Literal["rigid", "affine", "smooth"] = setting(
        "smooth", "The most flexible map that `landmarks` fits. Each is started from the one before."
    )
    aligned: bool = setting(False, "Also write each frame's stacks turned and shifted onto the first frame.")
