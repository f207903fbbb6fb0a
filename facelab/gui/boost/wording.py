"""A round in words, and in typeset formulas."""

from collections.abc import Iterator

import numpy as np

from facelab.arrays import Ints
from facelab.boosting.costs import ExponentialCost, LogisticCost
from facelab.boosting.course import Rule
from facelab.boosting.moment import Moment
from facelab.boosting.perceptrons import Perceptron
from facelab.boosting.problems import Problem
from facelab.boosting.stumps import Stump
from facelab.boosting.trees import Tree
from facelab.gui.widgets.text import as_html, typeset

_LISTED = 6


def figure(value: float) -> str:
    return format(value, ".3f" if value == 0 or 1e-3 <= abs(value) < 1e4 else ".1e").replace(
        "-", "−"
    )


def _test(problem: Problem, column: int, threshold: float, above: bool) -> str:
    name = problem.names[column]
    if problem.noun == "mail" and 0 < threshold <= 1:
        return f'the mail {"contains" if above else "lacks"} "{name}"'
    if " = " in name and 0 < threshold <= 1:
        return name if above else name.replace(" = ", " ≠ ", 1)
    return f"{name} {'≥' if above else '<'} {format(threshold, '.4g').replace('-', '−')}"


def _questions(node: Tree | float) -> int:
    return 1 + _questions(node.below) + _questions(node.above) if isinstance(node, Tree) else 0


def rule_text(rule: Rule, problem: Problem) -> str:
    """When the rule votes for the positive class."""
    if isinstance(rule, Perceptron):
        terms = [f"{w:+.2g} {name}" for w, name in zip(rule.normal, problem.names, strict=True)]
        text = " ".join([*terms[:3], *["+ others"] * (len(terms) > 3), f"{rule.offset:+.2g} ≥ 0"])
        return text.lstrip("+").replace(" -", " − ").replace(" +", " + ").replace("-", "−")
    if rule.below == rule.above:
        return "always" if rule.above == 1 else "never"
    if isinstance(rule, Stump) or _questions(rule) == 1:
        return _test(problem, rule.column, rule.threshold, rule.above == 1)
    first = _test(problem, rule.column, rule.threshold, True)
    return f"a tree of {_questions(rule)} questions says so, first whether {first}"


def facts(moment: Moment) -> dict[str, str]:
    entry = moment.entry
    return {
        "round": f"{moment.number:,}",
        "epsilon": figure(entry.epsilon),
        "alpha": figure(entry.alpha),
        "training error": f"{entry.training_error:.1%}",
        "test error": "unknown" if entry.test_error is None else f"{entry.test_error:.1%}",
        "bound": f"{entry.bound:.1%}" if entry.bound >= 1e-3 else figure(entry.bound),
        "least margin": figure(float(moment.margins.min())),
        "rule": rule_text(entry.rule, moment.problem),
    }


def rounds_table(moment: Moment) -> Iterator[tuple[object, ...]]:
    """Every round up to this one, under a header."""
    yield "round", "rule", "epsilon", "alpha", "training_error", "test_error", "bound"
    for number, each in enumerate(moment.entries[: moment.number], 1):
        errors = each.training_error, each.test_error, each.bound
        rule = _said(rule_text(each.rule, moment.problem), moment.problem)
        yield number, rule, each.epsilon, each.alpha, *errors


def _said(rule: str, problem: Problem) -> str:
    return f"say “{problem.classes[1]}” {rule if rule in ('always', 'never') else f'if {rule}'}"


def sentence(moment: Moment, view: str) -> str:
    said, problem = facts(moment), moment.problem
    middle = _said(said["rule"], problem)
    if view == "Margins":
        middle = f"the least margin is {said['least margin']}"
    elif view == "Gradient descent":
        middle = f"a step of α = {said['alpha']} takes the mean cost from "
        middle += f"{figure(moment.bound_before)} to {figure(moment.entry.bound)}"
        middle += ", and is the longest allowed" * (moment.entry.alpha == moment.cost.longest_step)
    test = f", test error {said['test error']}" * (moment.entry.test_error is not None)
    text = f"Round {said['round']}: {middle}. Training error {said['training error']}{test}."
    if np.ptp(problem.labels) == 0:
        return f"{text} There is only one class, so there is nothing to learn."
    if moment.entry.alpha == 0:
        return f"{text} The rule is no better than chance, so boosting ends."
    return text + " The rule is perfect, so boosting ends." * bool((moment.line.gains > 0).all())


def _contents(problem: Problem, sample: int) -> str:
    cells = list(zip(problem.names, problem.rows[sample], strict=True))
    if problem.noun == "mail":
        return ", ".join(name for name, value in cells if value) or "none of the words"
    return ", ".join(f"{name}: {value:.3g}" for name, value in cells[:3])


def about_sample(moment: Moment, sample: int) -> str:
    problem, count = moment.problem, len(moment.weights)
    before, after = (count * w[sample] for w in (moment.weights_before, moment.weights))
    return (
        f"This {problem.noun} ({_contents(problem, sample)}) is labelled "
        f"“{problem.classes[int(problem.labels[sample] > 0)]}”. The new rule gets it "
        f"{'right' if moment.line.gains[sample] > 0 else 'wrong'}, and its weight goes from "
        f"{before:.2f} to {after:.2f} times the mean. Margin: {figure(moment.margins[sample])}."
    )


def heaviest(moment: Moment, order: Ints) -> str:
    """The first few samples of `order`, as a table."""
    problem, rows = moment.problem, ["<tr><th align=left>Holds<th align=left>Label<th>Weight"]
    for sample in order[:_LISTED].tolist():
        texts = _contents(problem, sample), problem.classes[int(problem.labels[sample] > 0)]
        cells = "".join(f"<td>{as_html(text[:44])}" for text in texts)
        rows.append(f"<tr>{cells}<td align=center>{moment.weights[sample]:.1%}")
    return f"<table width=100% cellspacing=2>{''.join(rows)}</table>"


def formulas(moment: Moment) -> str:
    entry, weight = moment.entry, "<i>D<sub>i</sub></i>"
    epsilon, alpha = figure(entry.epsilon), f"<b>{figure(entry.alpha)}</b>"
    error = typeset(f"<i>ε</i> = <big>Σ</big><sub>wrong</sub> {weight} = <b>{epsilon}</b>")
    last = f"<sub>{moment.number}</sub>"
    vote = typeset(
        f"<i>G</i>{last} = <i>G</i><sub>{moment.number - 1}</sub> + {alpha} <i>h</i>{last}"
    )
    if isinstance(moment.cost, ExponentialCost):
        numbers: list[str | tuple[str, str]] = ["= ½ ln", (f"1 − {epsilon}", epsilon), f"= {alpha}"]
        if entry.epsilon < 1e-12:
            numbers = [f"→ ∞, held at {alpha}"]
        step = typeset("<i>α</i> = ½ ln", ("1 − <i>ε</i>", "<i>ε</i>"), *numbers)
        z = figure(moment.normaliser)
        power = f"exp(−{alpha} <i>y<sub>i</sub> h</i>(<i>x<sub>i</sub></i>))"
        update = typeset(
            f"{weight} ← {weight}", (power, "<i>Z</i>"), f", &nbsp;<i>Z</i> = <b>{z}</b>"
        )
    else:
        margin = "<i>m<sub>i</sub></i>"
        moved = f"<i>c</i>({margin} + <i>α y<sub>i</sub> h</i>(<i>x<sub>i</sub></i>))"
        step = typeset(f"<i>α</i> = arg min <big>Σ</big> {moved} = {alpha}")
        logistic = isinstance(moment.cost, LogisticCost)
        cost = (
            "= log<sub>2</sub>(1 + e<sup>−2<i>m</i></sup>)"
            if logistic
            else "∝ 1 − tanh(<i>m</i> + 0.1)"
        )
        share = f"<i>c</i>′({margin})", "Σ <i>c</i>′(<i>m<sub>j</sub></i>)"
        update = typeset(f"{weight} =", share, f", &nbsp;<i>c</i>(<i>m</i>) {cost}")
    rows = (
        f"<tr><td valign=middle>{a}<td valign=middle>{b}"
        for a, b in ((error, step), (vote, update))
    )
    return f"<table width=100%>{''.join(rows)}</table>"
