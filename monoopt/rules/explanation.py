"""A table of the parts of one row's scores, which prints whole."""

import pandas as pd


class Explanation(pd.DataFrame):
    """A DataFrame whose index holds sentences, which pandas would cut short."""

    def __repr__(self) -> str:
        if not self.select_dtypes(exclude="number").empty:  # the user has added to it
            return self.to_string()
        names = list(map(str, self.columns))
        widths = [max(len(name), 9) for name in names]

        def line(cells: list[str], sentence: object) -> str:
            return "  ".join([*map(str.rjust, cells, widths), str(sentence)]).rstrip()

        amounts = [*self.itertuples(name=None), ("total", *self.sum())]
        lines = (line([f"{a:+.3g}" if a else "." for a in row], part) for part, *row in amounts)
        return "\n".join([line(names, ""), *lines])

    def _repr_html_(self) -> str:
        return self.to_html(escape=True, classes="tex2jax_ignore mathjax_ignore")
