"""``monoopt solvers``"""

from argparse import Namespace

from monoopt.cli.terminal import Answer, aligned
from monoopt.solvers.backends import available_solvers, default_backends


def run(_: Namespace) -> Answer:
    available = available_solvers()
    lines = {
        "mincut": "available  built in; the default of relabel, and the fastest",
        "networkx": "available  the same cut, on the explicit flow network",
    }
    solvers = {}
    for solver in default_backends():
        name = solver.name
        kinds = "linear, integer and quadratic" if solver.takes_squares else "linear and integer"
        lines[name] = (
            f"available  {solver.title}: {kinds} programs; other objectives by tangent cuts"
            if name in available
            else f"missing    {solver.install}"
        )
        solvers[name] = {
            "available": name in available,
            "title": solver.title,
            "quadratic": solver.takes_squares,
            "install": solver.install,
        }
    return Answer({"available": available, "solvers": solvers}, aligned(lines))
