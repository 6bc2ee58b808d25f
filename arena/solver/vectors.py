"""Two steps on `LANES` floats at once, for compiled code.

Written as loops, they would stay scalar: LLVM cannot tell that their arrays do not overlap.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from arena.solver.kernels import LANES


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any) -> Any:
    data = context.make_array(kind)(context, builder, array).data
    vector = ir.VectorType(context.get_data_type(kind.dtype), LANES)
    return builder.bitcast(builder.gep(data, [at]), vector.as_pointer())


def _add_scaled(_: Any, sums: Any, at: Any, values: Any, source: Any, factor: Any) -> Any:
    """`sums[at:] += factor * values[source:]`."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> None:
        place, other = (_address(context, builder, sums, *given[n : n + 2]) for n in (0, 2))
        old, added = builder.load(place, align=4), builder.load(other, align=4)
        first = ir.Constant(ir.VectorType(ir.IntType(32), LANES), None)
        factors = builder.insert_element(old, given[4], ir.IntType(32)(0))
        scaled = builder.fmul(builder.shuffle_vector(factors, old, first), added, flags=["fast"])
        builder.store(builder.fadd(old, scaled, flags=["fast"]), place, align=4)

    return types.void(sums, types.intp, values, types.intp, sums.dtype), build


def _choose(
    _: Any, out: Any, at: Any, old: Any, one: Any, new: Any, two: Any, a: Any, b: Any
) -> Any:
    """`out[at:] = where(new[b:] > old[a:], new[two:], old[one:])`."""

    def build(context: Any, builder: Any, _: Any, given: Any) -> None:
        kept, taken, bar, bid = (
            builder.load(_address(context, builder, out, given[array], given[place]), align=4)
            for array, place in ((2, 3), (4, 5), (2, 6), (4, 7))
        )
        chosen = builder.select(builder.fcmp_ordered(">", bid, bar), taken, kept)
        builder.store(chosen, _address(context, builder, out, *given[:2]), align=4)

    return types.void(*[out, types.intp] * 3, types.intp, types.intp), build


add_scaled: Any = intrinsic(_add_scaled)
choose: Any = intrinsic(_choose)
