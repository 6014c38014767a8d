"""Seeded generators of scenes for the three MARLÖ tasks."""
