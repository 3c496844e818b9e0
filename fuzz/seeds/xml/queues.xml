<configuration>
  <property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
  <property><name>yarn.scheduler.capacity.root.a.capacity</name><value>40</value></property>
  <property><name>yarn.scheduler.capacity.root.b.capacity</name><value>60</value></property>
  <property><name>yarn.scheduler.capacity.root.b.queues</name><value>c</value></property>
  <property><name>yarn.scheduler.capacity.root.b.c.capacity</name><value>1w</value></property>
  <property><name>yarn.scheduler.capacity.root.acl_submit_applications</name><value> ops</value></property>
  <property><name>yarn.scheduler.capacity.root.a.state</name><value>STOPPED</value></property>
  <property><name>yarn.scheduler.capacity.root.a.accessible-node-labels.x.capacity</name><value>[memory=1Gi,vcores=1]</value></property>
  <property><name>yarn.scheduler.capacity.root.b.auto-queue-creation-v2.enabled</name><value>true</value></property>
</configuration>
