"""The model file: versioned JSON with a part for text and a part for concepts."""

from hashlib import blake2b
from pathlib import Path

import msgspec
import orjson
from msgspec import Struct

from belieftrack.concepts import ConceptModel
from belieftrack.concepts.model import DEFAULT as CONCEPTS_DEFAULT
from belieftrack.errors import ModelError
from belieftrack.matching import TextModel
from belieftrack.matching.model import DEFAULTS as TEXT_DEFAULTS

FORMAT = 2
READABLE = (1, FORMAT)  # format 2 only adds to the text channels


class Model(Struct, frozen=True, omit_defaults=True):
    """Fitted parameters. A part that is None stands for the default that ships with the package."""

    text: TextModel | None = None
    concepts: ConceptModel | None = None

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        try:
            content = orjson.loads(Path(path).read_bytes())
            if not isinstance(content, dict) or content.get("format") not in READABLE:
                raise ModelError(f"{path}: not a model file of format 1 to {FORMAT}")
            return msgspec.convert(content, cls, str_keys=True)
        except OSError as error:
            raise ModelError(f"{path}: {error.strerror}") from None
        except (orjson.JSONDecodeError, msgspec.ValidationError) as error:
            raise ModelError(f"{path}: {error}") from None

    def to_json(self) -> bytes:
        content = {"format": FORMAT, **msgspec.to_builtins(self, str_keys=True)}
        return orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)

    @property
    def fingerprint(self) -> str:
        # The defaults count too, since they may differ between releases.
        defaults = TEXT_DEFAULTS.read_bytes() + CONCEPTS_DEFAULT.read_bytes()
        return blake2b(self.to_json() + defaults, digest_size=8).hexdigest()
