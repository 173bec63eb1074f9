name: Build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, name: linux-x86_64, binary: posetape }
          - { os: windows-latest, name: windows-x86_64, binary: posetape.exe }
          - { os: macos-latest, name: macos-aarch64, binary: posetape }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Test
        run: python tests/run.py
      - name: Build
        run: cargo build --locked --release
      - name: Package
        run: |
          mkdir package
          cp "target/release/${{ matrix.binary }}" README.md LICENSE package/
          cp -r docs package/
          "package/${{ matrix.binary }}" man package/man
          tar czf "posetape-${{ matrix.name }}.tar.gz" -C package .
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: posetape-${{ matrix.name }}.tar.gz

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft a release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*.tar.gz
