"""The bodies of requests and responses."""

from typing import Annotated

from msgspec import Meta, Raw, Struct

from belieftrack.messages import Belief, TurnTimeout

MAX_REQUEST_BYTES = 4 * 1024 * 1024
MAX_REQUEST_EVENTS = 1_000

REFUSALS = {
    400: "The request or one of its events is not valid",
    401: "Send the server's token as `Authorization: Bearer TOKEN`",
    403: "A server without a token answers only to `localhost` and loopback addresses",
    404: "No such path. /openapi.json lists them",
    405: "This path takes another method",
    408: "The body did not arrive whole and in time",
    409: "The state was altered, or is from another dialog, domain or state key",
    413: f"The body is over the limit of {MAX_REQUEST_BYTES} bytes",
    500: "The step failed. The server's log says where",
}

# Left as JSON here, so that an event passes the same checks as on every other path.
RawEvent = Annotated[Raw, Meta(extra_json_schema={"$ref": "#/components/schemas/Event"})]


class StepRequest(Struct, frozen=True, gc=False, forbid_unknown_fields=True):
    """Events of one dialog: all so far, or the new ones with the last response's `state`."""

    events: Annotated[list[RawEvent], Meta(min_length=1, max_length=MAX_REQUEST_EVENTS)]
    state: Annotated[
        bytes | None, Meta(description="From the dialog's last response, unchanged.")
    ] = None
    wait: Annotated[
        bool,
        Meta(description="Keep a result whose system action or earlier turn is still to come."),
    ] = False


class StepResponse(Struct, frozen=True, gc=False, omit_defaults=True):
    """The answer to a request."""

    beliefs: Annotated[
        list[Belief], Meta(description="One for each turn applied. The last is the current one.")
    ]
    state: Annotated[bytes, Meta(description="Opaque. Send it with the dialog's next events.")]
    timeouts: Annotated[
        list[TurnTimeout], Meta(description="The events that were missing, and were done without.")
    ] = []


class Problem(Struct, frozen=True, gc=False):
    """Why a request was refused. It names the field, and never repeats the content."""

    error: str
