"""Work that a worker does exactly once: sending it, doing it, recovering it and waiting for it."""
