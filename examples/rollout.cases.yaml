# sayso rehearse examples/rollout.yaml
x-plan: &changes
  outputs: {production: 1}

cases:
  - name: an approved change reaches production
    inputs: {replicas: 6}
    steps:
      plan: *changes
      sign-off: {by: admin, seconds: 1800}
    expect:
      state: Succeeded
      outputs: {production: Succeeded, approved_by: admin}
      states: {alert: Skipped}
      contains: {sign-off: Run 6 replicas in production?}

  - name: with nothing to change, nobody is asked
    steps:
      plan: {outputs: {production: 0}}
    expect:
      state: Succeeded
      states: {sign-off: Skipped, production: Skipped, alert: Skipped}

  - name: a hiccup in staging is retried
    steps:
      plan: *changes
      staging: [{result: fail}, {result: succeed}]
    expect:
      state: Succeeded
      attempts: {staging: 2, alert: 0}

  - name: a broken staging stops the rollout and raises the alert
    steps:
      plan: *changes
      staging: {result: fail, comment: Exited with code 1.}
    expect:
      state: Failed
      attempts: {sign-off: 0, production: 0}
      contains: {alert: Step 'staging' failed. Exited with code 1.}

  - name: a denial leaves production alone
    steps:
      plan: *changes
      sign-off: {result: deny, comment: Not on a Friday}
    expect:
      state: Failed
      states: {production: Cancelled, alert: Succeeded}
      contains: {alert: Not on a Friday}
