"""Writing stacks and mineral maps as text for other programs."""
