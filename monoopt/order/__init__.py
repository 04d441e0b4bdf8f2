"""Partial orders on distinct points: queries, cover arcs and minimum cuts, arrays in and out."""

from monoopt.order.base import Blocks, Flow, Order, UpperSets
from monoopt.order.dominance import Dominance
from monoopt.order.graph import GraphOrder

__all__ = ["Blocks", "Dominance", "Flow", "GraphOrder", "Order", "UpperSets"]
