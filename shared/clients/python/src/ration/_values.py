"""What calls give. An answer is a typed view of the API's JSON, which `json` has whole."""

from dataclasses import dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

Json = dict[str, Any]
T = TypeVar("T")


class RationError(Exception):
    """A call that can never succeed, such as one with a wrong key, or for a resource with no policy."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}"


@dataclass(frozen=True)
class Unavailable:
    """Ration gave no answer. It says nothing about the limit."""

    detail: str
    may_have_arrived: bool
    allowed: ClassVar[Literal[False]] = False
    outcome: ClassVar[Literal["unavailable"]] = "unavailable"

    def __bool__(self) -> Literal[False]:
        return False


class _View:
    def __init__(self, json: Json) -> None:
        self.json = json

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.json})"


class _Field(Generic[T]):
    def __init__(self, default: T | None = None) -> None:
        self._default = default

    def __set_name__(self, owner: type, name: str) -> None:
        first, *others = name.split("_")
        self._key = first + "".join(word.title() for word in others)

    def __get__(self, view: _View | None, owner: type) -> T:
        value: Any = self if view is None else view.json.get(self._key, self._default)
        return value  # type: ignore[no-any-return]


class Answer(_View):
    """True if it allows."""

    allowed = _Field[bool](True)
    code = _Field[str | None]()
    degraded = _Field[bool](False)

    @property
    def outcome(self) -> Literal["allowed", "refused"]:
        return "allowed" if self.allowed else "refused"

    def __bool__(self) -> bool:
        return self.allowed


class Verdict(Answer):
    """The figures are those of the limit that refused, or else of the one with least left."""

    limit = _Field[int | None]()
    remaining = _Field[int | None]()
    retry_after = _Field[int](0)
    limited_by = _Field[str | None]()
    by = _Field[str | None]()
    would_refuse = _Field[bool](False)


class Standing(_View):
    subject = _Field[str]()
    resource = _Field[str]()
    unit = _Field[Literal["count", "bytes"]]()
    limit = _Field[int | None]()
    used = _Field[int]()
    reserved = _Field[int]()
    remaining = _Field[int | None]()
    available = _Field[int | None]()
    limited_by = _Field[str | None]()
    credit = _Field[int](0)
    from_credit = _Field[int](0)
    warning = _Field[int](0)
    state = _Field[Literal["within", "grace", "enforced"]]()
    grace_ends_at = _Field[str | None]()
    resets_at = _Field[str | None]()


class Decision(Answer, Standing):
    """The standing of the account that refused, or else of the subject."""

    shortfall = _Field[int](0)
    would_refuse = _Field[bool](False)

    @property
    def standings(self) -> list[Standing]:
        return [Standing(each) for each in self.json.get("standings", [])]


class Reservation(Answer):
    """A hold after a change. If it could not grow, `shortfall` says by how much."""

    id = _Field[str | None]()
    expires_at = _Field[str | None]()
    shortfall = _Field[int](0)


class Transfer(Answer):
    """If it is refused, `refusal` has the account that refused."""

    @property
    def from_(self) -> Standing | None:
        return Standing(self.json["from"]) if self.allowed else None

    @property
    def to(self) -> Standing | None:
        return Standing(self.json["to"]) if self.allowed else None

    @property
    def refusal(self) -> Decision | None:
        return None if self.allowed else Decision(self.json)


class Usage(Answer):
    @property
    def usage(self) -> list[Standing]:
        return [Standing(each) for each in self.json["usage"]]


class Credit(Answer):
    id = _Field[str]()
    subject = _Field[str]()
    resource = _Field[str]()
    amount = _Field[int]()
    used = _Field[int]()
    reserved = _Field[int]()
    remaining = _Field[int]()
    reason = _Field[str]()
    valid_until = _Field[str | None]()


class Credits(Answer):
    @property
    def credits(self) -> list[Credit]:
        return [Credit(each) for each in self.json["credits"]]
