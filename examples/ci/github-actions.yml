# Copy to .github/workflows/. The runner needs Vagrant and devvm, and a route to the server.
name: Test in a VM

on: push

permissions:
  contents: read
  id-token: write

jobs:
  test:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
      - name: Log in with this job's ID token
        shell: bash
        env:
          AUDIENCE: https://salt.example.com:9999 # as in server.toml
        run: |
          echo "DEVVM_HOME=$RUNNER_TEMP/devvm" >>"$GITHUB_ENV"
          token=$(
            curl --fail --silent --show-error --get --data-urlencode "audience=$AUDIENCE" \
              --header @- "$ACTIONS_ID_TOKEN_REQUEST_URL" \
              <<<"Authorization: Bearer $ACTIONS_ID_TOKEN_REQUEST_TOKEN" | jq --raw-output .value
          )
          DEVVM_HOME=$RUNNER_TEMP/devvm DEVVM_ID_TOKEN=$token devvm login
      - run: vagrant up
      - run: vagrant ssh -c 'make -C /vagrant test'
      - if: always()
        run: vagrant destroy --force
