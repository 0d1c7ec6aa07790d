name: agreement
on: [push, pull_request]
jobs:
  judge:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      # Set the repository variable JUDGE_REPOSITORY to the git URL that you install the judge from.
      - run: cargo install --locked --git "$JUDGE_REPOSITORY" judge-harness
        env:
          JUDGE_REPOSITORY: ${{ vars.JUDGE_REPOSITORY }}
      # Install or build whatever `commands` names.
      - run: sudo apt-get install -y gawk
      - run: judge run --report junit=judge.xml --report html=report.html
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: |
            judge.xml
            report.html
