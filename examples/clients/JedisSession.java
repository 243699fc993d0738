import java.util.TreeSet;
import redis.clients.jedis.AbstractPipeline;
import redis.clients.jedis.AbstractTransaction;
import redis.clients.jedis.RedisClient;

/** A short session of Jedis with its default settings. */
public final class JedisSession {
  private JedisSession() {}

  /** Takes the port. */
  public static void main(String[] args) {
    try (RedisClient redis = RedisClient.create("127.0.0.1", Integer.parseInt(args[0]))) {
      redis.pfadd("sketch", "ann", "bob", "cy");
      System.out.println("counted " + redis.pfcount("sketch"));
      try (AbstractPipeline pipeline = redis.pipelined()) {
        pipeline.sadd("set", "b");
        pipeline.sadd("set", "a");
      }
      System.out.println(new TreeSet<String>(redis.smembers("set")));
      try (AbstractTransaction transaction = redis.multi()) {
        transaction.incr("n");
        transaction.setbit("bits", 9, true);
        transaction.bitcount("bits");
        System.out.println(transaction.exec());
      }
      System.out.println(redis.mget("n", "none"));
      System.out.println(new TreeSet<String>(redis.scan("0").getResult()));
    }
  }
}
