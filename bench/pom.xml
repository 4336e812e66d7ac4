<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tutti</groupId>
    <artifactId>tutti-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tutti-bench</artifactId>
  <packaging>pom</packaging>
  <description>Shows the formatter this folder's programs, which scripts/compare compiles.</description>

  <build>
    <sourceDirectory>.</sourceDirectory>
  </build>
</project>
