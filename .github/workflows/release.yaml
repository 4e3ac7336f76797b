# Builds the binaries, the wheels and the image for a tag, and attaches them to a draft release.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    runs-on: ${{ matrix.runner }}
    steps:
    - uses: actions/checkout@v4
      with:
        persist-credentials: false
    - name: Build
      run: |
        target=$(rustc --print host-tuple)
        mkdir dist
        if [ "$RUNNER_OS" = Linux ]; then
          ENGINE=docker container/build "ha-transform:$GITHUB_REF_NAME"
          docker save "ha-transform:$GITHUB_REF_NAME" | gzip >"dist/ha-transform-image-$target.tar.gz"
          # The other binary is static too, so that it needs no glibc as new as the runner's, but optimised for speed.
          export RUSTFLAGS='-C target-feature=+crt-static'
        fi
        venv=$RUNNER_TEMP/venv
        python3 -m venv "$venv"
        "$venv/bin/pip" install --constraint tests/constraints.txt maturin
        # The audit fails a Linux binary that belies the tag. macOS ignores the tag.
        "$venv/bin/maturin" build --release --target "$target" --compatibility manylinux2014 --auditwheel check --out dist
        "$venv/bin/pip" install --no-index dist/*.whl
        "$venv/bin/ha-transform" --version
        tar -czf "dist/ha-transform-$target.tar.gz" LICENSE -C "$venv/bin" ha-transform
    - uses: actions/upload-artifact@v4
      with:
        name: ${{ matrix.runner }}
        path: dist
  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
    - uses: actions/download-artifact@v4
      with:
        merge-multiple: true
    - name: Draft the release
      env:
        GH_TOKEN: ${{ github.token }}
      run: |
        sha256sum -- *.tar.gz *.whl >SHA256SUMS
        gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *.tar.gz *.whl SHA256SUMS
