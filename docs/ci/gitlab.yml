# Set the CI/CD variable JUDGE_REPOSITORY to the git URL that you install the judge from.
judge:
  image: rust:1
  script:
    - cargo install --locked --git "$JUDGE_REPOSITORY" judge-harness
    - judge run --report junit=judge.xml --report html=report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: judge.xml
