"""Stated limits, each set well above what real calls bring."""

MAX_EVENT_BYTES = 512 * 1024
MAX_DIALOG_ID_LENGTH = 256
MAX_TURNS = 10_000
MAX_LIST_LENGTH = 1_000
MAX_ACTS = 64
MAX_VALUE_LENGTH = 256
MAX_TEXT_LENGTH = 4_000
MAX_DIRECTORY_SLOTS = 16

# A dialog's events that wait for earlier ones, and how many of those may be missing at once.
MAX_WAITING_EVENTS = 2_000
MAX_WAITING_BYTES = 768 * 1024
MAX_MISSING_TURNS = 256
# A dialog's whole record in the worker. It fits in a Kafka topic with the default settings.
MAX_STATE_BYTES = 1_000_000
