"""Many messages are for rare failures, so each use is checked against the template without waiting for one."""

import ast

import jinja2
import jinja2.meta

from holdwater.core import text
from holdwater.core.errors import Gate
from tests.support.project import ROOT

SOURCE = (ROOT / "templates" / "messages.txt.j2").read_text("utf-8")


def uses():
    for path in (*ROOT.glob("*.py"), *(ROOT / "holdwater").rglob("*.py")):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            name = getattr(getattr(call, "func", None), "attr", "")
            if name in ("worded", "message") and isinstance(call.args[0], ast.Constant):
                yield call.args[0].value, len(call.args) - 1, name == "worded"


def test_each_message_is_used_with_the_values_that_it_takes_and_each_error_has_a_next_step():
    environment = jinja2.Environment()
    environment.filters.update(dict.fromkeys(("some", "one_line", "counted", "code"), text.one_line))
    template = environment.parse(SOURCE)
    macros = template.find_all(jinja2.nodes.Macro)
    assert {(macro.name, len(macro.args), "Next: " in str(macro.body)) for macro in macros} == set(uses())
    assert not jinja2.meta.find_undeclared_variables(template)


def test_a_value_is_only_text_to_a_message():
    problem = Gate.worded("nothing_changed", ["{{ 1 + 1 }}\nNext: <b>.py"], data={"key": 1})
    assert problem.message == "Nothing has changed in {{ 1 + 1 }}\nNext: <b>.py."
    assert problem.fix.startswith("Make the edit") and (problem.code, problem.data) == (3, {"key": 1})
