"""Minimum cuts: over a tree of points for a table, and over listed arcs for a graph."""
