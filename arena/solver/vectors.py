"""Two steps on a vector of floats at once, for compiled code.

Written as loops, they would stay scalar: LLVM cannot tell that their arrays do not overlap.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from arena.solver.kernels import LANES


def lanes_for(bits: int) -> int:
    """Analysis has thousands of turns at a time, in singles. `Optimal` has a few, in doubles."""
    return LANES if bits == 32 else LANES // 4


def _lanes_of(_: Any, floats: Any) -> Any:
    """`lanes_for` an array, as a constant."""
    lanes = lanes_for(floats.dtype.bitwidth)
    return types.intp(floats), lambda context, *_: context.get_constant(types.intp, lanes)


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), lanes_for(kind.dtype.bitwidth))
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _add_scaled(_: Any, sums: Any, at: Any, values: Any, source: Any, factor: Any) -> Any:
    """`sums[at:] += factor * values[source:]`."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> None:
        sums_value, at_value, values_value, source_value, factor_value = given
        place = _address(context, builder, sums, sums_value, at_value)
        other = _address(context, builder, sums, values_value, source_value)
        old, added = builder.load(place, align=4), builder.load(other, align=4)
        first = ir.Constant(ir.VectorType(ir.IntType(32), old.type.count), None)
        factors = builder.insert_element(old, factor_value, ir.IntType(32)(0))
        scaled = builder.fmul(builder.shuffle_vector(factors, old, first), added, flags=["fast"])
        builder.store(builder.fadd(old, scaled, flags=["fast"]), place, align=4)

    return types.void(sums, types.intp, values, types.intp, sums.dtype), build


def _choose(
    _: Any, out: Any, at: Any, old: Any, one: Any, new: Any, two: Any, a: Any, b: Any
) -> Any:
    """`out[at:] = where(new[b:] > old[a:], new[two:], old[one:])`."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> None:
        out_value, at_value, olds, kept_at, news, taken_at, bar_at, bid_at = given
        kept, taken, bar, bid = (
            builder.load(_address(context, builder, out, *place), align=4)
            for place in ((olds, kept_at), (news, taken_at), (olds, bar_at), (news, bid_at))
        )
        chosen = builder.select(builder.fcmp_ordered(">", bid, bar), taken, kept)
        builder.store(chosen, _address(context, builder, out, out_value, at_value), align=4)

    return types.void(*[out, types.intp] * 3, types.intp, types.intp), build


lanes_of: Any = intrinsic(_lanes_of)
add_scaled: Any = intrinsic(_add_scaled)
choose: Any = intrinsic(_choose)
