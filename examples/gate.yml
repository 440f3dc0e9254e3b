# A GitHub Actions workflow around gate.sh. Copy it to .github/workflows/, and gate.sh to ci/.
# Each push to main renews the baseline. A pull request is compared with it, and gets a comment.
name: interference

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    # A quiet machine that has perfgroup. On a shared runner, raise LIMIT.
    runs-on: self-hosted
    env:
      BASELINE: perfgroup-baseline
      REPORT: perfgroup.md
      LIMIT: 10%
    steps:
      - uses: actions/checkout@v4
      - run: make

      - uses: actions/cache/restore@v4
        with:
          path: perfgroup-baseline
          key: perfgroup-${{ github.sha }}
          restore-keys: perfgroup-

      - name: Study, and compare
        run: ci/gate.sh --precision 2% --time-limit 20m -f ci/study.cfg
        env:
          ACCEPT: ${{ github.event_name == 'push' && 'yes' || 'no' }}

      - uses: actions/cache/save@v4
        if: github.event_name == 'push'
        with:
          path: perfgroup-baseline
          key: perfgroup-${{ github.sha }}

      - name: Show the report
        if: ${{ !cancelled() && hashFiles('perfgroup.md') != '' }}
        run: cat "$REPORT" >>"$GITHUB_STEP_SUMMARY"

      # A pull request from a fork may not write comments.
      - name: Post the report
        if: >-
          ${{ !cancelled() && hashFiles('perfgroup.md') != ''
          && github.event.pull_request.head.repo.full_name == github.repository }}
        run: gh pr comment "$NUMBER" --body-file "$REPORT"
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
