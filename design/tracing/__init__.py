"""Process tracing itself: the `trace` of beliefs, `probative` value, and the causal types."""
