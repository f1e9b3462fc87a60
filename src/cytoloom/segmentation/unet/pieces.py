"""Cut the foreground into pieces that are too many but pure, and sum what the network says of each."""

from dataclasses import dataclass

import numba
import numpy as np

from cytoloom.frames import Array
from cytoloom.segmentation.unet.contrast import Contrast
from cytoloom.segmentation.unet.network import AXIS_UNIT
from cytoloom.segmentation.unet.prediction import CHANCE, COARSE_SCALE, FINE_SCALE, Prediction

# Columns of a piece's sums. A voxel's vote is the point on the cell's axis that it points to.
COUNT, INSIDE, MASK, CORE, LOG_RADIUS, BRIGHTNESS, AT_EDGE, REACH = range(8)
VOTE, VOTE_SQUARES = slice(8, 11), slice(11, 17)
TO_CENTRE, DIRECTION = slice(17, 20), slice(20, 26)
CENTRE_SQUARE = 26
PIECE_SUMS = 27
CENTRE_VOXELS = 16.0  # about what a unit of TO_CENTRE stands for

# Columns of a contact's sums over voxel faces. WEIGHT favours the faces that an axis passes through.
FACES, FACE_MASK, FACE_CORE, VOTE_GAP, WEIGHT, WEIGHTED_GAP = range(6)
CONTACT_SUMS = 6

# Pieces reach a little past the mask, to a chance of 0.27, so that they bridge a cell's dim stretches.
_FAINT = -FINE_SCALE
_STEP = AXIS_UNIT / FINE_SCALE


@dataclass(frozen=True)
class Pieces:
    """Row i describes the piece labelled i + 1. `pairs` holds the rows of pieces that touch."""

    sums: Array
    peak: Array  # highest core
    pairs: Array
    contact_sums: Array
    saddle: Array  # highest core on the contact


def cut_pieces(prediction: Prediction, image: Array, contrast: Contrast) -> tuple[Array, Pieces]:
    """The image of pieces, each the voxels that lead to one peak of the core, and their description."""
    labels = np.zeros(image.shape, np.int32)
    count = _climb(prediction.fine, labels)
    sums, peak = _sum_pieces(labels, count, prediction.fine, prediction.coarse, image)
    sums[:, BRIGHTNESS] -= contrast.low * sums[:, COUNT]
    room = 8 * count
    while (contacts := _sum_contacts(labels, count, prediction.fine, room))[0] < 0:
        room *= 4
    found, pairs, contact_sums, saddle = contacts
    return labels, Pieces(sums, peak, pairs[:found], contact_sums[:found], saddle[:found])


@numba.njit(cache=True, nogil=True)
def _climb(fine: Array, labels: Array) -> int:
    depth, height, width = labels.shape
    flat, outputs = labels.reshape(-1), fine.reshape(-1, fine.shape[3])
    path = np.empty(4096, np.int64)
    count = 0
    for start in range(len(flat)):
        if outputs[start, 0] <= _FAINT or flat[start]:
            continue
        here, steps = start, 0
        while flat[here] == 0:
            path[steps] = here
            steps += 1
            z, y, x = here // (height * width), here // width % height, here % width
            vz, vy, vx = outputs[here, 2] * _STEP, outputs[here, 3] * _STEP, outputs[here, 4] * _STEP
            best = (
                min(max(round(z + vz), 0), depth - 1) * height + min(max(round(y + vy), 0), height - 1)
            ) * width
            best += min(max(round(x + vx), 0), width - 1)
            if outputs[best, 1] <= outputs[here, 1]:
                # The vote leads nowhere higher: try the neighbours. Position breaks ties, so no path loops.
                best = here
                for k in range(max(z - 1, 0), min(z + 2, depth)):
                    for j in range(max(y - 1, 0), min(y + 2, height)):
                        for i in range(max(x - 1, 0), min(x + 2, width)):
                            other = (k * height + j) * width + i
                            rise = outputs[other, 1] - outputs[best, 1]
                            if outputs[other, 0] > _FAINT and (rise > 0 or (rise == 0 and other > best)):
                                best = other
            if best == here or steps == len(path):
                count += 1
                flat[here] = count
            else:
                here = best
        for step in range(steps):
            flat[path[step]] = flat[here]
    return count


@numba.njit(cache=True, nogil=True, fastmath=True)
def _sum_pieces(labels: Array, count: int, fine: Array, coarse: Array, image: Array) -> tuple[Array, Array]:
    sums, peak = np.zeros((count, PIECE_SUMS)), np.zeros(count)
    depth, height, width = labels.shape
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                row = labels[z, y, x] - 1
                if row < 0:
                    continue
                core = CHANCE[fine[z, y, x, 1]]
                step = (fine[z, y, x, 2] * _STEP, fine[z, y, x, 3] * _STEP, fine[z, y, x, 4] * _STEP)
                vote = (z + step[0], y + step[1], x + step[2])
                peak[row] = max(peak[row], core)
                sums[row, COUNT] += 1
                sums[row, INSIDE] += fine[z, y, x, 0] > 0
                sums[row, MASK] += CHANCE[fine[z, y, x, 0]]
                sums[row, CORE] += core
                sums[row, LOG_RADIUS] += coarse[z // 2, y // 2, x // 2, 9] / COARSE_SCALE
                sums[row, BRIGHTNESS] += image[z, y, x]
                sums[row, AT_EDGE] += min(z, y, x, depth - 1 - z, height - 1 - y, width - 1 - x) == 0
                for i in range(3):
                    to_centre = coarse[z // 2, y // 2, x // 2, i] / COARSE_SCALE
                    sums[row, REACH] += step[i] ** 2
                    sums[row, 8 + i] += vote[i]
                    sums[row, 11 + i] += vote[i] ** 2
                    sums[row, 17 + i] += to_centre
                    sums[row, CENTRE_SQUARE] += (vote[i] + CENTRE_VOXELS * to_centre) ** 2
                sums[row, 14] += vote[0] * vote[1]
                sums[row, 15] += vote[0] * vote[2]
                sums[row, 16] += vote[1] * vote[2]
                for i in range(6):
                    sums[row, 20 + i] += coarse[z // 2, y // 2, x // 2, 3 + i] / COARSE_SCALE
    return sums, peak


@numba.njit(cache=True, nogil=True, fastmath=True)
def _sum_contacts(labels: Array, count: int, fine: Array, room: int) -> tuple[int, Array, Array, Array]:
    """The number of contacts comes first, or -1 if there are more than `room`."""
    pairs, sums, saddle = np.empty((room, 2), np.int64), np.zeros((room, CONTACT_SUMS)), np.zeros(room)
    # Each piece's contacts form a linked list.
    newest, older = np.full(count, -1), np.empty(room, np.int64)
    depth, height, width = labels.shape
    found = 0
    for z in range(depth):
        for y in range(height):
            for x in range(width):
                a = labels[z, y, x]
                for axis in range(3 if a else 0):
                    k, j, i = z + (axis == 0), y + (axis == 1), x + (axis == 2)
                    if k == depth or j == height or i == width or not labels[k, j, i] or labels[k, j, i] == a:
                        continue
                    low, high = min(a, labels[k, j, i]) - 1, max(a, labels[k, j, i]) - 1
                    row = newest[low]
                    while row >= 0 and pairs[row, 1] != high:
                        row = older[row]
                    if row < 0:
                        if found == room:
                            return -1, pairs, sums, saddle
                        row, found = found, found + 1
                        pairs[row, 0], pairs[row, 1], older[row] = low, high, newest[low]
                        newest[low] = row
                    core = CHANCE[min(fine[z, y, x, 1], fine[k, j, i, 1])]
                    gap = 0.0
                    for n in range(3):
                        gap += ((n == axis) + (fine[k, j, i, 2 + n] - fine[z, y, x, 2 + n]) * _STEP) ** 2
                    saddle[row] = max(saddle[row], core)
                    sums[row, FACES] += 1
                    sums[row, FACE_MASK] += CHANCE[min(fine[z, y, x, 0], fine[k, j, i, 0])]
                    sums[row, FACE_CORE] += core
                    sums[row, VOTE_GAP] += np.sqrt(gap)
                    sums[row, WEIGHT] += core**2
                    sums[row, WEIGHTED_GAP] += core**2 * np.sqrt(gap)
    return found, pairs, sums, saddle
