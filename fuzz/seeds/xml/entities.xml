<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE configuration [<!ENTITY e "1"><!ENTITY p "<property><name>c</name><value>&e;</value></property>">]>
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
  &p;
  <xi:include href="a.xml"/>
  <xi:include href="b.xml"><xi:fallback><property><name>d</name><value>&e;</value></property></xi:fallback></xi:include>
</configuration>
