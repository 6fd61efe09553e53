"""The query language: text is parsed (`grammar`), then checked against a model (`binding`)."""
