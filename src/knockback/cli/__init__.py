"""The `knockback` command."""
