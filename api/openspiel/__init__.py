"""Our games and solutions in OpenSpiel, and its policies here."""
