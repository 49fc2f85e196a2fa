"""Processor instructions for numba kernels, which LLVM maps onto any machine.

Left to itself the compiler cannot prove that rows of a cost matrix do not overlap, and warps one
pair at a time; a vector of float32 lanes says so outright. Numba's cache does not notice edits
here: delete `__pycache__` after one.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"float32x{LANES}")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_lanes = _Lanes()
_intrinsic: Any = intrinsic  # its annotations wrongly ask callers for the typing context
_matrix = types.float32[:, ::1]


def _address(context: Any, builder: Any, matrix: Any, row: Any, column: Any) -> Any:
    array = context.make_array(_matrix)(context, builder, matrix)
    pointer = cgutils.get_item_pointer(context, builder, _matrix, array, [row, column])
    return builder.bitcast(pointer, _VECTOR.as_pointer())


@_intrinsic
def load(typing: Any, matrix: Any, row: Any, column: Any) -> Any:
    """`matrix[row, column : column + LANES]`, with no check of bounds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, *arguments), align=4)

    return _lanes(_matrix, types.intp, types.intp), emit


@_intrinsic
def store(typing: Any, matrix: Any, row: Any, vector: Any) -> Any:
    """Set `matrix[row, :LANES]`, with no check of bounds."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, arguments[0], arguments[1], cgutils.intp_t(0))
        builder.store(arguments[2], address, align=4)

    return types.void(_matrix, types.intp, _lanes), emit


@_intrinsic
def broadcast(typing: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), arguments[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))

    return _lanes(types.float32), emit


@_intrinsic
def minimum(typing: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)

    return _lanes(_lanes, _lanes), emit


@_intrinsic
def add_squared_difference(typing: Any, total: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        difference = builder.fsub(*arguments[1:])
        return builder.fadd(arguments[0], builder.fmul(difference, difference))

    return _lanes(_lanes, _lanes, _lanes), emit


@_intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        to_read_keep_data = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        function_type = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [address, *to_read_keep_data])

    return types.void(array, types.intp), emit
