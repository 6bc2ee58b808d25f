"""Choosing the rules on the page that starts a game or a score pad."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from arena.errors import InputError
from arena.game.rules import PRESETS, Rules, combinations
from arena.language import _, number
from arena.report.rules import name_of_rules
from arena.site.visits import visit

_USUAL_VALUES: dict[str, tuple[Any, ...]] = {
    "entry": (0, 350, 500, 750, 1000),
    "min_bank": (0, 300, 350, 500),
    "target": (2000, 4000, 5000, 10_000),
    "straight": (0, 1000, 1500, 2000, 2500),
    "three_pairs": (0, 500, 750, 1000, 1500),
    "more_of_a_kind": ("double", "linear", "step", "flat", "none"),
    "take_over": (False, True),
}
"""This maps each option that a visitor can change to the values that families play by."""

_COMBINATIONS = ("straight", "three_pairs")


class Field(NamedTuple):
    """One option on the form."""

    option: str
    label: str
    choices: dict[str, str]
    """This maps each value, as the form sends it, to the words that are shown for it."""


class RuleSet(NamedTuple):
    """A set of rules on the form, from which the house rules depart."""

    name: str
    title: str
    values: dict[str, str]
    has_bust_penalty: bool


def rule_sets() -> list[RuleSet]:
    """Return the tournament's rules and then the presets, as the form offers them."""
    return [
        RuleSet(name, _title(rules), _values_in(rules), bool(rules.bust_penalty))
        for name, rules in _offered().items()
    ]


def fields() -> list[Field]:
    """Return the options that the form has, in the visitor's language."""
    return [Field(option, label, _choices(option)) for option, label in _labels().items()]


def _choices(option: str) -> dict[str, str]:
    return {text: _words(option, value) for text, value in _values_of(option).items()}


def chosen_rules(form: Mapping[str, str]) -> Rules:
    """Return the rules that a form chooses. An option that it leaves out is as in its rule set."""
    rules = _offered().get(form.get("rules", ""))
    if rules is None:
        raise InputError(_("Choose the rules."))
    for option, label in _labels().items():
        if option not in form:
            continue
        value = _values_of(option).get(form[option])
        if value is None:
            raise InputError(_("{rule}: choose one of the values on offer.", rule=label))
        changed = replace(rules, **{option: value})
        has_no_effect = changed != rules and combinations(changed) == combinations(rules)
        if option in _COMBINATIONS and has_no_effect:
            raise InputError(_("{rule}: this cannot be changed under these rules.", rule=label))
        rules = changed
    return rules


def form_for(rules: Rules) -> dict[str, str]:
    """Return the form that chooses these rules, or else the tournament's if no form can."""
    values = _values_in(rules)
    options = {option: getattr(rules, option) for option in values}
    offered = _offered()
    fitting = [name for name, base in offered.items() if replace(base, **options) == rules]
    if not fitting or any(text not in _values_of(option) for option, text in values.items()):
        return {"rules": ""} | _values_in(offered[""])
    exact = [name for name in fitting if offered[name] == rules]
    best = exact[0] if exact else fitting[0]
    return {"rules": best} | values


def _offered() -> dict[str, Rules]:
    """Return the rule sets by their names on the form. The tournament's has the empty name."""
    own = visit().settings.rules
    return {"": own} | {name: rules for name, rules in PRESETS.items() if rules != own}


def _title(rules: Rules) -> str:
    return name_of_rules(rules) if rules in PRESETS.values() else _("The tournament’s rules")


def _values_in(rules: Rules) -> dict[str, str]:
    return {option: str(getattr(rules, option)) for option in _USUAL_VALUES}


def _values_of(option: str) -> dict[str, Any]:
    """Return the usual values and the tournament's own, by the text that a form sends."""
    values = _USUAL_VALUES[option]
    own = getattr(visit().settings.rules, option)
    if own not in values:
        values = tuple(sorted((*values, own)))
    return {str(value): value for value in values}


def _labels() -> dict[str, str]:
    return {
        "entry": _("Points to enter"),
        "min_bank": _("Least bank"),
        "target": _("Target"),
        "straight": _("Straight 1 to 6"),
        "three_pairs": _("Three pairs"),
        "more_of_a_kind": _("Four or more alike"),
        "take_over": _("Take over points and dice"),
    }


def _words(option: str, value: Any) -> str:
    if option == "more_of_a_kind":
        return {
            "double": _("Each further die doubles"),
            "linear": _("2, 3 and 4 × three alike"),
            "step": _words_for_step(),
            "flat": _("1,000, 2,000 and 3,000"),
            "none": _("Nothing extra"),
        }[value]
    if option == "take_over":
        return _("Allowed") if value else _("Not allowed")
    if value:
        return number(value)
    return _("Nothing extra") if option in _COMBINATIONS else _("No minimum")


def _words_for_step() -> str:
    """Name the points for a further die, if every rule set on offer has the same."""
    amounts = {rules.extra_die for rules in _offered().values()}
    if len(amounts) > 1:
        return _("A bonus for each die")
    return _("{points} more for each die", points=amounts.pop())
