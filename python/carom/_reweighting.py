"""Joins the samples of biased windows into one distribution, by the weighted histogram method."""

import numpy as np

from carom._arrays import Floats
from carom.errors import RunError


def _log_sum(logs: Floats, axis: int) -> Floats:
    total: Floats = np.logaddexp.reduce(logs, axis=axis)
    return total


def log_probabilities(counts: Floats, bias: Floats) -> Floats:
    """(L,), of each level of the order parameter without any bias. It is -inf where there is no sample.

    `counts` and `bias`, in kT, are (W, L), for W windows in the order of their centres.
    """
    samples, hits = counts.sum(axis=1), counts.sum(axis=0)

    def log_shares(offsets: Floats) -> tuple[Floats, Floats, float]:
        """Each window's share of each level's samples, their sum before that, and what the offsets minimise."""
        logs = (np.log(samples) + offsets)[:, None] - bias
        total = _log_sum(logs, 0)
        return logs - total, total, float(hits @ total - samples @ offsets)

    # The mean change of the bias between neighbours is a good first guess of their free energies.
    means = counts / samples[:, None]
    offsets = np.append(0, np.cumsum((np.diff(bias, axis=0) * (means[1:] + means[:-1]) / 2).sum(axis=1)))
    for _ in range(200):
        logs, total, misfit = log_shares(offsets)
        shares = np.exp(logs)
        excess = shares @ hits - samples
        if np.abs(excess / samples).max() < 1e-7:
            with np.errstate(divide="ignore"):
                levels = np.log(hits) - total
            result: Floats = levels - _log_sum(levels, 0)
            return result
        # Newton's step, which is halved until it helps. The first window's offset stays 0.
        curvature = np.diag(shares @ hits) - (shares * hits) @ shares.T
        step = np.append(0, np.linalg.lstsq(curvature[1:, 1:], -excess[1:], rcond=None)[0])
        while np.abs(step).max() > 1e-3 and log_shares(offsets + step)[2] > misfit:
            step /= 2
        offsets = offsets + step
    raise RunError("the windows cannot be joined: put their centres closer, or lower the stiffness")
