<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tutti</groupId>
    <artifactId>tutti-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tutti-coll-gpu</artifactId>
  <description>Collectives on device memory.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tutti</groupId>
      <artifactId>tutti-components</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>dev.tutti</groupId>
      <artifactId>tutti-coll-base</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- PoCL and hiprtc each bring a Clang, and two in one process abort it. A job has one
               back end, so only the tests could load both. -->
          <reuseForks>false</reuseForks>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
