# Runs the `queuewright` on PATH: building it for each repository would take minutes.
- id: queuewright
  name: Check the scheduler's queues
  description: Fails if YARN's ResourceManager or YuniKorn would refuse the file.
  entry: queuewright check
  language: system
  files: (^|/)(capacity-scheduler\.xml|(queues|yunikorn-(configs|defaults|values))\.ya?ml)$
