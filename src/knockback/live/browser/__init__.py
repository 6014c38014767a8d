"""A duel in the browser. The page only passes on keys and shows pictures; the simulator does the rest."""
