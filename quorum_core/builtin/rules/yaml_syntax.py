"""PS-005: YAML that does not parse, repeats a key or uses an unknown alias."""

import re

from quorum_core.artifact import Artifact
from quorum_core.builtin.rules.scanning import encoding_fault, line_of, within_file
from quorum_core.builtin.rules.templates import TAG, TEMPLATE
from quorum_core.checks import Hit, Skip

# A tag that opens a line generates structure; one inside a value leaves the file plain YAML.
_TAG_LINE = re.compile(
    r"(?m)^[ \t]*+(?:\{%|<%|\{#|%\{|\$\{\w|\{\{(?! *\w+ *\}\})|\{\{ *(?:end|else)\b)|^\{\{"
)
_QUOTED = re.compile(r"""(?:^|[:,\[-]) *+(?:"[^"\n]*+"|'[^'\n]*+') *+(?=$|[#,:\]}])""")
_BUILD_VARIABLE = re.compile(r": +@[\w.-]+@|\[[^\]\n]{0,80}\$\{\w")
# Conda recipes repeat a key, once for each platform.
_SELECTOR = re.compile(r"# *\[[^\]]{1,200}\] *$")


class YamlSyntax:
    def check(self, artifact: Artifact) -> list[Hit] | Skip:
        if artifact.suffix not in (".yaml", ".yml"):
            return Skip("not a YAML file")
        if fault := encoding_fault(artifact, "Invalid YAML: the file is not UTF-8 or UTF-16."):
            return [fault]
        from quorum_core.builtin.rules.yaml_events import read_faults

        faults = read_faults(artifact.text)
        if isinstance(faults, Skip):
            return faults
        hits = [
            Hit(within_file(artifact, fault.line), fault.message)
            for fault in faults
            if not _SELECTOR.search(line_of(artifact, fault.line)[-300:])
        ]
        if hits and _is_template(artifact, faults[-1].line, faults[-1].since):
            return TEMPLATE
        return hits


def _is_template(artifact: Artifact, line: int, since: int) -> bool:
    if "templates/" in artifact.path.lower() and TAG.search(artifact.text):
        return True
    if _TAG_LINE.search("\n".join(artifact.lines[: line + 1])):
        return True
    suspects = (_QUOTED.sub("", line_of(artifact, n)[:1000]) for n in (line, since))
    return any(TAG.search(text) or _BUILD_VARIABLE.search(text) for text in suspects)
