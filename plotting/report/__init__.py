"""The HTML report: its `page`, the `sections` of that, and the `lookup` behind its field guide."""
