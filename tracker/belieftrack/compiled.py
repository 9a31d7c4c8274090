"""One way to compile a hot loop."""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

F = TypeVar("F", bound=Callable[..., object])


def compiled(function: F) -> F:
    """Compile with numba and keep the result on disk. No fast maths: beliefs repeat to the bit."""
    return cast(F, njit(cache=True, error_model="numpy")(function))


def inlined(function: F) -> F:
    """As `compiled`, for a small helper of a hot loop: a call would count references to arrays."""
    return cast(F, njit(cache=True, error_model="numpy", inline="always")(function))
