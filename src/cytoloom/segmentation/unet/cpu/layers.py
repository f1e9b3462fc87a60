"""Stand-ins for the U-Net's layers that give the same outputs sooner, for one image and without gradients.

Their outputs are NumPy's memory: it asks for huge pages, which are much quicker to touch for the first time.
"""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from cytoloom.frames import Array
from cytoloom.segmentation.unet.cpu.winograd import convolve, transformed_kernel
from cytoloom.segmentation.unet.network import Residual
from cytoloom.threads import in_threads, thread_count
from cytoloom.vectors import aligned

_NOTHING = np.empty(0, np.float32)


def quicken(network: nn.Module) -> None:
    """Swap the layers, in place."""
    for name, layer in network.named_children():
        if isinstance(layer, Residual):
            network.add_module(name, _Residual(layer))
        elif name == "head":
            network.add_module(name, _Head(layer))
        elif isinstance(layer, nn.ConvTranspose3d):
            network.add_module(name, _Up(layer))
        elif isinstance(layer, nn.Conv3d):
            network.add_module(name, _Convolution(layer) if layer.stride == (1, 1, 1) else _Down(layer))
        else:
            quicken(layer)


class _Convolution(nn.Module):
    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        weights = layer.state_dict()
        self._kernel, self._bias = transformed_kernel(weights["weight"].numpy()), weights["bias"].numpy()

    def forward(self, features: Tensor) -> Tensor:
        return _tensor(self.of(_array(features), -np.inf))

    def of(self, source: Array, floor: float, skip: Array = _NOTHING) -> Array:
        """The convolution of max(`source`, `floor`), plus `skip`, which may be overwritten."""
        in_place = len(skip) and skip is not source
        target = skip if in_place else aligned((*source.shape[:3], len(self._bias)))
        parts = thread_count()
        share = partial(convolve, source, floor, self._kernel, self._bias, skip, target, parts=parts)
        in_threads(share, range(parts))
        return target


class _Residual(nn.Module):
    """Rectifying and adding are folded into the convolutions. It may overwrite its input."""

    def __init__(self, block: Residual) -> None:
        super().__init__()
        self._layers = [_Convolution(layer) for layer in block.layers]

    def forward(self, features: Tensor) -> Tensor:
        change = skip = _array(features)
        for layer in self._layers[:-1]:
            change = layer.of(change, 0.0)
        return _tensor(self._layers[-1].of(change, 0.0, skip))


class _Down(nn.Module):
    """A 2x2x2 convolution with stride 2, as a matrix product for each plane of the result."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self._matrix, self._bias = _matrix(layer, (2, 3, 4, 1, 0), 4)

    def forward(self, features: Tensor) -> Tensor:
        source = _array(features)
        depth, height, width = (n // 2 for n in source.shape[:3])
        target = aligned((depth, height, width, len(self._bias)))
        for slab, plane in zip(source.reshape(depth, 2, height, 2, width, -1), target, strict=True):
            _product(
                slab.transpose(1, 3, 0, 2, 4).reshape(height, width, -1), self._matrix, self._bias, plane
            )
        return _tensor(target)


class _Up(nn.Module):
    """The transpose of `_Down`."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self._matrix, bias = _matrix(layer, (0, 2, 3, 4, 1), 1)
        self._bias = bias.repeat(8)

    def forward(self, features: Tensor) -> Tensor:
        source = _array(features)
        depth, height, width, _ = source.shape
        target, blocks = (
            aligned((depth, 2, height, 2, width, len(self._bias) // 4)),
            aligned((height, width, len(self._bias))),
        )
        for plane, slab in zip(source, target, strict=True):
            _product(plane, self._matrix, self._bias, blocks)
            slab[:] = blocks.reshape(height, width, 2, 2, -1).transpose(2, 0, 3, 1, 4)
        return _tensor(target.reshape(2 * depth, 2 * height, 2 * width, -1))


class _Head(nn.Module):
    """Two pointwise layers with a rectifier between, a plane at a time so as to stay in the cache."""

    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        first, _, last = layers.children()
        self._first, self._last = (_matrix(layer, (2, 3, 4, 1, 0), 4) for layer in (first, last))

    def forward(self, features: Tensor) -> Tensor:
        source = _array(features)
        hidden = aligned((*source.shape[1:3], len(self._first[1])))
        target = aligned((*source.shape[:3], len(self._last[1])))
        for plane, result in zip(source, target, strict=True):
            _product(plane, *self._first, hidden).relu_()
            _product(hidden, *self._last, result)
        return _tensor(target)


def _matrix(layer: nn.Module, order: tuple[int, ...], input_axes: int) -> tuple[Tensor, Tensor]:
    """The weight, with its axes in `order`, as inputs by outputs; and the bias."""
    weights = layer.state_dict()
    return weights["weight"].permute(order).flatten(input_axes).flatten(end_dim=-2).contiguous(), weights[
        "bias"
    ]


def _product(plane: Array, matrix: Tensor, bias: Tensor, result: Array) -> Tensor:
    rows, out = (torch.from_numpy(array).flatten(end_dim=1) for array in (plane, result))
    return torch.addmm(bias, rows, matrix, out=out)


def _array(features: Tensor) -> Array:
    return features[0].permute(1, 2, 3, 0).contiguous().numpy()


def _tensor(features: Array) -> Tensor:
    return torch.from_numpy(features)[None].permute(0, 4, 1, 2, 3)
