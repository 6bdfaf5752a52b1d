"""Arithmetic on the bands of a stack."""
