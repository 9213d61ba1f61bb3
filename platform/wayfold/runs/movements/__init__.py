"""Runs that mine frequent routes, and the questions that their models answer."""
