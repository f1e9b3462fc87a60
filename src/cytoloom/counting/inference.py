"""Run one of the model's networks on a picture."""

from collections.abc import Callable

import cv2
import torch

from cytoloom.counting.network import CELL, STRIDE, read_model
from cytoloom.counting.settings import MosquitoSettings
from cytoloom.devices import choose_device, fast_dtype
from cytoloom.frames import Array


def runner(name: str, settings: MosquitoSettings) -> Callable[[Array], Array]:
    """A function from uint8 (y, x, channel) of any size to the network's (output, y, x)."""
    device = choose_device(settings.device)
    network = read_model(settings.weights).get_submodule(name).to(device, fast_dtype(device))

    @torch.inference_mode()
    def run(picture: Array) -> Array:
        height, width = picture.shape[:2]
        if height % STRIDE or width % STRIDE:
            picture = cv2.copyMakeBorder(
                picture, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE
            )
        output = network(torch.tensor(picture, device=device)[None].movedim(3, 1))
        return output[0, :, : -(-height // CELL), : -(-width // CELL)].contiguous().cpu().numpy()

    return run
