"""Work on whole logs: replay, import, simulate, train, evaluate and explain."""
