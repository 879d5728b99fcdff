- id: taxorule-fmt
  name: taxorule fmt
  entry: taxorule fmt
  args: [rules]
  language: python
  files: '\.(rules|tsv|toml)$'
  pass_filenames: false
- id: taxorule-check
  name: taxorule check
  entry: taxorule check
  args: [rules]
  language: python
  files: '\.(rules|tsv|toml)$'
  pass_filenames: false
- id: taxorule-test
  name: taxorule test
  entry: taxorule test
  args: [rules]
  language: python
  files: '\.(rules|tsv|toml)$'
  pass_filenames: false
