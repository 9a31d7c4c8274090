"""One way to compile a hot loop."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from struct import pack
from typing import Any, SupportsIndex, TypeVar, cast
from zlib import crc32

from llvmlite.ir import FunctionType, VoidType
from numba import njit, types
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., object])


@cache
def _source_digest() -> str:
    sources = (path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    return f"{crc32(b''.join(sources)):08x}"


def compiled(function: F, **options: object) -> F:
    """Compile with numba and keep the result on disk. No fast maths: beliefs repeat to the bit."""
    # numba names the cached code after the function, and notices changes in that one file only. So
    # after an upgrade it would keep old functions and constants from any other file.
    function.__qualname__ += f"_{_source_digest()}"
    return cast(F, njit(cache=True, error_model="numpy", **options)(function))


def inlined(function: F) -> F:
    """As `compiled`, for a hot loop's helper. It counts no references, so it cannot allocate."""
    return compiled(function, forceinline=True, _nrt=False)


def doubles(numbers: Sequence[float]) -> bytes:
    """For compiled code to read with `np.frombuffer`. Much faster than `np.array` of a list."""
    return pack(f"{len(numbers)}d", *numbers)


def _address(context: Any, builder: Any, call: Any, pointer: Any) -> Any:
    signature, arguments = call
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), pointer)


def _prefetch(typing: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> None:
        kind = FunctionType(VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        address = _address(context, builder, call, voidptr_t)
        builder.call(function, [address, int32_t(0), int32_t(3), int32_t(1)])

    return types.void(array, types.intp), generate


def _four_bytes(typing: Any, array: Any, place: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        return builder.load(_address(context, builder, call, int32_t.as_pointer()), align=1)

    return types.uint32(array, types.intp), generate


# For compiled code only. Start loading `array[place]` without waiting for it; any place is safe.
prefetch: Callable[[object, SupportsIndex], None] = intrinsic(_prefetch)
# The unsigned number in the four bytes from `array[place]` on, however they are aligned.
four_bytes: Callable[[object, int], int] = intrinsic(_four_bytes)
