# A GitHub Actions workflow around gate.sh. Copy it to .github/workflows/, and gate.sh to ci/.
# Each push to main renews the baseline. A push to any other branch is compared with it, and the
# branch's pull request gets a comment.
#
# A self-hosted runner executes whatever a workflow gives it, so this runs on pushes alone, which a
# fork cannot make. In a public repository, also require approval for all workflows from forks.
name: interference

on:
  push:
    branches: ["**"]
  # GitHub drops a cache after a week without use. Start this on main to make the baseline again.
  workflow_dispatch:

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    # A quiet machine that has perfgroup and gh. On a shared runner, raise LIMIT.
    runs-on: self-hosted
    env:
      BASELINE: perfgroup-baseline
      REPORT: perfgroup.md
      LIMIT: 10%
      ACCEPT: ${{ github.ref == 'refs/heads/main' && 'yes' || 'no' }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: make

      - uses: actions/cache/restore@v6
        with:
          path: perfgroup-baseline
          key: perfgroup-${{ github.run_id }}
          restore-keys: perfgroup-

      - name: Study, and compare
        run: ci/gate.sh --precision 2% --time-limit 20m -f ci/study.cfg

      - uses: actions/cache/save@v6
        if: env.ACCEPT == 'yes'
        with:
          path: perfgroup-baseline
          key: perfgroup-${{ github.run_id }}

      - name: Show the report
        if: ${{ !cancelled() && hashFiles('perfgroup.md') != '' }}
        run: cat "$REPORT" >>"$GITHUB_STEP_SUMMARY"

      - name: Post the report
        if: ${{ !cancelled() && hashFiles('perfgroup.md') != '' && env.ACCEPT != 'yes' }}
        run: |
          number=$(gh pr list --head "$GITHUB_REF_NAME" --json number,isCrossRepository \
            --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          [ -z "$number" ] || gh pr comment "$number" --body-file "$REPORT"
        env:
          GH_TOKEN: ${{ github.token }}
