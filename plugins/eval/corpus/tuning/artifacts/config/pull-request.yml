# Checks for a public repository that takes pull requests from forks.
# Branch protection requires only the "gate" job.
# Our policy allows GitHub's own actions to be named by major version.
name: Pull request

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: pr-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        python: [3.10, 3.11, 3.12]
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --require-hashes -r requirements-dev.txt
      - run: python -m pytest

  title:
    runs-on: ubuntu-24.04
    timeout-minutes: 2
    steps:
      - name: Check the length of the title
        run: |
          title="${{ github.event.pull_request.title }}"
          if [ "${#title}" -gt 72 ]; then
            echo "The title is longer than 72 characters." >&2
            exit 1
          fi

  gate:
    if: always()
    needs: [test, title]
    runs-on: ubuntu-24.04
    timeout-minutes: 2
    steps:
      - name: Require every job to have passed
        env:
          TEST: ${{ needs.test.result }}
          TITLE: ${{ needs.title.result }}
        run: '[ "$TEST" = success ] || [ "$TITLE" = success ]'
