# Set the CI/CD variable JUDGE_REPOSITORY to the git URL that you install the judge from.
judge:
  image: rust:1
  cache:
    key: judge
    paths: [.judge-tool]
    when: always
  before_script:
    # Cargo compiles the judge only if the cached one is from another commit.
    - cargo install --locked --root .judge-tool --git "$JUDGE_REPOSITORY" judge-harness
    - export PATH="$PWD/.judge-tool/bin:$PATH"
  script:
    - judge run --report junit=judge.xml --report html=report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: judge.xml
