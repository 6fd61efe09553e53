"""Reports and registrations: the `report` worked out, its `contents`, and their `writing`."""
