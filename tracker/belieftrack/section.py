"""A table of a TOML file that users write."""

from msgspec import Struct


class Section(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A misspelt key is refused, since ignoring it would silently change the beliefs."""
