<?xml version="1.0" encoding="UTF-8"?>
<!-- The sources of all that is in mpi.jar: Java by package, where IDEs look, and C by module. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>sources</id>
  <formats>
    <format>jar</format>
  </formats>
  <includeBaseDirectory>false</includeBaseDirectory>
  <moduleSets>
    <moduleSet>
      <useAllReactorProjects>true</useAllReactorProjects>
      <excludes>
        <exclude>dev.tutti:tutti-example*</exclude>
      </excludes>
      <sources>
        <includeModuleDirectory>false</includeModuleDirectory>
        <fileSets>
          <fileSet>
            <directory>src/main/java</directory>
          </fileSet>
          <fileSet>
            <directory>src/main/resources</directory>
            <excludes>
              <exclude>META-INF/**</exclude>
            </excludes>
          </fileSet>
          <fileSet>
            <directory>src/main/c</directory>
            <outputDirectory>c/${module.basedir.name}</outputDirectory>
          </fileSet>
        </fileSets>
      </sources>
    </moduleSet>
  </moduleSets>
</assembly>
