# Runs the tests in four shards, and gives one verdict on them all.
stages: [build, test, report]

default:
  image: golang:1.26

build:
  stage: build
  script:
    - go build -C tools/mcpe2e -o "$CI_PROJECT_DIR/bin/mcpe2e" ./cmd/mcpe2e
  artifacts:
    paths: [bin/mcpe2e]

shard:
  stage: test
  parallel: 4
  script:
    - bin/mcpe2e script run tests --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --seed "$CI_PIPELINE_IID" --json "shards/$CI_NODE_INDEX.json"
  # The next job decides. It exits 3 if a shard's report is missing.
  allow_failure: true
  artifacts:
    when: always
    paths: [shards]

verdict:
  stage: report
  script:
    - bin/mcpe2e report shards/*.json --json report.json --html report.html --junit results.xml
  artifacts:
    when: always
    paths: [report.json, report.html]
    reports:
      junit: results.xml
