"""The JSON API. A view parses, calls one function and formats."""
