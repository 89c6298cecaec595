"""Recognising templates, which have no valid syntax until they are rendered."""

import re

from quorum_core.checks import Skip

TEMPLATE = Skip("a template, which cannot be parsed until it is rendered")

# Go, Jinja, Handlebars, ERB and EJS. With a `$` in front it is a GitHub expression, and plain YAML.
TAG = re.compile(
    r"(?<!\$)\{\{[-~#/{]? *(?:[A-Za-z_.$(*>]|\"[^\"\n]{0,80}\" *[|}])|\{%[-+]? *\w|<%|\{#[- ]"
)
