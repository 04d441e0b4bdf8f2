"""Operations on 64 ranks at once, which Numba turns into the processor's vector instructions.

A lane is one of the 64 places in ``ranks[node, column]``; a mask has one bit per lane.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

WIDTH = 64
SHIFT = 6  # WIDTH == 1 << SHIFT

_RANK = ir.IntType(32)
_RANKS = ir.VectorType(_RANK, WIDTH)


def _load(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, arguments[0])
    index = [arguments[1], arguments[2], context.get_constant(types.intp, 0)]
    first = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.load(builder.bitcast(first, _RANKS.as_pointer()), align=4)


@intrinsic
def at_least(_: Any, ranks: Any, node: Any, column: Any, rank: Any) -> Any:
    """The mask of the lanes that hold ``rank`` or more."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zeros = ir.Constant(_RANKS, None)
        one_lane = builder.insert_element(zeros, arguments[3], _RANK(0))
        every_lane = builder.shuffle_vector(one_lane, zeros, zeros)
        hits = builder.icmp_signed(">=", _load(context, builder, signature, arguments), every_lane)
        return builder.bitcast(hits, ir.IntType(WIDTH))

    return types.int64(ranks, types.intp, types.intp, types.int32), generate


@intrinsic
def greatest(_: Any, ranks: Any, node: Any, column: Any, mask: Any) -> Any:
    """The greatest rank in the lanes of ``mask``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.select(
            builder.bitcast(arguments[3], ir.VectorType(ir.IntType(1), WIDTH)),
            _load(context, builder, signature, arguments),
            ir.Constant(_RANKS, [-(2**31)] * WIDTH),
        )
        maximum = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(_RANK, [_RANKS]), f"llvm.vector.reduce.smax.v{WIDTH}i32"
        )
        return builder.call(maximum, [chosen])

    return types.int32(ranks, types.intp, types.intp, types.int64), generate


@intrinsic
def first_lane(_: Any, mask: Any) -> Any:
    """The lowest lane of a mask that is not empty."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(1))

    return types.int64(types.int64), generate
