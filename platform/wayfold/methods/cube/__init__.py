"""The time axis of a space-time cube: calendar cycles and lifelines."""
