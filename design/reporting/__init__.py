"""What reports and figures need worked out: the `report` itself, its `guide`, and `shifts`."""
