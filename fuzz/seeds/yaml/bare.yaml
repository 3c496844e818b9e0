# head
partitions:
  - name: default
    placementrules:
      - {name: tag, value: namespace, create: true}
    queues:
      - name: root
        submitacl: '*'
        queues:
          # about a
          - name: a
            adminacl: &x " ops" # why
            resources:
              max: {memory: 1Gi}
          - {name: b, submitacl: *x, limits: [{users: [u], maxapplications: 1}]}
