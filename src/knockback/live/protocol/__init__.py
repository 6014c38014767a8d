"""Minecraft's protocol 47, which versions 1.8 to 1.8.9 speak. `serve` and `join` both stand on it."""
