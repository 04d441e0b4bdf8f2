"""The earlier, instance-based classifiers that chapter 6 of the thesis compares with."""

from monoopt.baselines.olm import OLMClassifier
from monoopt.baselines.osdl import OSDLClassifier
from monoopt.baselines.separation import IsotonicSeparationClassifier

__all__ = ["IsotonicSeparationClassifier", "OLMClassifier", "OSDLClassifier"]
