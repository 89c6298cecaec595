"""Recognising templates, which have no valid syntax until they are rendered."""

from quorum_core.builtin.rules.scanning import Pattern
from quorum_core.checks import Skip

TEMPLATE = Skip("a template, which cannot be parsed until it is rendered")

# Go, Jinja, Handlebars, ERB and EJS. With a `$` in front it is a GitHub expression, and plain YAML.
TAG = Pattern(
    r"(?<!\$)\{\{[-~#/{]? *(?:[A-Za-z_.$(*>]|\"[^\"\n]{0,80}\" *[|}])|\{%[-+]? *\w|<%|\{#[- ]"
)
