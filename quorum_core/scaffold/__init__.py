"""Writes a new plugin package from the templates beside this module.

A package is `templates/common` with `templates/KIND` on top. In their paths and text, `@name@`,
`@module@` and the like are filled in. The suffix `.tmpl` hides them from linters and pytest.
"""

import re
import shutil
from pathlib import Path

import attrs

from quorum_core.errors import QuorumError
from quorum_core.registry import Registry
from quorum_core.system.files import make_folder, write_atomic

_TEMPLATES = Path(__file__).with_name("templates")
_SCHEMAS = Path(__file__).parents[1] / "schemas"
_NAME = re.compile(r"[a-z][a-z0-9]*(-[a-z0-9]+)*")
_MAX_NAME_LENGTH = 40
# Reports use these for findings that no installed critic made.
_RESERVED = ("prescreen", "cross-consistency")


@attrs.frozen
class _Kind:
    noun: str
    registry_kind: str
    usage: str
    schema: str | None = None
    """Copied into the package, so that an editor checks its YAML files."""


_KINDS = {
    "critic": _Kind("critic", "critics", "quorum run PATH --critic @name@", "critic"),
    "code-critic": _Kind("code critic", "critics", "quorum run PATH --offline --critic @name@"),
    "rubric": _Kind("rubric bundle", "rubrics", "quorum run PATH --rubric @name@", "rubric"),
    "rule": _Kind("pre-screen rule", "prescreen_rules", "quorum prescreen PATH"),
    "adapter": _Kind("model adapter", "model_adapters", "quorum run PATH --model @name@"),
    "dispatcher": _Kind("dispatcher", "dispatchers", "quorum run PATH --dispatch @name@"),
    "store": _Kind("state store", "state_stores", "QUORUM_STATE_STORE=@name@ quorum verdict log"),
}
KINDS = tuple(_KINDS)


@attrs.frozen
class Package:
    kind: str
    name: str
    """Names the folder, the plugin and what it provides. The distribution is `quorum-NAME`."""

    @classmethod
    def named(cls, kind: str, given: str) -> "Package":
        name = re.sub(r"[_\s]", "-", given.strip().lower()).removeprefix("quorum-")
        if len(name) > _MAX_NAME_LENGTH or not _NAME.fullmatch(name):
            raise QuorumError(
                f"'{given[:60]}' cannot name a package. Start with a letter and use at most "
                f"{_MAX_NAME_LENGTH} ASCII letters, digits and hyphens, as in house-style."
            )
        return cls(kind, name)

    def check_is_new(self, registry: Registry) -> None:
        """Refuse a name whose package would replace an installed one, or clash with it."""
        taken = [*_RESERVED, *registry.names(_KINDS[self.kind].registry_kind)]
        for plugin in registry.plugins():
            taken += [plugin.name, (plugin.release[0] or "").removeprefix("quorum-")]
        if self.name in {name.lower().replace("_", "-") for name in taken}:
            raise QuorumError(
                f"The name '{self.name}' is taken: see `quorum plugins list`. Choose another."
            )

    def files(self) -> dict[str, str]:
        """Return each file's text by its path in the package."""
        files = {}
        for folder in (_TEMPLATES / "common", _TEMPLATES / self.kind):
            for template in folder.rglob("*.tmpl"):
                path = template.relative_to(folder).as_posix().removesuffix(".tmpl")
                files[self._fill(path)] = self._fill(template.read_text(encoding="utf-8"))
        if schema := _KINDS[self.kind].schema:
            file = _SCHEMAS / f"{schema}.schema.json"
            files[file.name] = file.read_text(encoding="utf-8")
        return dict(sorted(files.items()))

    def write(self, parent: Path) -> list[Path]:
        """Write the package into a new folder, whole or not at all."""
        folder = parent / self.name
        files = {folder / path: text for path, text in self.files().items()}
        try:
            folder.mkdir()
        except FileExistsError:
            raise QuorumError(f"{folder} already exists. Choose another name.") from None
        try:
            for file, text in files.items():
                make_folder(file.parent)
                write_atomic(file, text)
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return list(files)

    def _fill(self, text: str) -> str:
        kind, word = _KINDS[self.kind], self.name.replace("-", "_")
        values = {
            "usage": kind.usage,  # first, because it holds a placeholder itself
            "noun": kind.noun,
            "name": self.name,
            "NAME": self.name.upper(),
            "module": f"quorum_{word}",
            "word": word,
            "WORD": word.upper(),
        }
        for key, value in values.items():
            text = text.replace(f"@{key}@", value)
        return text
