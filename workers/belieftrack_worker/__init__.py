"""The Faust worker, its topics and metrics, HTTP, and the command line."""
