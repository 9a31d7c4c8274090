"""The analysis of Bohus and Rudnicky (2006): success and duration by error rate and condition."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from statsmodels.discrete.discrete_model import Logit
from statsmodels.regression.linear_model import OLS
from statsmodels.tools.sm_exceptions import ModelWarning

from belieftrack.offline.closed_loop.experiment import CONDITIONS, FIRST_ENTRY, LEARNED, Outcome
from belieftrack.offline.plots import BLUE, GREY, ORANGE, figure
from belieftrack.packed import Floats

TERMS = ("intercept", "WER, a point", FIRST_ENTRY, LEARNED)  # conditions are against the heuristic
_LEAST_CALLS = 10  # of each kind, for a fit to mean anything


class Analysis:
    """`success` and `duration` are statsmodels' results, or None where the calls allow no fit."""

    def __init__(self, outcomes: Iterable[Outcome]) -> None:
        self.cells: dict[tuple[str, int], list[Outcome]] = {}
        for outcome in outcomes:
            self.cells.setdefault((outcome.condition, outcome.wer), []).append(outcome)
        calls = [call for cell in self.cells.values() for call in cell]
        design = np.array([_row(call.condition, call.wer) for call in calls]).reshape(
            -1, len(TERMS)
        )
        won, turns = np.array([c.success for c in calls], bool), np.array([c.turns for c in calls])
        self.success = self.duration = None
        if _supports(design[won]):
            # Durations spread out as errors grow, hence the robust standard errors.
            self.duration = OLS(turns[won], design[won]).fit(cov_type="HC3")
        if _supports(design[won]) and _supports(design[~won]):
            with warnings.catch_warnings(action="ignore", category=ModelWarning):
                fit = Logit(won.astype(float), design).fit(disp=False)
            self.success = fit if fit.mle_retvals["converged"] else None

    def markdown(self) -> str:
        lines = [
            "Simulated calls. Turns are the mean of successful calls.\n",
            "| WER | condition | task failures | turns | accepted rightly | wrong accepts |",
            "| ---: | --- | ---: | ---: | ---: | ---: |",
        ]
        for (condition, wer), cell in sorted(self.cells.items(), key=lambda item: item[0][1]):
            turns = [call.turns for call in cell if call.success]
            endings = [call.ending for call in cell]
            lines.append(
                f"| {wer}% | {condition} | {1 - len(turns) / len(cell):.1%} "
                f"| {f'{np.mean(turns):.1f}' if turns else ''} "
                f"| {endings.count('accepted') / len(cell):.1%} "
                f"| {endings.count('wrong accept') / len(cell):.1%} |"
            )
        lines += _coefficients("logit(task success)", self.success)
        lines += _coefficients("turns of a successful call", self.duration)
        return "\n".join(lines)

    def draw(self, path: Path) -> None:
        """The paper's Figure 4: the fitted curves, here with the measured shares as dots."""
        with figure(path) as drawing:
            axes = drawing.subplots()
            for condition, colour in zip(CONDITIONS, (GREY, ORANGE, BLUE), strict=True):
                rates = sorted(wer for name, wer in self.cells if name == condition)
                shares = [np.mean([c.success for c in self.cells[condition, wer]]) for wer in rates]
                axes.plot(
                    rates,
                    np.multiply(shares, 100),
                    "o",
                    color=colour,
                    label=condition,
                    clip_on=False,
                )
                if self.success:
                    grid = np.linspace(rates[0], rates[-1])
                    fitted = self.success.predict([_row(condition, wer) for wer in grid])
                    axes.plot(grid, fitted * 100, color=colour)
            axes.set(xlabel="word error rate (%)", ylabel="task success (%)", ylim=(0, 100))
            axes.set_title("Task success with simulated callers")
            axes.legend(loc="lower left", reverse=True)


def _row(condition: str, wer: float) -> list[float]:
    return [1.0, wer, condition == FIRST_ENTRY, condition == LEARNED]


def _supports(design: Floats) -> bool:
    return len(design) >= _LEAST_CALLS and np.linalg.matrix_rank(design) == len(TERMS)


def _coefficients(title: str, fit: Any) -> list[str]:
    if fit is None:
        return [f"\nNo fit of {title}: too few calls succeeded, or too few failed."]
    lines = [
        f"\n| {title} | coefficient | standard error | p | worth, in points of WER |",
        "| --- | ---: | ---: | ---: | ---: |",
    ]
    for term, weight, error, p in zip(TERMS, fit.params, fit.bse, fit.pvalues, strict=True):
        worth = f"{weight / fit.params[1]:+.1f}" if term in CONDITIONS else ""
        shown = "< 0.0001" if p < 1e-4 else f"{p:.4f}"
        lines.append(f"| {term} | {weight:.3f} | {error:.3f} | {shown} | {worth} |")
    return lines
