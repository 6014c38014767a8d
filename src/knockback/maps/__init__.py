"""Arenas, and the tools that build them."""
