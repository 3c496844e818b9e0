kind: ConfigMap
data:
  queues.yaml: |
    partitions:
    - name: default
      queues:
      - name: root
        queues:
        - name: a
          submitacl: >-
            u
            g
  log.level: "INFO"
