# A made-up cluster for `queuewright demo --yunikorn`. Its warnings are there to be tried out.
apiVersion: v1
kind: ConfigMap
metadata:
  name: yunikorn-configs
  namespace: yunikorn
data:
  queues.yaml: |
    partitions:
      - name: default
        placementrules:
          # A pod may name its queue. Otherwise each namespace gets its own.
          - name: provided
          - name: tag
            value: namespace
            create: true
            parent:
              name: fixed
              value: tenants
        queues:
          - name: root
            submitacl: "*"
            adminacl: " platform"
            queues:
              - name: production
                resources:
                  guaranteed: {memory: 256Gi, vcore: 64}
                  max: {memory: 384Gi, vcore: 96}
                properties:
                  preemption.policy: disabled
                queues:
                  - name: etl
                    submitacl: "airflow data-eng"
                    resources:
                      guaranteed: {memory: 192Gi, vcore: 48}
                  - name: serving
                    resources:
                      guaranteed: {memory: 64Gi, vcore: 16}
                      max: {memory: 128Gi, vcore: 32}
              - name: research
                submitacl: " ml-research"
                maxapplications: 40
                resources:
                  guaranteed: {memory: 128Gi, vcore: 32}
                  max: {memory: 256Gi, vcore: 64, nvidia.com/gpu: 8}
                properties:
                  application.sort.policy: fair
                limits:
                  - limit: Nobody takes every GPU
                    users: ["*"]
                    maxresources: {nvidia.com/gpu: 2}
              - name: tenants
                parent: true
                resources:
                  max: {memory: 128Gi, vcore: 32}
                childtemplate:
                  maxapplications: 10
                  resources:
                    max: {memory: 32Gi, vcore: 8}
