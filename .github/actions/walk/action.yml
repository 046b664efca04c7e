name: kindwalk
description: Walk Kubernetes packages through install, upgrade, hooks and delete, and write a dated report.

inputs:
  paths:
    description: Scenario files or folders (default scenarios), or for an audit the charts' folders, one a line.
    default: ""
  changed-since:
    description: Audit what changed since this Git ref, in place of walking scenarios.
    default: ""
  all:
    description: With true, audit every chart, in place of walking scenarios.
    default: "false"
  accept:
    description: A file of known findings, which fail nothing.
    default: ""
  version:
    description: The tag of the release whose binary is taken. Default, the one that .kindwalk-versions pins, else the action's own ref.
    default: ""
  provider:
    description: kind, local or auto.
    default: kind
  out:
    description: The folder that gets the reports.
    default: reports
  kubernetes:
    description: A Kubernetes version, in place of the scenarios' own.
    default: ""
  set:
    description: Scenario vars, or for an audit Helm values, as KEY=VALUE, one a line.
    default: ""
  tag:
    description: Run only scenarios with these tags, one a line.
    default: ""
  skip-tag:
    description: Leave out scenarios with these tags, one a line.
    default: ""
  shard:
    description: Run one part of the walks, as I/N.
    default: ""
  fail-on:
    description: Fail on open findings of this severity or worse (error, warning, note or never).
    default: error
  junit:
    description: A file to write JUnit XML to.
    default: ""
  artifact:
    description: The name under which the reports are uploaded, unique to each job. Empty uploads nothing.
    default: kindwalk-reports

runs:
  using: composite
  steps:
    - name: Install kindwalk
      shell: bash
      env:
        KINDWALK_REPOSITORY: ${{ github.server_url }}/${{ github.action_repository }}
        KINDWALK_TAG: ${{ inputs.version }}
        KINDWALK_DEFAULT_TAG: ${{ github.action_ref }}
      run: |
        export KINDWALK_SOURCE=$GITHUB_ACTION_PATH/../../..
        bash "$KINDWALK_SOURCE/harness/src/cli/init/install.sh"

    - name: Walk
      id: walk
      shell: bash
      env:
        WALK_PATHS: ${{ inputs.paths }}
        WALK_CHANGED_SINCE: ${{ inputs.changed-since }}
        WALK_ALL: ${{ inputs.all }}
        WALK_ACCEPT: ${{ inputs.accept }}
        WALK_PROVIDER: ${{ inputs.provider }}
        WALK_OUT: ${{ inputs.out }}
        WALK_KUBERNETES: ${{ inputs.kubernetes }}
        WALK_SET: ${{ inputs.set }}
        WALK_TAG: ${{ inputs.tag }}
        WALK_SKIP_TAG: ${{ inputs.skip-tag }}
        WALK_SHARD: ${{ inputs.shard }}
        WALK_FAIL_ON: ${{ inputs.fail-on }}
        WALK_JUNIT: ${{ inputs.junit }}
      run: |
        args=()
        # add PREFIX TEXT: one argument for each line of TEXT that is not empty.
        add() {
          local line
          while read -r line; do
            if [ -n "$line" ]; then args+=("$1$line"); fi
          done <<<"$2"
        }
        add --changed-since= "$WALK_CHANGED_SINCE"
        if [ "$WALK_ALL" = true ]; then args+=(--all); fi
        if [ "${#args[@]}" -gt 0 ]; then command=audit; else command=run WALK_PATHS=${WALK_PATHS:-scenarios}; fi
        add --accept= "$WALK_ACCEPT"
        add --provider= "$WALK_PROVIDER"
        add --out= "$WALK_OUT"
        add --kubernetes= "$WALK_KUBERNETES"
        add --set= "$WALK_SET"
        add --tag= "$WALK_TAG"
        add --skip-tag= "$WALK_SKIP_TAG"
        add --shard= "$WALK_SHARD"
        add --fail-on= "$WALK_FAIL_ON"
        add --junit= "$WALK_JUNIT"
        args+=(--)
        add "" "$WALK_PATHS"
        # So that a cancelled job's signal reaches kindwalk, which then removes its clusters.
        exec kindwalk "$command" "${args[@]}"

    # A cancelled step is killed after ten seconds, which can be too soon to delete a cluster.
    - name: Remove what a cancel left
      if: ${{ cancelled() && steps.walk.outcome != 'skipped' }}
      shell: bash
      run: kindwalk clean

    - name: Write the job summary
      if: ${{ always() && steps.walk.outcome != 'skipped' }}
      shell: bash
      env:
        WALK_OUT: ${{ inputs.out }}
      run: |
        # Bad input stops kindwalk before it records anything.
        if [ -d "$WALK_OUT" ]; then
          kindwalk report -- "$WALK_OUT"
          cat -- "$WALK_OUT/index.md" >>"$GITHUB_STEP_SUMMARY"
        fi

    - name: Upload the reports
      if: ${{ always() && inputs.artifact != '' }}
      uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
