<?xml version="1.0" encoding="UTF-8"?>
<!-- Read by both containers: Queuewright finds the ResourceManager's addresses here. -->
<configuration>
  <property>
    <name>yarn.resourcemanager.hostname</name>
    <value>resourcemanager</value>
  </property>
  <property>
    <name>yarn.acl.enable</name>
    <value>true</value>
  </property>
  <property>
    <name>yarn.admin.acl</name>
    <value>queuewright</value>
  </property>
</configuration>
