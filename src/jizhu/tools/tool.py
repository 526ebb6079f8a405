"""A tool is a struct of its arguments. Its docstring is the description that the model reads."""

import inspect
from typing import Any, ClassVar, NamedTuple

import msgspec
from msgspec import Meta, Struct

from jizhu.errors import BadInput, Forbidden
from jizhu.memory import Memory
from jizhu.text.masking import MASK, mask
from jizhu.workspace.audience import Role

_MASKED = f"A password or key was stored as {MASK}. The owner can get it back: see `jizhu secret list`."


class Caller(NamedTuple):
    audience: Role = "owner"
    project: str | None = None

    def require(self, *allowed: Role) -> None:
        if self.audience not in allowed:
            raise Forbidden("Only the owner can ask for this, in a private conversation. Nothing was done.")


def about(description: str, **limits: Any) -> Meta:
    return Meta(description=description, **limits)


def needed(value: str | None, argument: str, action: str) -> str:
    if value is None:
        raise BadInput(f'The action "{action}" needs `{argument}`. Call again with it.')
    return value


class Tool(Struct, frozen=True, forbid_unknown_fields=True):
    name: ClassVar[str]
    label: ClassVar[str]
    read_only: ClassVar[bool] = False
    destructive: ClassVar[bool] = False
    """Whether it can remove or replace what was there."""
    open_to: ClassVar[tuple[Role, ...]] = ("owner",)
    stores: ClassVar[tuple[str, ...]] = ()
    """The arguments whose text is written down, and so masked."""

    def run(self, memory: Memory, caller: Caller) -> object:
        raise NotImplementedError

    @classmethod
    def call(cls, memory: Memory, caller: Caller, arguments: dict[str, Any]) -> dict[str, Any]:
        caller.require(*cls.open_to)
        # Models fill the arguments that they do not need with null or "", and quote numbers.
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        try:
            tool = msgspec.convert(given, cls, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            known = ", ".join(cls.__struct_encode_fields__) or "none"
            raise BadInput(f"{cls.name}: {str(error).replace('`$.', '`')}. Its arguments: {known}.") from None
        result: dict[str, Any] = msgspec.to_builtins(tool.run(memory, caller))
        if any(mask(text) != text for name in cls.stores if (text := getattr(tool, name))):
            result["note"] = _MASKED
        return result

    @classmethod
    def description(cls) -> str:
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split())

    @classmethod
    def schema(cls) -> dict[str, Any]:
        """Flat, with no `$ref` and no union: several model providers refuse those."""
        [described] = msgspec.json.schema_components([cls])[1].values()
        properties = {name: _plain(schema) for name, schema in described["properties"].items()}
        return {"type": "object", "properties": properties, "required": described["required"]}


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    real: dict[str, Any] = next(
        (option for option in schema.get("anyOf", ()) if option.get("type") != "null"), {}
    )
    merged = {key: value for key, value in (schema | real).items() if key not in ("anyOf", "default")}
    return {"type": "string", **merged} if "enum" in merged else merged
