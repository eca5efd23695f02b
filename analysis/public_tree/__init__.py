"""The method and the policy for a game that is solved on its public tree."""
