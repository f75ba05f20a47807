# sayso rehearse examples/failover.yaml
cases:
  - name: an answer in time leaves the traffic alone
    steps:
      answer: {seconds: 299, outputs: {by: on-call}}
    expect:
      state: Succeeded
      outputs: {handled_by: on-call}
      states: {hand-over: Succeeded, switch: Skipped}

  - name: an answer that comes too late does not stop the switch
    inputs: {service: search}
    steps:
      answer: {seconds: 301, outputs: {by: on-call}}
    expect:
      state: Succeeded
      outputs: {handled_by: the runbook}
      states: {hand-over: Skipped}
      contains: {switch: search standby}

  - name: a switch that keeps failing is still reported
    steps:
      answer: {result: timeout}
      switch: {result: fail}
    expect:
      state: Failed
      attempts: {switch: 3}
      states: {report: Succeeded}
