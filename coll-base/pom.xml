<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.tutti</groupId>
    <artifactId>tutti-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>tutti-coll-base</artifactId>
  <description>Every collective as a plan over point-to-point messages.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tutti</groupId>
      <artifactId>tutti-components</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <id>simulator</id>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <includes>
                <include>tutti/internal/base/sim/**</include>
              </includes>
              <!-- Maven looks for this jar on coll-hcoll's behalf even in a build without tests. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
