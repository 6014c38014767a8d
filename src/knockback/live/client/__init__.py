"""`knockback join`: the engine's client half, fed by a Minecraft server's packets."""
