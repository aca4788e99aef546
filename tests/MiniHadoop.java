import java.io.File;
import java.io.FileOutputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/** HDFS and YARN on loopback, with their files in the working folder, until its input closes. */
public class MiniHadoop {
  public static void main(String[] arguments) throws Exception {
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.exit(1);
    });
    Configuration conf = new YarnConfiguration();
    for (String service : new String[] {"resourcemanager", "nodemanager"}) {
      conf.set("yarn." + service + ".hostname", "localhost");
      conf.set("yarn." + service + ".bind-host", "127.0.0.1");
    }
    conf.set("yarn.minicluster.yarn.nodemanager.resource.memory-mb", "12288");
    conf.set("yarn.scheduler.capacity.root.queues", "default");
    conf.set("yarn.scheduler.capacity.root.default.capacity", "100");
    conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
    conf.set("yarn.nodemanager.disk-health-checker.enable", "false");
    conf.set("yarn.nodemanager.env-whitelist", "JAVA_HOME,PATH,SPARK_LOCAL_IP");
    MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, new File("hdfs")).build();
    hdfs.waitActive();
    MiniYARNCluster yarn = new MiniYARNCluster("yarn", 1, 1, 1);
    yarn.init(conf);
    yarn.start();
    yarn.waitForNodeManagersToConnect(60_000);
    // The mini cluster's own way of finding racks is not on a client's class path.
    yarn.getConfig().unset("net.topology.node.switch.mapping.impl");
    for (String name : new String[] {"core", "hdfs", "yarn"}) {
      try (FileOutputStream site = new FileOutputStream("conf/" + name + "-site.xml")) {
        yarn.getConfig().writeXml(site);
      }
    }
    new File("ready").createNewFile();
    System.in.read();
    System.exit(0);
  }
}
