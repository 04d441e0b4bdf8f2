"""The earlier monotone classifiers that section 1.3 of the thesis describes."""

from monoopt.baselines.network import MonotoneNetworkClassifier
from monoopt.baselines.olm import OLMClassifier
from monoopt.baselines.osdl import OSDLClassifier
from monoopt.baselines.separation import IsotonicSeparationClassifier
from monoopt.baselines.trees import MDTClassifier, MIDClassifier

__all__ = [
    "IsotonicSeparationClassifier",
    "MDTClassifier",
    "MIDClassifier",
    "MonotoneNetworkClassifier",
    "OLMClassifier",
    "OSDLClassifier",
]
