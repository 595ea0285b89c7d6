"""What `evolvelint hook` and `init --hook` ask of a host: how it words calls and answers, and how hooks are added."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

from evolvelint import portable
from evolvelint.formats import patches
from evolvelint.lazy import resolved

if TYPE_CHECKING:
    from evolvelint.hosts.base import Host
    from evolvelint.model import Create, Edit

Moment = Literal["before", "after", "prompt"]  # of a tool's use, or of a user's message
Fields = Mapping[str, Any]


class Write(NamedTuple):
    """What a tool does to the file at an absolute path.

    `apply` turns the text before into the text after, and `revert` does the opposite. Each gives None if it cannot.
    """

    path: str
    apply: Callable[[str], str | None] | None  # None deletes the file
    revert: Callable[[str], str | None] = lambda after: None
    is_whole: bool = False  # the earlier text and its encoding play no part
    moved_to: str | None = None


class Call(NamedTuple):
    """One call of a hook, in no host's words. `project` is empty where the host does not name one."""

    moment: Moment
    cwd: str
    project: str = ""
    prompt: str = ""
    tool: str = ""
    writes: Sequence[Write] = ()
    script: str | None = None
    shell: Literal["posix", "powershell"] = "posix"
    stays_inside: bool = False  # whatever its name says, the tool reaches only other agents and the user
    changes_skills: bool = False  # in files that the call does not name
    can_ask: bool = False  # the host can put a question to the owner
    is_private: bool = True  # a person speaks, in a conversation to which the host gives the agent's memory


class Verdict(NamedTuple):
    """A "remark" tells the owner and the agent, "context" tells the agent, and neither decides anything."""

    kind: Literal["deny", "ask", "remark", "context"]
    text: str


class Hook(NamedTuple):
    """One use of `evolvelint hook`. `flag` tells its command line from those of other uses at the same moment."""

    name: str
    title: str
    moments: Sequence[Moment]
    flag: str = ""


class HookCommand(NamedTuple):
    """A hook's command line: `words` start it, and each of `options` is a flag with its value."""

    hook: Hook
    words: Sequence[str]
    options: Sequence[Sequence[str]] = ()

    @property
    def argv(self) -> list[str]:
        return [*self.words, *(word for option in self.options for word in option)]


class Step(NamedTuple):
    """One thing that `init` does: an `operation` on a file, or the host's own `commands`.

    With neither, there is nothing to do, and `note` says why.
    """

    what: str
    path: str
    operation: Create | Edit | None
    note: str = ""
    commands: Sequence[Sequence[str]] = ()
    environ: Mapping[str, str] = {}


class HookProtocol:
    """A host's hooks. `Host.hooks` names the subclass.

    `read` serves a host that sends one JSON object with `hook_event_name`, `tool_name`, `tool_input` and `cwd`.
    """

    events: ClassVar[Mapping[Moment, str]] = {}

    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ

    def read(self, fields: Fields) -> Call | None:
        """None for a call that is malformed, or at another moment."""
        moment = next((it for it, event in self.events.items() if event == fields.get("hook_event_name")), None)
        if moment is None:
            return None
        call = Call(moment, portable.abspath(text_at(fields, "cwd")), self.project(fields))
        if moment == "prompt":
            return call._replace(prompt=text_at(fields, "prompt"))
        if not (tool := text_at(fields, "tool_name")):
            return None
        return self.with_tool(call._replace(tool=tool), object_at(fields, "tool_input"), fields)

    def project(self, fields: Fields) -> str:
        """The folder that the agent was started in."""
        return ""

    def with_tool(self, call: Call, given: Fields, fields: Fields) -> Call:
        """The call, with what its tool would do with the parameters `given`."""
        return call

    def reply(self, call: Call, verdict: Verdict) -> object:
        """The JSON value to print."""
        raise NotImplementedError

    def set_up(self, host: Host, commands: Sequence[HookCommand]) -> Step:
        """Raises Skip where the host is not installed, and UsageError where its settings cannot be changed."""
        raise NotImplementedError

    def take_off(self, host: Host, hooks: Sequence[Hook]) -> Step:
        raise NotImplementedError

    def loads_memory_folders(self, host: Host) -> bool:
        """Whether the agent now gets the memory that `Host.memory_folders` names."""
        return True

    def is_settings_file(self, path: str) -> bool:
        """Whether a file can switch our hooks off."""
        return False

    def weakens_hooks(self, path: str, before: str, after: str) -> bool:
        """Whether this change to a settings file alters our hooks or switches them off."""
        return False

    def removes_hooks(self, words: Sequence[str]) -> bool:
        """Whether this command of the host's own does that."""
        return False

    def template(self, call: Call, path: str) -> str:
        """The text that the host puts in a new file at `path`. Replacing that loses nothing."""
        return ""


def protocol_of(host: Any) -> type[HookProtocol] | None:
    """`host` is a `Host` or its class."""
    protocol: type[HookProtocol] | None = resolved(host.hooks)
    return protocol


def text_at(fields: Fields, key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""


def object_at(fields: Fields, key: str) -> Fields:
    value = fields.get(key)
    return value if isinstance(value, dict) else {}


def absolute(path: str, cwd: str) -> str:
    return portable.normpath(portable.join(cwd, portable.expanduser(path)))


def whole_write(path: str, content: object, before: object = None) -> list[Write]:
    """`before` is the earlier text, if the host tells it afterwards."""
    if not isinstance(content, str):
        return []
    return [Write(path, lambda _: content, lambda _: before if isinstance(before, str) else None, is_whole=True)]


def patch_writes(patch: str, locate: Callable[[str], str]) -> list[Write]:
    """What an `apply_patch` tool does. `locate` makes a path absolute."""
    writes = []
    for file in patches.parse_patch(patch):
        path = locate(file.path)
        if file.action == "Add":
            writes += whole_write(path, file.apply(""))
        elif file.action == "Delete":
            writes.append(Write(path, None))
        else:
            writes.append(Write(path, file.apply, file.revert, moved_to=file.moved_to and locate(file.moved_to)))
    return writes
