"""Element maps and mineral maps from instruments and other programs."""
