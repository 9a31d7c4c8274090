"""One way to compile a hot loop."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from llvmlite.ir import FunctionType, VoidType
from numba import njit, types
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., object])


def compiled(function: F) -> F:
    """Compile with numba and keep the result on disk. No fast maths: beliefs repeat to the bit."""
    return cast(F, njit(cache=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """As `compiled`, for a small helper of a hot loop: a call would count references to arrays."""
    return cast(F, njit(cache=True, error_model="numpy", inline="always")(function))


def _prefetch(typing: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), voidptr_t)
        kind = FunctionType(VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, int32_t(0), int32_t(3), int32_t(1)])

    return types.void(array, types.intp), generate


# In compiled code, start loading `array[place]` without waiting for it. Any place is safe.
prefetch: Callable[[object, int], None] = intrinsic(_prefetch)
