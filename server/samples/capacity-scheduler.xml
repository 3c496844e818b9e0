<?xml version="1.0" encoding="UTF-8"?>
<!--
  Queues of a shared data platform.

  An ACL is "users groups": two comma-separated lists with one space between them. A leading space
  means groups only, and a lone space means nobody. Access granted on a queue also holds beneath it.
-->
<configuration>

  <!-- The whole scheduler -->
  <property>
    <name>yarn.scheduler.capacity.maximum-applications</name>
    <value>10000</value>
    <description>Running and pending applications, shared out by capacity.</description>
  </property>
  <property>
    <name>yarn.scheduler.capacity.maximum-am-resource-percent</name>
    <value>0.2</value>
    <description>Many small jobs run here, so application masters get more than the usual 10%.</description>
  </property>
  <property>
    <name>yarn.scheduler.capacity.resource-calculator</name>
    <value>org.apache.hadoop.yarn.util.resource.DominantResourceCalculator</value>
    <description>Count vcores as well as memory.</description>
  </property>
  <property>
    <name>yarn.scheduler.capacity.queue-mappings</name>
    <value>u:etl-svc:root.etl.batch,g:ml-eng:root.ml.training</value>
    <description>Where applications that name no queue go.</description>
  </property>

  <!-- Root is closed. Left unset, both of its lists would admit everyone to every queue. -->
  <property>
    <name>yarn.scheduler.capacity.root.queues</name>
    <value>etl,analytics,ml,default</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.acl_submit_applications</name>
    <value> </value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.acl_administer_queue</name>
    <value> ops</value>
  </property>

  <!-- Data engineering: pipelines with deadlines -->
  <property>
    <name>yarn.scheduler.capacity.root.etl.capacity</name>
    <value>40</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.maximum-capacity</name>
    <value>80</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.queues</name>
    <value>batch,streaming,backfill,exports</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.acl_submit_applications</name>
    <value>etl-svc</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.acl_administer_queue</name>
    <value> data-eng</value>
  </property>

  <!-- The nightly loads, due by 06:00 -->
  <property>
    <name>yarn.scheduler.capacity.root.etl.batch.capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.batch.user-limit-factor</name>
    <value>4</value>
    <description>Nearly everything here runs as etl-svc, which may borrow what is idle.</description>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.batch.ordering-policy</name>
    <value>fair</value>
  </property>

  <!-- Long-running jobs never give containers back, so they may not borrow -->
  <property>
    <name>yarn.scheduler.capacity.root.etl.streaming.capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.streaming.maximum-capacity</name>
    <value>25</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.streaming.acl_submit_applications</name>
    <value>stream-svc</value>
  </property>

  <!-- Reruns of past days -->
  <property>
    <name>yarn.scheduler.capacity.root.etl.backfill.capacity</name>
    <value>15</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.backfill.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.backfill.user-limit-factor</name>
    <value>3</value>
  </property>

  <!-- Extracts for partners -->
  <property>
    <name>yarn.scheduler.capacity.root.etl.exports.capacity</name>
    <value>10</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.exports.maximum-capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.etl.exports.user-limit-factor</name>
    <value>2</value>
  </property>

  <!-- Analytics: dashboards and people waiting for answers -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.capacity</name>
    <value>30</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.maximum-capacity</name>
    <value>60</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.queues</name>
    <value>bi,adhoc,finance</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.acl_administer_queue</name>
    <value> bi-leads</value>
  </property>

  <!-- Dashboard refreshes -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.maximum-capacity</name>
    <value>75</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.acl_submit_applications</name>
    <value>report-svc bi</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.bi.ordering-policy</name>
    <value>fair</value>
  </property>

  <!-- Notebooks and one-off queries -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.capacity</name>
    <value>30</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.acl_submit_applications</name>
    <value> analysts</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.minimum-user-limit-percent</name>
    <value>25</value>
    <description>Up to four people share the queue evenly.</description>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.adhoc.maximum-application-lifetime</name>
    <value>28800</value>
    <description>Eight hours, in seconds.</description>
  </property>

  <!-- Month-end and quarter-end reports -->
  <property>
    <name>yarn.scheduler.capacity.root.analytics.finance.capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.finance.maximum-capacity</name>
    <value>40</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.finance.acl_submit_applications</name>
    <value>report-svc analysts,finance</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.analytics.finance.acl_administer_queue</name>
    <value> finance-leads</value>
  </property>

  <!-- Machine learning -->
  <property>
    <name>yarn.scheduler.capacity.root.ml.capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.maximum-capacity</name>
    <value>50</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.queues</name>
    <value>training,sandbox</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.acl_submit_applications</name>
    <value> ml-eng</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.acl_administer_queue</name>
    <value> ml-leads</value>
  </property>

  <!-- Model training -->
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.capacity</name>
    <value>90</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.training.user-limit-factor</name>
    <value>2</value>
  </property>

  <!-- Closed until the next round of experiments -->
  <property>
    <name>yarn.scheduler.capacity.root.ml.sandbox.capacity</name>
    <value>10</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.sandbox.maximum-capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.ml.sandbox.state</name>
    <value>STOPPED</value>
  </property>

  <!-- Everyone else -->
  <property>
    <name>yarn.scheduler.capacity.root.default.capacity</name>
    <value>10</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.maximum-capacity</name>
    <value>20</value>
  </property>
  <property>
    <name>yarn.scheduler.capacity.root.default.acl_submit_applications</name>
    <value>*</value>
  </property>

</configuration>
