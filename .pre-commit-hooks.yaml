# Runs the `queuewright` on PATH: building it for each repository would take minutes.
- id: queuewright
  name: Check capacity-scheduler.xml
  description: Fails if the ResourceManager would refuse the file.
  entry: queuewright check
  language: system
  files: (^|/)capacity-scheduler\.xml$
