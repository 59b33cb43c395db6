# Save as .github/workflows/logic-audit.yml, and put the account that holds logic-audit in place of OWNER.
name: Design audit

# No filter by path: a pull request that takes its change to a design back must still update the comment.
on: pull_request

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: logic-audit-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      # The head commit and not the merge, so that line numbers match the comment's links.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 24
          package-manager-cache: false
      - uses: OWNER/logic-audit@main
        with:
          fail-on: high
