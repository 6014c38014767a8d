"""Arenas from the files that Minecraft and its editors write."""
