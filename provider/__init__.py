"""The plugin, its Processing provider, the shipped workflows and the installer."""
