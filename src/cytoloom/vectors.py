"""A Numba type for 16 floats side by side, which LLVM maps onto whatever vector registers the CPU has.

Numba's own vectoriser cannot keep a block of sums in registers, and a fast matrix product needs that.
Arrays are flat and float32, and no bounds are checked. Vectors take +, - and *, with floats too.
Numba's cache watches only a kernel's own file: after editing what a kernel inlines, touch that file too.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

from cytoloom.frames import Array

LANES = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_INDEX = ir.IntType(32)

# Untyped, since callers do not pass an intrinsic's first argument.
_intrinsic: Any = intrinsic
inlined = numba.njit(forceinline=True, error_model="numpy")


def aligned(shape: tuple[int, ...]) -> Array:
    """Empty floats that start on a cache line, so that no vector straddles two."""
    room = np.empty(math.prod(shape) + LANES, np.float32)
    return room[-(room.ctypes.data // room.itemsize) % LANES :][: math.prod(shape)].reshape(shape)


class Vector(types.Type):
    def __init__(self) -> None:
        super().__init__("Vector")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, _VECTOR)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _VECTOR.as_pointer())


def _as_vector(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if isinstance(kind, Vector):
        return value
    lane = builder.insert_element(_VECTOR(None), context.cast(builder, value, kind, types.float32), _INDEX(0))
    return builder.shuffle_vector(lane, lane, ir.VectorType(_INDEX, LANES)(None))


@_intrinsic
def load(_: Any, array: Any, at: Any) -> Any:
    def build(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, *call), align=4)

    return Vector()(array, types.intp), build


@_intrinsic
def store(_: Any, array: Any, at: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.intp, vector), build


@_intrinsic
def filled(_: Any, number: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _as_vector(context, builder, arguments[0], number)

    return Vector()(number), build


@inlined
def broadcast(array: Array, at: int) -> Any:
    # An unsigned index spares Numba's test for one that counts from the end.
    return filled(array[np.uint64(at)])


def _of_two(instruction: Callable[[Any, Any, Any], Any]) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return instruction(builder, *(_as_vector(context, builder, *pair) for pair in pairs))

    return _intrinsic(lambda _, first, second: (Vector()(first, second), build))


def shuffle(order: Iterable[int]) -> Any:
    """A function of two vectors that picks these lanes. Those of the second count on from LANES."""
    mask = ir.VectorType(_INDEX, LANES)(list(order))
    return _of_two(lambda builder, first, second: builder.shuffle_vector(first, second, mask))


def _overload(symbol: Callable[..., Any], instruction: str) -> None:
    # `contract` lets a product and a sum fuse into one instruction.
    apply = _of_two(lambda builder, *pair: getattr(builder, instruction)(*pair, flags=["contract"]))

    @overload(symbol)
    def _(first, second):  # type: ignore[no-untyped-def]  # Numba compares the two signatures.
        return (lambda first, second: apply(first, second)) if Vector() in (first, second) else None


maximum = _of_two(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))
_overload(operator.add, "fadd")
_overload(operator.sub, "fsub")
_overload(operator.mul, "fmul")
