"""CFR and best responses on the public tree, with a vector over private holdings at each node."""
