name: logic-audit
description: Finds races, dead ends and lost state in the designs that a pull request changes.
branding:
  icon: search
  color: red

inputs:
  files:
    description: Files, folders or globs, one on each line. By default, the designs that the pull request changes.
    default: ""
  scan:
    description: Folders of source code to scan, one on each line. On a pull request, only new findings are reported.
    default: ""
  fail-on:
    description: The lowest severity that fails the job (critical, high, med, low or never). By default, high.
      A search that was cut short fails it too, unless this is never.
    default: ""
  strict:
    description: Also fail on a suspected finding, an open question or an incomplete check.
    default: "false"
  new-only:
    description: On a pull request, fail only on what is new or worse than on the base branch.
    default: "false"
  token:
    description: The token that posts the comment. It needs write access to pull requests.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Name the build
      id: build
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node scripts/build-for-action.mjs key >> "$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v6
      with:
        path: ${{ steps.build.outputs.path }}
        key: ${{ steps.build.outputs.key }}

    - name: Build logic-audit
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: node scripts/build-for-action.mjs build

    # Saved now, since the cache action's own last step is skipped when the audit fails the job.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ steps.build.outputs.path }}
        key: ${{ steps.build.outputs.key }}

    # Inputs reach the script as variables, so that the shell never reads one as code.
    - name: Audit the designs
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        FILES: ${{ inputs.files }}
        SCAN: ${{ inputs.scan }}
        FAIL_ON: ${{ inputs.fail-on }}
        STRICT: ${{ inputs.strict }}
        NEW_ONLY: ${{ inputs.new-only }}
      run: |
        gate=() files=() code=()
        if [ -n "$FAIL_ON" ]; then gate+=(--fail-on "$FAIL_ON"); fi
        if [ "$STRICT" = true ]; then gate+=(--strict); fi
        while IFS= read -r file; do
          if [ -n "$file" ]; then files+=("$file"); fi
        done <<< "$FILES"
        while IFS= read -r folder; do
          if [ -n "$folder" ]; then code+=("$folder"); fi
        done <<< "$SCAN"
        audit() { node "$GITHUB_ACTION_PATH/dist/cli.js" "$@"; }
        if [ -n "$PULL_REQUEST" ]; then
          if [ "$NEW_ONLY" = true ]; then gate+=(--new-only); fi
          audit comment "${gate[@]}" "${code[@]/#/--scan=}" -- "${files[@]}"
        else
          status=0
          audit --format github "${gate[@]}" -- "${files[@]}" || status=$?
          if [ ${#code[@]} -gt 0 ]; then audit scan --format github "${gate[@]}" -- "${code[@]}"; fi
          exit $status
        fi
