"""Compiled code uses these two operations to work on a whole vector of floats at once.

Written as loops, they would stay scalar: LLVM cannot tell that their arrays do not overlap.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from arena.solver.kernels import LANES


def lanes_for(bits: int) -> int:
    """Return how many lanes a vector has, for floats of this many bits.

    Analysis has thousands of turns at a time, in singles. `Optimal` has a few, in doubles.
    """
    return LANES if bits == 32 else LANES // 4


def _lanes_of(_: Any, floats: Any) -> Any:
    """Return how many of an array's floats make one vector, as a constant of the compiled code."""
    lanes = lanes_for(floats.dtype.bitwidth)
    return types.intp(floats), lambda context, *_: context.get_constant(types.intp, lanes)


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any) -> Any:
    """Return a pointer to the vector that begins at `array[at]`."""
    data = context.make_array(array_type)(context, builder, array).data
    lanes = lanes_for(array_type.dtype.bitwidth)
    vector = ir.VectorType(context.get_data_type(array_type.dtype), lanes)
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _add_scaled(_: Any, sums: Any, at: Any, values: Any, source: Any, factor: Any) -> Any:
    """Do `sums[at:] += factor * values[source:]` for one vector."""
    array_type = sums  # Numba calls this function with types, and `build` with the values.

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        sums, at, values, source, factor = arguments
        target = _address(context, builder, array_type, sums, at)
        origin = _address(context, builder, array_type, values, source)
        old = builder.load(target, align=4)
        added = builder.load(origin, align=4)
        # The factor is put in the first lane, and copied from there to every lane.
        all_from_first = ir.Constant(ir.VectorType(ir.IntType(32), old.type.count), None)
        in_first_lane = builder.insert_element(old, factor, ir.IntType(32)(0))
        factors = builder.shuffle_vector(in_first_lane, old, all_from_first)
        scaled = builder.fmul(factors, added, flags=["fast"])
        builder.store(builder.fadd(old, scaled, flags=["fast"]), target, align=4)

    return types.void(sums, types.intp, values, types.intp, sums.dtype), build


def _choose(
    _: Any, out: Any, at: Any, old: Any, kept: Any, new: Any, taken: Any, bar: Any, bid: Any
) -> Any:
    """Do `out[at:] = where(new[bid:] > old[bar:], new[taken:], old[kept:])` for one vector."""
    array_type = out  # Numba calls this function with types, and `build` with the values.

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        out, at, old, kept, new, taken, bar, bid = arguments

        def load(array: Any, start: Any) -> Any:
            return builder.load(_address(context, builder, array_type, array, start), align=4)

        is_better = builder.fcmp_ordered(">", load(new, bid), load(old, bar))
        chosen = builder.select(is_better, load(new, taken), load(old, kept))
        builder.store(chosen, _address(context, builder, array_type, out, at), align=4)

    index = types.intp
    return types.void(out, index, out, index, out, index, index, index), build


lanes_of: Any = intrinsic(_lanes_of)
add_scaled: Any = intrinsic(_add_scaled)
choose: Any = intrinsic(_choose)
