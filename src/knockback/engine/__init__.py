"""Minecraft 1.8.9 movement and combat, as a client half and a server half. Knows no game."""
