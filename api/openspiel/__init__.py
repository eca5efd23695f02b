"""Our games and solutions in OpenSpiel, and its policies here."""

OPENSPIEL = "openspiel:"  # before the name of one of its games
