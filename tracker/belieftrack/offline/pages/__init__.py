"""Self-contained HTML pages. They hold no script and load nothing, and every value is escaped."""
