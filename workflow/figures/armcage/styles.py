"""Two sets of styles. Methods may be studied on `tune`; figures are reported on `report`."""

from typing import Final

from figures.armcage.scene import Style

SD, HD, FULL_HD = (720, 480), (1280, 720), (1920, 1080)
QUAD: Final = "quadrilateral"
ROUND: Final = "round"
BLACK, STEEL, WHITE = (28, 28, 30), (140, 142, 146), (222, 220, 212)

SETS = {
    "tune": [
        Style(101, SD, 26, 35, QUAD, 0.2, BLACK, "clips", (222, 172, 145), (50, 140, 105), 23),
        Style(102, SD, 16, 20, ROUND, 0.12, STEEL, "screws", (150, 102, 72), (70, 110, 205), 20),
        Style(103, SD[::-1], 30, 12, QUAD, 0.4, BLACK, "magnets", (92, 60, 44), (228, 226, 215), 28),
        Style(104, (854, 480), 21, 28, QUAD, 0.1, WHITE, "screws", (195, 140, 105), (36, 36, 40), 26),
        Style(105, HD, 40, 30, ROUND, 0.25, BLACK, "magnets", (236, 196, 175), (120, 85, 175), 31),
        Style(106, HD[::-1], 34, 4, ROUND, 0.33, (150, 40, 35), "screws", (112, 74, 52), (225, 200, 70), 23),
        Style(107, FULL_HD, 74, 3, QUAD, 0.18, BLACK, "screws", (210, 160, 125), (95, 170, 220), 22),
        Style(108, FULL_HD, 48, 24, QUAD, 0.3, STEEL, "magnets", (172, 122, 88), (225, 120, 50), 27),
    ],
    "report": [
        Style(9201, SD, 24, 35, QUAD, 0.16, BLACK, "magnets", (186, 132, 98), (38, 118, 92), 22),
        Style(9202, SD, 29, 22, ROUND, 0.28, BLACK, "screws", (240, 205, 186), (205, 190, 150), 27),
        Style(9203, SD, 19, 30, QUAD, 0.22, (60, 48, 40), "clips", (124, 84, 60), (150, 200, 190), 24),
        Style(9204, SD, 22, 10, ROUND, 0.42, WHITE, "magnets", (205, 152, 120), (30, 55, 130), 30),
        Style(9205, SD, 17, 16, QUAD, 0.11, STEEL, "screws", (226, 180, 140), (215, 110, 150), 19),
        Style(
            9206, (480, 854), 27, 26, ROUND, 0.19, (35, 60, 140), "clips", (80, 53, 42), (200, 203, 208), 21
        ),
        Style(9207, HD, 37, 35, QUAD, 0.35, BLACK, "screws", (160, 112, 76), (170, 45, 40), 25),
        Style(9208, HD, 52, 8, ROUND, 0.14, (170, 140, 70), "screws", (100, 66, 50), (52, 52, 56), 32),
        Style(
            9209, HD[::-1], 31, 18, QUAD, 0.26, (90, 92, 96), "magnets", (230, 185, 165), (140, 185, 70), 28
        ),
        Style(9210, FULL_HD, 78, 14, QUAD, 0.21, BLACK, "clips", (140, 95, 66), (238, 236, 230), 24),
        Style(9211, FULL_HD, 44, 5, ROUND, 0.38, STEEL, "magnets", (216, 165, 135), (85, 70, 160), 20),
        Style(9212, FULL_HD[::-1], 60, 2, QUAD, 0.09, WHITE, "screws", (178, 128, 100), (60, 150, 200), 29),
    ],
}
