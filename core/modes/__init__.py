"""Modal abundances."""
