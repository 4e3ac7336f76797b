# The programs that the end-to-end tests, the benchmark and CI run. kpt is not on conda-forge,
# and with-tools adds Helm 3 as `helm3`.
channels:
  - conda-forge
dependencies:
  - actionlint=1.7.12
  - etcd=3.4.16
  - flux=2.8.8
  - go-yq=4.53.2
  - kubernetes-client=1.34.3
  - kubernetes-helm=4.2.0
  - kubernetes-server=1.34.3
  - kustomize=5.8.1
  - shellcheck=0.11.0
