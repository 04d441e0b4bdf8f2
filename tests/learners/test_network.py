import numpy as np
from scipy.optimize import approx_fprime

from monoopt.learners.network import _Loss


def test_the_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(0)
    loss = _Loss(rng.random((3, 40)), rng.random((40, 4)), shape=(2, 3), penalty=0.5)
    vector = loss.start() + rng.normal(0, 0.3, len(loss.start()))
    numeric = approx_fprime(vector, lambda at: loss(at, 2.0)[0])
    np.testing.assert_allclose(loss(vector, 2.0)[1], numeric, atol=1e-6)
