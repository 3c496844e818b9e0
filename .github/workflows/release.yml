# A tag such as v0.1.0 publishes Linux binaries and the image, for amd64 and arm64.
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

env:
  TAG: ${{ github.ref_name }}

jobs:
  test:
    runs-on: ubuntu-24.04
    container: debian:bookworm
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      # scripts/kubernetes installs the API server with it.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: The tag names the version
        run: grep -qxF "version = \"${TAG#v}\"" Cargo.toml
      - run: .ci/run

  build:
    needs: test
    strategy:
      matrix:
        include:
          - { arch: amd64, runner: ubuntu-24.04 }
          - { arch: arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # The Dockerfile builds as `make dist` does, and fails if the binary needs more than glibc 2.17.
      - name: Compile
        run: docker build -f deploy/Dockerfile --target binary --output "$RUNNER_TEMP/binary" .
      - name: Pack
        run: scripts/package "$RUNNER_TEMP/binary/queuewright" "queuewright-$TAG-linux-$ARCH.tar.gz"
      - uses: actions/upload-artifact@v4
        with:
          name: linux-${{ matrix.arch }}
          path: queuewright-*.tar.gz
          if-no-files-found: error
      - name: Push the same binary's image
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${TAG#v}-$ARCH
          docker build -f deploy/Dockerfile --build-context "binary=$RUNNER_TEMP/binary" -t "$image" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
          docker run --rm "$image" --version
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker push "$image"

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: linux-*
          merge-multiple: true
      - name: Join the images under one name
        run: |
          image=ghcr.io/${GITHUB_REPOSITORY,,}:${TAG#v}
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
      - name: Publish the release
        run: |
          sha256sum queuewright-*.tar.gz >SHA256SUMS
          gh release create "$TAG" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes \
            queuewright-*.tar.gz SHA256SUMS
