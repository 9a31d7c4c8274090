"""The streaming worker: events in, beliefs out, and each dialog's record in between."""
