"""Planes and lines: reading them, their statistics and sets, stereonets and rose diagrams."""
