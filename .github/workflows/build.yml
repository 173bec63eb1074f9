name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, name: linux-x86_64, binary: posetape }
          - { os: windows-latest, name: windows-x86_64, binary: posetape.exe }
          - { os: macos-latest, name: macos-aarch64, binary: posetape }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Ubuntu denies a user network namespaces, and the tests that need one would be skipped.
      - name: Allow namespaces
        if: runner.os == 'Linux'
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Test
        run: python tests/run.py
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --locked --release
      # A binary runs only on a glibc as new as the one that it was linked with.
      - name: Build for glibc 2.28
        if: runner.os == 'Linux'
        run: |
          docker run --rm --volume "$PWD:/source" --volume "$(rustc --print sysroot):/rust:ro" --workdir /source \
            quay.io/pypa/manylinux_2_28_x86_64 sh -c 'PATH=/rust/bin:$PATH cargo build --locked --release'
      - name: Package
        run: |
          mkdir package
          cp "target/release/${{ matrix.binary }}" README.md LICENSE package/
          cp -r docs package/
          "package/${{ matrix.binary }}" man package/man
          tar czf "posetape-${{ matrix.name }}.tar.gz" -C package .
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.name }}
          path: posetape-${{ matrix.name }}.tar.gz

  wheel:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, scripts: bin }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, scripts: bin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, scripts: Scripts }
          - { os: windows-11-arm, target: aarch64-pc-windows-msvc, scripts: Scripts }
          - { os: macos-15-intel, target: x86_64-apple-darwin, scripts: bin }
          - { os: macos-latest, target: aarch64-apple-darwin, scripts: bin }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Build
        uses: PyO3/maturin-action@v1
        with:
          working-directory: python
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --locked --out dist
      - name: Install in a fresh environment, and check
        run: |
          python -m venv fresh
          PATH=$PWD/fresh/${{ matrix.scripts }}:$PATH
          python -m pip install --only-binary :all: python/dist/*-abi3-*.whl
          python python/tests/check_wheel.py
      - uses: actions/upload-artifact@v6
        with:
          name: wheel-${{ matrix.target }}
          path: python/dist/*.whl
          if-no-files-found: error

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [build, wheel]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - name: Draft a release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*.tar.gz ./*.whl
