"""Recorded games: what each seat saw and did, under names that outlast the engine's records."""
