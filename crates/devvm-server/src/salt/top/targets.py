"""Turns the targets of a top file into conditions that the server can judge."""

import ast
import fnmatch
import re
from collections.abc import Iterator
from typing import Any

import salt.utils.minions

Json = dict[str, Any]
ENGINES = {"G": "grain", "P": "grain_pcre", "I": "pillar", "J": "pillar_pcre"}
ENGINES |= {"L": "list", "S": "ipcidr", "E": "pcre", "R": "range"}


def glob_as_regex(glob: str) -> str:
    # Piece by piece: for a whole glob, fnmatch writes groups that only Python understands.
    pieces = re.findall(r"\[!?\]?[^\]]*\]|.", glob, re.DOTALL)
    return "".join(re.sub(r"\\[Zz]$", "", fnmatch.translate(piece)) for piece in pieces) + r"\z"


def condition(matcher: str, target: Any, nodegroups: Json) -> Json:
    """What a match depends on, as a tree."""
    if matcher == "compound":
        return compound(
            list(target) if isinstance(target, list) else str(target).split(), nodegroups
        )
    if matcher == "nodegroup":
        return compound([f"N@{target}"], nodegroups)
    if matcher == "glob":
        return {"id": glob_as_regex(str(target))}
    if matcher == "pcre":
        return {"id": str(target).replace(r"\Z", r"\z")}
    if matcher == "list":
        return {"any": [{"id": re.escape(name) + r"\z"} for name in str(target).split(",")]}
    if matcher.startswith(("grain", "ipcidr")):
        return {"chosen": "grains"}  # Salt takes a minion's addresses from its grains.
    if matcher.startswith("pillar"):
        return {"chosen": "pillar"}
    return {"unknown": f"it uses the {matcher} matcher"}


def compound(words: list[str], nodegroups: Json) -> Json:
    """As Salt's matcher does it: a Python expression, with `and` implied before `not`."""
    atoms: list[Json] = []
    source: list[str] = []
    while words:
        word = words.pop(0)
        if word in ("and", "or", "not", "(", ")"):
            implied = word == "not" and source and source[-1] not in ("and", "or", "(")
            source += ["and", word] if implied else [word]
            continue
        target = salt.utils.minions.parse_target(word)
        if target["engine"] == "N":
            words = list(salt.utils.minions.nodegroup_comp(target["pattern"], nodegroups)) + words
            continue
        source.append(str(len(atoms)))
        matcher = ENGINES.get(target["engine"], "glob")
        atoms.append(
            condition(matcher, target["pattern"] if target["engine"] else word, nodegroups)
        )

    def tree(node: ast.expr) -> Json:
        if isinstance(node, ast.BoolOp):
            return {"all" if isinstance(node.op, ast.And) else "any": [*map(tree, node.values)]}
        if isinstance(node, ast.UnaryOp):
            return {"not": tree(node.operand)}
        return atoms[int(ast.unparse(node))]

    try:
        return tree(ast.parse(" ".join(source), mode="eval").body)
    except (SyntaxError, ValueError):
        return {"unknown": "it is not a valid compound expression"}


def entries(env: str, body: Json, nodegroups: Json, outer: list[Json]) -> Iterator[Json]:
    for target, items in body.items():
        items = [items] if isinstance(items, str) else items or []
        options = {key: item[key] for item in items if isinstance(item, dict) for key in item}
        conditions = [*outer, condition(options.pop("match", "compound"), target, nodegroups)]
        nested = options.pop("subfilter", {})
        names = [item for item in items if isinstance(item, str)]
        names += [
            f"{key}:{name}"
            for key, name in options.items()
            if key not in ("order", "ignore_missing")
        ]
        yield {"env": env, "target": str(target), "names": names, "condition": {"all": conditions}}
        yield from entries(env, nested, nodegroups, conditions)


def entries_of(top: Json, nodegroups: Json) -> list[Json]:
    return [it for env, body in top.items() for it in entries(env, body or {}, nodegroups, [])]


def describe(found: list[Json], texts: dict[str, str]) -> Json:
    """The entries, with those of the files that are templates, and may be steered by a guest."""
    code = {
        name: " ".join(re.findall(r"\{[{%].*?[%}]\}|\A#![^\n]*", text, re.DOTALL))
        for name, text in texts.items()
    }
    # Whatever it imports or calls may read them too.
    steering = r"grains|pillar|\bsalt\b|\bimport|\binclude\b"
    return {
        "entries": found,
        "templates": [name for name, text in code.items() if text],
        "steered": [name for name, text in code.items() if re.search(steering, text)],
    }
