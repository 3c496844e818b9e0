import java.lang.reflect.Method;
import java.util.Scanner;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.security.YarnAuthorizationProvider;
import org.apache.hadoop.yarn.server.resourcemanager.ClusterMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.util.resource.ResourceUtils;

/**
 * Runs one real ResourceManager after another, since most of a start is the loading of classes. One line on stdin
 * starts the next, and the following line stops it. It prints a line on stdout after each start.
 */
public class ReusableResourceManager {
  public static void main(String[] args) {
    try {
      // Lets each ResourceManager register the same metrics again.
      DefaultMetricsSystem.setMiniClusterMode(true);
      Scanner orders = new Scanner(System.in);
      while (true) {
        orders.nextLine();
        YarnConfiguration site = new YarnConfiguration();
        ResourceUtils.resetResourceTypes(site);
        ResourceManager manager = new ResourceManager();
        manager.init(site);
        manager.start();
        System.out.println("started");
        orders.nextLine();
        manager.stop();
        forgetStaticState();
      }
    } catch (Throwable fault) {
      // Also the end of stdin. The ResourceManager's threads would keep the process alive.
      fault.printStackTrace();
      Runtime.getRuntime().halt(1);
    }
  }

  static void forgetStaticState() throws ReflectiveOperationException {
    QueueMetrics.clearQueueMetrics();
    Method destroy = ClusterMetrics.class.getDeclaredMethod("destroy");
    destroy.setAccessible(true);
    destroy.invoke(null);
    DefaultMetricsSystem.shutdown();
    YarnAuthorizationProvider.destroy();
  }
}
