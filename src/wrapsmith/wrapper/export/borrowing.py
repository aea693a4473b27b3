"""Copy definitions out of wrapsmith's own source, with all that they need, so that they cannot drift from it."""

import ast
from collections import defaultdict
from functools import cache
from importlib.resources import files
from symtable import SymbolTable, symtable


def borrow(code: str, module: str) -> tuple[list[str], list[str]]:
    """The import lines and the definitions that `code` needs, if it takes its names from `module`."""
    imports: defaultdict[str, set[str]] = defaultdict(set)
    definitions: dict[str, str] = {}

    def take(name: str, module: str) -> None:
        source, statements = _parsed(module)
        for statement in statements:
            if name not in _defines(statement) or name in definitions:
                continue
            if isinstance(statement, ast.Import):
                imports[""].add(name)
            elif isinstance(statement, ast.ImportFrom) and (origin := statement.module):
                take(name, origin) if origin.startswith("wrapsmith") else imports[origin].add(name)
            else:
                start = min(each.lineno for each in [statement, *getattr(statement, "decorator_list", [])])
                lines = source[start - 1 : statement.end_lineno]
                text = definitions[name] = "\n".join(line.partition("  # noqa")[0] for line in lines)
                for needed in _uses(text):
                    take(needed, module)
                if isinstance(statement, ast.Assign):  # it is run at once, so it must follow what it needs
                    definitions[name] = definitions.pop(name)

    for name in _uses(code):
        take(name, module)
    lines = [f"import {name}" for name in sorted(imports.pop("", ()))]
    lines += [f"from {origin} import {', '.join(sorted(names))}" for origin, names in sorted(imports.items())]
    return lines, list(definitions.values())


@cache
def _parsed(module: str) -> tuple[list[str], list[ast.stmt]]:
    source = files("wrapsmith").joinpath(*f"{module.replace('.', '/')}.py".split("/")[1:]).read_text("utf-8")
    return source.split("\n"), ast.parse(source).body


def _defines(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return [alias.name for alias in statement.names]
    if isinstance(statement, ast.Assign):
        return [target.id for target in statement.targets if isinstance(target, ast.Name)]
    return [statement.name] if isinstance(statement, ast.FunctionDef) else []


def _uses(code: str) -> list[str]:
    def within(table: SymbolTable) -> list[str]:
        own = [symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()]
        return own + [name for child in table.get_children() for name in within(child)]

    return list(dict.fromkeys(within(symtable(code, "<export>", "exec"))))
