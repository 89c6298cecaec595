format: 1
exclude: [vendor/]
memory_path: known_issues.json
timezone: UTC
prescreen_ignore: {"fixtures/**": [PS-004]}
