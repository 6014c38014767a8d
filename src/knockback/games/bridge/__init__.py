"""The Bridge: cross to the other island and jump into its goal."""
