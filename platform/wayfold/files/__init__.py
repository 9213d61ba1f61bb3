"""Readers and writers, one module for each family of formats. A reader yields `Rows`, batch by batch."""
