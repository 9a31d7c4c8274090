"""Dialog state that travels with the client.

The compiled code trusts its state, and state names customers who were only candidates. So it is
encrypted and authenticated, with a key that clients never see. AES-SIV needs no nonce: a key does
not wear out, and a repeated request gets the same response.
"""

import hmac
import secrets
from pathlib import Path

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESSIV
from filelock import FileLock
from platformdirs import user_state_path

from belieftrack import BeliefTrackError, DialogState, decode_state, encode, encode_state
from belieftrack.domain import DomainSpec
from belieftrack.errors import StateError

MIN_KEY_LENGTH = 32
_FORMAT = b"\x01"


class Seal:
    """Opens only what was sealed with the same secret, for the same dialog and the same slots."""

    def __init__(self, secret: str, spec: DomainSpec) -> None:
        slots = [(name, slot.column, slot.type) for name, slot in spec.slots.items()]
        layout = encode([slots, spec.partitions.root, spec.partitions.slots])
        self._cipher = AESSIV(hmac.digest(secret.encode(), _FORMAT + layout, "sha512"))

    def close(self, state: DialogState, dialog_id: str) -> bytes:
        return _FORMAT + self._cipher.encrypt(encode_state(state), [dialog_id.encode()])

    def open(self, sealed: bytes, dialog_id: str) -> DialogState:
        try:
            if sealed[:1] == _FORMAT:
                return decode_state(self._cipher.decrypt(sealed[1:], [dialog_id.encode()]))
        except InvalidTag:
            pass
        raise StateError(
            "State was altered, or is from another dialog, domain or state key. "
            "Send the dialog's events from turn 0 without it - at `$.state`"
        )


def local_secret(domain: Path) -> str:
    """A secret that this user's servers of this domain file share, and that outlasts them."""
    path = user_state_path("belieftrack") / "state.key"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            path.touch(0o600)
            if path.stat().st_size < MIN_KEY_LENGTH:
                path.write_text(secrets.token_hex(MIN_KEY_LENGTH))
            return path.read_text() + domain.resolve().as_uri()
    except OSError as error:
        raise BeliefTrackError(
            f"Cannot keep a state key in {path} ({error.strerror}). Give --state-key-file"
        ) from None
