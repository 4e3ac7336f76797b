# All read the whole repository, since any file may bear on any other.

# These two install the program. They always run: no pattern matches a deletion, or all that a build may read.
- id: ha-transform-check-pip
  name: Check that Kubernetes manifests are highly available
  language: python
  entry: ha-transform check
  args: [.]
  pass_filenames: false
  always_run: true
- id: ha-transform-pip
  name: Make Kubernetes manifests highly available
  language: python
  entry: ha-transform render --in-place
  args: [.]
  pass_filenames: false
  always_run: true

# These two need `ha-transform` on the PATH.
- id: ha-transform-check
  name: Check that Kubernetes manifests are highly available
  language: system
  entry: ha-transform check
  args: [.]
  pass_filenames: false
  files: '\.(ya?ml|json)$'
- id: ha-transform
  name: Make Kubernetes manifests highly available
  language: system
  entry: ha-transform render --in-place
  args: [.]
  pass_filenames: false
  files: '\.(ya?ml|json)$'
