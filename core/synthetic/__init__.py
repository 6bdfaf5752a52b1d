"""Synthetic thin sections whose truth is known."""
