"""The second opinion: one finding, blind, to a model of another family."""
