"""`knockback serve`: the engine's server half, with one seat of each duel driven by a Minecraft client's packets."""
