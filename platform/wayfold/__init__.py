"""Wayfold finds the patterns in movement data and keeps every step that led to them."""
