<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.ration</groupId>
    <artifactId>ration</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>ration-service</artifactId>

  <dependencies>
    <dependency>
      <groupId>dev.ration</groupId>
      <artifactId>ration-wire</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ration</groupId>
      <artifactId>ration-stores</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.ration</groupId>
      <artifactId>ration-embedded</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ration</groupId>
      <artifactId>ration-testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.ration</groupId>
      <artifactId>ration-core</artifactId>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <!-- Other modules' tests use the in-process fixture. -->
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Maven resolves this jar even in a build that compiles no tests. -->
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
