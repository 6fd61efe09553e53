"""The contents of a report as a web `page`, for `word` and as `markdown`."""
