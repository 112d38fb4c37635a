"""The public names of the Python packages: each `__all__`, with its members and their parameters."""

import dis
import inspect
import typing
from importlib import import_module

from pydantic import BaseModel

MODULES = ["iacp.sdk", "iacp.sdk.openai_agents", "iacp.sdk.pydantic_ai"]
MODULES += ["iacp.handoff", "iacp.handoff.stock", "iacp.handoff.testing"]
# A program is handed these and never makes one, so what their constructors take is internal.
HANDED_OUT = {"iacp.sdk.HeldLease", "iacp.handoff.testing.OpenHost", "iacp.handoff.testing.OpenedHost"}


def python_names():
    exported = {
        f"{module.__name__}.{name}": getattr(module, name)
        for module in map(import_module, MODULES)
        for name in module.__all__
    }
    for name, value in exported.items():
        yield name
        if inspect.isclass(value):
            yield from _of_class(name, value)
            yield from (f"{name} extends {other}" for other, base in exported.items() if base in value.__mro__[1:])
        elif inspect.isfunction(value):
            yield from _parameters(name, value)
        elif typing.get_origin(value) is typing.Literal:
            yield from (f"{name}: {each}" for each in typing.get_args(value))
    for name in ("iacp.sdk.Client", "iacp.sdk.AsyncClient"):
        yield from _operations(name, exported[name]("http://127.0.0.1:9", "never-sent"))


def _of_class(name, kind):
    ours = [each for each in kind.__mro__ if each.__module__.partition(".")[0] == "iacp"]
    # What overrides a member of another library's class is that library's to name.
    theirs = {member for each in kind.__mro__ if each not in ours for member in vars(each)}
    members = {member for each in ours for member in _members(each)}
    for member in members - theirs:
        if not member.startswith("_"):
            yield f"{name}.{member}"
            yield from _parameters(f"{name}.{member}", inspect.getattr_static(kind, member, None), skip=1)
    constructors = {} if name in HANDED_OUT else {"__init__": name, "__new__": name}
    for method, label in {**constructors, "__call__": f"{name}()"}.items():
        if method in members:
            yield from _parameters(label, inspect.getattr_static(kind, method), skip=1)
    yield from (f"{name}.{each}" for each in ("__enter__", "__aenter__") if each in members)


def _members(kind):
    yield from vars(kind)
    yield from inspect.get_annotations(kind)
    if issubclass(kind, BaseModel):
        yield from kind.model_fields
    elif inspect.isfunction(constructor := vars(kind).get("__init__")):
        yield from (step.argval for step in dis.get_instructions(constructor) if step.opname == "STORE_ATTR")


def _parameters(name, function, skip=0):
    """`f(x)` can be given by that name, and `f(2: x)` as the second argument."""
    function = getattr(function, "__func__", function)
    if not inspect.isfunction(function):
        return
    for position, parameter in enumerate([*inspect.signature(function).parameters.values()][skip:], start=1):
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            yield f"{name}({parameter.name})"
        match parameter.kind:
            case parameter.POSITIONAL_OR_KEYWORD:
                yield f"{name}({position}: {parameter.name})"
            case parameter.POSITIONAL_ONLY:
                yield f"{name}({position})"
            case parameter.VAR_POSITIONAL:
                yield f"{name}(*)"
            case parameter.VAR_KEYWORD if typing.get_origin(parameter.annotation) is typing.Unpack:
                (options,) = typing.get_args(parameter.annotation)
                yield from (f"{name}({option})" for option in options.__annotations__)
            case parameter.VAR_KEYWORD:
                yield f"{name}(**)"


def _operations(name, client):
    """Such as `Client.leases.acquire`. Their parameters are the fields of their requests."""
    for group in _public(client):
        if type(namespace := getattr(client, group)).__module__.startswith("iacp."):
            yield from (f"{name}.{group}.{each}" for each in _public(namespace) if callable(getattr(namespace, each)))


def _public(value):
    return [name for name in dir(value) if not name.startswith("_")]
