# Cases for `quorum eval --history --cases FILE`. Delete a case that is no defect.
# A judge compares each finding with `defect`, so say there what went wrong, and when.
format: 1
cases:
- commit: 0d1e3828f92994a7eb7317baa8e70512062912d6
  kind: regression
  subject: Add the cents (#3)
  fix: ac979f1eea223c008aadd2b0c8c6a0c16792f26c
  defect: 'Fix a Telltale lost cent Fixes: 0d1e3828f92994a7eb7317baa8e70512062912d6'
  location:
  - cents.py:2-2
- commit: 8b9ffec932a2c67ec528064297cc573815684f26
  kind: regression
  subject: Add the mean (#2)
  fix: c6d8ee069ec0cb13b5a0477fb285fb48de034ab5
  defect: 'Fix a Telltale crash on an empty basket A regression from #2.'
  location:
  - mean.py:2-2
- commit: 3ec78a3e5324fc676f2fe7947913e7ad5ca68fed
  kind: control
  subject: Add the tax
