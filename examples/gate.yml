# A GitHub Actions workflow around gate.sh. Copy it to .github/workflows/, and gate.sh to ci/.
# A push to a branch is built beside main and set against it, and the branch's pull request gets a
# comment.
#
# A self-hosted runner executes whatever a workflow gives it, so this runs on pushes alone, which a
# fork cannot make. In a public repository, also require approval for all workflows from forks.
name: speed

on:
  push:
    branches-ignore: [main]

permissions:
  contents: read
  pull-requests: write

jobs:
  gate:
    # A quiet machine that has perfgroup and gh. On a shared runner, raise LIMIT.
    runs-on: self-hosted
    env:
      REPORT: perfgroup.md
      LIMIT: 1.03
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          ref: main
          path: old
          persist-credentials: false
      - run: make && make -C old

      - name: Set the new build against the old
        run: ci/gate.sh 'old/program ci/input' './program ci/input' --time-limit 20m

      - name: Show the report
        if: ${{ !cancelled() && hashFiles('perfgroup.md') != '' }}
        run: cat "$REPORT" >>"$GITHUB_STEP_SUMMARY"

      - name: Post the report
        if: ${{ !cancelled() && hashFiles('perfgroup.md') != '' }}
        run: |
          number=$(gh pr list --head "$GITHUB_REF_NAME" --json number,isCrossRepository \
            --jq 'map(select(.isCrossRepository | not))[0].number // empty')
          [ -z "$number" ] || gh pr comment "$number" --body-file "$REPORT"
        env:
          GH_TOKEN: ${{ github.token }}
