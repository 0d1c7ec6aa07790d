name: against main
on: pull_request
env:
  # Set this repository variable to the git URL that you install the judge from.
  JUDGE_REPOSITORY: ${{ vars.JUDGE_REPOSITORY }}
jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: new
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: main
      # The judge is compiled once for each of its commits.
      - id: judge
        run: echo "commit=$(git ls-remote "$JUDGE_REPOSITORY" HEAD | cut -f1)" >> "$GITHUB_OUTPUT"
      - id: cached
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/judge
          key: judge-${{ runner.os }}-${{ runner.arch }}-${{ steps.judge.outputs.commit }}
      - if: steps.cached.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$JUDGE_REPOSITORY" --rev ${{ steps.judge.outputs.commit }} judge-harness
      - if: steps.cached.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/judge
          key: ${{ steps.cached.outputs.cache-primary-key }}
      - run: sudo apt-get update && sudo apt-get install -y valgrind
      # Build whatever `commands` names, in both folders. Main's own failures are no fault of this change.
      - run: env -u GITHUB_ACTIONS judge -C main run --instructions --report json=../main.json || test $? = 1
      - run: judge -C new run --instructions --baseline ../main.json --report html=../report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.html
