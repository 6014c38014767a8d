"""Malmo missions: the file format, the turn-taking rules, and our own scenes for the three MARLÖ tasks."""
