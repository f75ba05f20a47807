# sayso rehearse examples/nightly-cleanup.yaml
x-tenants: &tenants '[{"tenant": "north", "expired": 300}, {"tenant": "south", "expired": 200}]'

cases:
  - name: up to 500 records go without asking
    steps:
      find: {outputs: {expired: 500}}
      purge: {items: *tenants}
    expect:
      state: Succeeded
      outputs: {records: 500, tenants: 2}
      states: {confirm: Skipped}
      contains: {purge: tenant=south}

  - name: one more, and a person is asked
    steps:
      find: {outputs: {expired: 501}}
      purge: {items: *tenants}
    expect:
      state: Succeeded
      contains: {confirm: Purge 501 records?}

  - name: a count that went missing is asked about too
    steps:
      confirm: {result: deny}
    expect:
      state: Failed
      attempts: {confirm: 1, purge: 0}

  - name: if nobody answers, nothing is purged
    steps:
      find: {outputs: {expired: 9000}}
      confirm: {result: timeout}
    expect:
      state: Failed
      states: {purge: Cancelled}

  - name: a tenant that fails is tried again
    steps:
      find: {outputs: {expired: 500}}
      purge:
        - {items: *tenants, result: fail, failing: [2]}
        - {items: *tenants}
    expect:
      state: Succeeded
      outputs: {tenants: 2}
      attempts: {purge: 2}

  - name: a quiet night succeeds
    steps:
      find: {outputs: {expired: 0}}
      purge: {items: "[]"}
    expect:
      state: Succeeded
      outputs: {tenants: 0}
