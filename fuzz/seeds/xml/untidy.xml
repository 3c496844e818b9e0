<?xml version="1.0"?>
<configuration>
	<!-- note -->
	<property><value> <![CDATA[x]]>&amp;<!--in-->2</value><final>true</final><name> a </name></property>
	<property name="b" value="v"/>
	<property><name>b</name><value/></property>
</configuration>