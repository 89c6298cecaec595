"""PS-005: YAML that does not parse, repeats a key or uses an unknown alias."""

import re

from quorum_core.artifact import Artifact
from quorum_core.broken_files import is_configuration
from quorum_core.builtin.rules.excuses import as_test_data, excused
from quorum_core.builtin.rules.scanning import encoding_fault, line_of, within_file
from quorum_core.builtin.rules.yaml_spec import REPEATED_KEY
from quorum_core.checks import DOUBTFUL, Hit, Skip

# Conda recipes repeat a key for each platform, and Azure Pipelines one that is an expression.
_MAY_REPEAT = re.compile(r"# *\[[^\]]{1,200}\] *$|^[ -]*+[\"']?\$\{\{")


class YamlSyntax:
    """Finds invalid YAML in any document, a repeated key, and an alias without an anchor.

    A text is invalid only if two parsers refuse it: libyaml, which most tools use, and fastyaml-rs,
    which follows YAML 1.2. Local tags such as `!Ref` pass, as do merge keys and the keys that Azure
    Pipelines and Conda recipes may repeat. A repeated key in docs or examples is doubtful.
    """

    def check(self, artifact: Artifact) -> list[Hit] | Skip:
        if artifact.language != "yaml":
            return Skip("not a YAML file")
        if fault := encoding_fault(artifact, "Invalid YAML: the file is not UTF-8 or UTF-16."):
            return as_test_data(artifact, [fault])
        from quorum_core.builtin.rules.yaml_events import read_faults

        faults = read_faults(artifact.text)
        if isinstance(faults, Skip):
            return faults
        # A sample may show several ways to write one setting.
        is_sample = artifact.purpose in ("docs", "example") and not is_configuration(artifact.path)
        hits = []
        for fault in faults:
            is_repeat = fault.message == REPEATED_KEY
            if is_repeat and _MAY_REPEAT.search(line_of(artifact, fault.line)[:1000]):
                continue
            kind = DOUBTFUL if is_repeat and is_sample else ""
            hits.append(Hit(within_file(artifact, fault.line), fault.message, kind=kind))
        return excused(artifact, hits)
