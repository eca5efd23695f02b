"""Networks whose play is known without training."""

from bluffsolve.solver.learning.training import blank_training


def favouring(simulator, options, logit, seed=1):
    """Return a policy that plays by the prior, but for a logit on some options."""
    policy = blank_training(simulator, seed).policy
    policy[-1][1][options] = logit
    return policy
