"""How many participants and trials the next study needs, by simulating it."""
