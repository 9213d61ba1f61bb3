"""Companions in the database: trials on datasets, monitors of streams, and playback."""
