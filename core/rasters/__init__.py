"""Stacks and mineral maps on disk, and the tile loop that works through them."""
