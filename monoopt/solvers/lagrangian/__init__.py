"""A few side constraints on top of an order that is never listed.

`relaxation` prices the constraints into the minimum cut, which gives the bound and the duals.
`search` then hands a solver only the variables that are still in doubt: first the `neighbourhoods`
of the relaxation's optimum, for a good answer, and then all that a better answer could change,
which `fixing` finds.
"""
