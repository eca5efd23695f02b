"""The method and the policy for any game that fits as a tree."""
