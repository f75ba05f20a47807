metadata: {name: sample}
spec:
  steps:
    - id: build
      kind: run
      template:
        command: make
        datavolume_refs:
          - {name: cache, mount_path: cache}
          - {name: cache, mount_path: //data/../flow/cache}
          - {name: cache, mount_path: /}
          - {name: cache, mount_path: /flowers}
          - {name: seeds, mount_path: /flowers/}
