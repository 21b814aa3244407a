name: Set up mcpe2e
description: Builds mcpe2e from the copy in tools/mcpe2e, and installs its sandbox.
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version-file: tools/mcpe2e/go.mod
        cache-dependency-path: tools/mcpe2e/go.sum
    - shell: bash
      run: go install -C tools/mcpe2e ./cmd/mcpe2e

    # Add the packages that your registry's services need here.
    - shell: bash
      run: |
        sudo apt-get update
        sudo apt-get install -y bubblewrap
        # Ubuntu 24.04 denies user namespaces to programs that have no AppArmor profile.
        sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
