"""Tells a user's function from others of its name, such as ``<lambda>``, in any process."""

import dis
import hashlib
import re
from functools import cache, partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

# How a call is compiled depends on what else is in its file or its notebook's cell.
_CALLING = ("PUSH_NULL", "LOAD_METHOD", "LOAD_ATTR", "EXTENDED_ARG")
_CACHED: Any = type(cache(str))


def fingerprint(function: Any) -> str:
    """Return a digest of a function's code and of the values that it refers to."""
    return hashlib.sha256(ascii(_described(function, {}, [])).encode()).hexdigest()[:16]


def _described(value: Any, names: dict[str, Any], seen: list[Any]) -> Any:
    """``names`` are the globals of the function that ``value`` is in. Functions of other modules are not followed."""
    if isinstance(value, FunctionType) and value not in seen and (not names or value.__globals__ is names):
        seen.append(value)
        cells = [cell.cell_contents for cell in value.__closure__ or () if CellType() != cell]  # not yet bound
        defaults = [value.__defaults__, sorted((value.__kwdefaults__ or {}).items())]
        return _described([value.__code__, cells, defaults], value.__globals__, seen)
    inner = partial(_described, names=names, seen=seen)
    if isinstance(value, CodeType):
        return [
            (
                None if step.opname in _CALLING else step.opname,
                None if step.opcode in dis.hasjrel or step.opcode in dis.haslocal else inner(step.argval),
                inner(names.get(step.argval)) if step.opname == "LOAD_GLOBAL" else None,
            )
            for step in dis.get_instructions(value)
            if step.opname not in _CALLING or step.opcode in dis.hasname
        ]
    if isinstance(value, _CACHED):
        return inner(value.__wrapped__)
    if isinstance(value, partial):
        return inner([value.func, value.args, sorted(value.keywords.items())])
    if isinstance(value, MethodType) or isinstance(getattr(value, "__self__", None), re.Pattern):
        return inner([getattr(value, "__func__", value.__name__), value.__self__])
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(inner, value)) if isinstance(value, list | tuple) else sorted(map(ascii, map(inner, value)))
    if isinstance(value, ModuleType | dict):  # a dict may be a cache, which differs from one call to the next
        return getattr(value, "__name__", None)
    return (value.pattern, value.flags) if isinstance(value, re.Pattern) else re.sub(r" at 0x\w+", "", repr(value))
