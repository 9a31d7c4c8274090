"""The step over HTTP, for a sender that needs its answer in the same request."""
